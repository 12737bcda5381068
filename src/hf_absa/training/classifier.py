"""Training a network on the labels, which is the same for every model."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.models.modeling_absa import AbsaPreTrainedModel, SegmentScorer
from hf_absa.models.scores import compute_loss
from hf_absa.text.encoding import encode
from hf_absa.text.normalization import plain
from hf_absa.training.anchor import Anchor
from hf_absa.training.examples import Encoded
from hf_absa.training.job import Job
from hf_absa.training.loop import Objective, Record, Stage

_REFIT = {"epochs": 2, "min_steps": 0, "schedule": "linear"}
_REFIT_RATE_SHARE = 0.3


@dataclass(frozen=True)
class Classifier:
    """The part of a model that learns by gradient descent.

    Attributes:
        groups: The optimizer's groups, each with its `lr`.
        anchor: Draws some weights back towards their start after each stage.
        penalty: Asked after each batch is scored, and added to its loss.
    """

    name: str
    job: Job[Any]
    model: AbsaPreTrainedModel
    tokenizer: PreTrainedTokenizerFast
    scorer: SegmentScorer
    groups: list[dict[str, Any]]
    penalty: Callable[[], Tensor] | None = None
    anchor: Anchor | None = None

    def fit(self, train: Encoded, validation: Encoded) -> None:
        def validate() -> Record:
            with self.job.accelerator.autocast():
                return validation.validation_record(validation.scores(self.model, self.scorer))

        self._fit(self._stage(self.name, self._with_soft_targets(train), validate, 1))

    def refit(self, final: Encoded) -> None:
        """Learn the validation texts at a low rate, mixed with as many training texts so that those are kept."""
        old, total = len(self.job.train), len(final.examples)
        if old < total:
            repeated = np.random.default_rng(self.job.settings.seed).permutation(old)[: total - old]
            texts = self._with_soft_targets(final).select([*repeated.tolist(), *range(old, total)])
            self._fit(self._stage("last pass", texts, None, _REFIT_RATE_SHARE), **_REFIT)

    def repeat(self, final: Encoded, start: dict[str, Tensor]) -> None:
        """Train again from the `start` weights on all these texts, for as long as was found best."""
        kept = next(record["epoch"] for record in self.job.details["history"][self.name] if record["kept"])
        self.model.load_state_dict(start)
        self._fit(self._stage("last pass", self._with_soft_targets(final), None, 1), epochs=kept, min_steps=0)

    def _fit(self, stage: Stage, **changes: Any) -> None:
        with nullcontext() if self.anchor is None else self.anchor.holding(stage.validate):
            self.job.fit(stage, **changes)

    def _with_soft_targets(self, texts: Encoded) -> Encoded:
        if self.job.soft_targets is None:
            return texts
        targets = texts.targets.clone()
        targets[: len(self.job.originals)].lerp_(*self.job.soft_targets)
        return replace(texts, targets=targets)

    def _stage(self, name: str, texts: Encoded, validate: Callable[[], Record] | None, rate_share: float) -> Stage:
        model, settings = self.model, self.job.settings
        if settings.single_aspect and model.config.single_label and self.job.soft_targets is None:
            texts = texts.one_for_each_label()
        tokens = texts.tokens
        if settings.plain_share:
            typed = [example["text"] for example in texts.examples]
            tokens = encode(self.tokenizer, [*typed, *map(plain, typed)])

        def loss(rows: list[int]) -> Tensor:
            forms = np.array(rows)
            if settings.plain_share:
                forms += len(texts.examples) * (torch.rand(len(rows)) < settings.plain_share).numpy()
            input_ids, mask = tokens.select(forms).padded(model.device)
            if settings.token_dropout:
                mask &= torch.rand(mask.shape, device=mask.device) >= settings.token_dropout
            scores = model.score_texts(input_ids, mask, self.scorer)
            loss = compute_loss(scores, texts.targets[rows].to(model.device), model.config)
            return loss if self.penalty is None else loss + self.penalty()

        groups = [group | {"lr": group["lr"] * rate_share} for group in self.groups]
        return Stage(name, Objective(loss, model), texts.tokens.lengths, validate, groups)
