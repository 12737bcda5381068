"""Labelled examples as a model takes them: token ids and targets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.data.schema import Example
from hf_absa.evaluation.scoring import score_logits
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel, SegmentScorer
from hf_absa.models.scores import Scores, compute_loss, concatenate, to_logits
from hf_absa.storage.record import Metrics
from hf_absa.text.encoding import Tokens, encode

_CHUNK = 256


def tuning_f1(scores: Metrics, config: AbsaConfig) -> float:
    """Return the figure that tuning maximises: the mean F1 of the task's levels."""
    keys = ["polarity_f1_macro"] if config.task == "polarity" else ["aspect_f1_micro", "pair_f1_micro"]
    return fmean(scores[name] for name in keys if name in scores)


def chunks(tokens: Tokens, device: torch.device | str = "cpu") -> Iterator[tuple[Tensor, Tensor]]:
    for start in range(0, len(tokens), _CHUNK):
        yield tokens.select(slice(start, start + _CHUNK)).padded(device)


@dataclass(frozen=True)
class Encoded:
    """Examples with their token ids, and a target for each of the config's labels."""

    examples: Sequence[Example]
    tokens: Tokens
    targets: Tensor
    config: AbsaConfig

    @classmethod
    def of(cls, examples: Sequence[Example], tokenizer: PreTrainedTokenizerFast, config: AbsaConfig) -> "Encoded":
        targets = torch.zeros(len(examples), len(config.label_space))
        label_ids = config.label_ids
        for row, example in enumerate(examples):
            for opinion in example["aspects"]:
                label = config.for_task(opinion["aspect"], opinion["polarity"])
                if label in label_ids:
                    targets[row, label_ids[label]] = 1
        return cls(examples, encode(tokenizer, [example["text"] for example in examples]), targets, config)

    def select(self, rows: Sequence[int]) -> "Encoded":
        rows = list(rows)
        return Encoded([self.examples[row] for row in rows], self.tokens.select(rows), self.targets[rows], self.config)

    def one_for_each_label(self) -> "Encoded":
        """Repeat each text for each of its labels, as a softmax needs."""
        rows, labels = self.targets.nonzero(as_tuple=True)
        targets = torch.nn.functional.one_hot(labels, self.targets.shape[1]).float()
        return replace(self.select(rows.tolist()), targets=targets)

    @torch.no_grad()
    def scores(self, model: AbsaPreTrainedModel, scorer: SegmentScorer) -> Scores:
        return concatenate([model.score_texts(*chunk, scorer) for chunk in chunks(self.tokens, model.device)])

    def validation_record(self, scores: Scores) -> dict[str, float]:
        loss = compute_loss(scores, self.targets.to(scores.aspect.device), self.config)
        f1 = tuning_f1(score_logits(to_logits(scores, self.config), self.examples, self.config), self.config)
        error = math.sqrt(f1 * (1 - f1) / len(self.examples))
        return {"validation_loss": float(loss), "validation_f1": f1, "f1_error": error}
