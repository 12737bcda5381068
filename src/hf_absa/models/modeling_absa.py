"""The forward pass that every model shares: cut, score, pool, then logits and loss."""

import inspect
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_absa import AbsaConfig
from .scores import UNREADABLE_LOGIT, Scores, compute_loss, concatenate, to_logits
from .segments import cut, is_among, length_batches, pool

SegmentScorer = Callable[[Tensor, Tensor], Scores]

_ACCELERATOR_TOKEN_BUDGET = 32768


class AbsaPreTrainedModel(PreTrainedModel):
    """A subclass scores one batch of segments; this class does the rest."""

    config: AbsaConfig
    cpu_token_budget = 1024
    # Whether 16-bit arithmetic makes the model faster.
    gains_from_half = False

    def token_budget(self) -> int:
        """Return how many padded tokens are scored at once. This bounds memory, however long a text is."""
        return self.cpu_token_budget if self.device.type == "cpu" else _ACCELERATOR_TOKEN_BUDGET

    def count_tokens(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return how many of each text's tokens the model can read, and how many it cannot."""
        unknown = mask & is_among(input_ids, self.config.unknown_ids)
        known = mask & ~unknown & ~is_among(input_ids, self.config.silent_ids)
        return known.sum(1), unknown.sum(1)

    def score_segments(self, input_ids: Tensor, mask: Tensor) -> Scores:
        raise NotImplementedError

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike[str], is_main_process: bool = True, **kwargs: Any
    ) -> None:
        """Save the model with its code, so that it loads where this package is not installed."""
        classes = {"AutoConfig": type(self.config)}
        classes |= dict.fromkeys(("AutoModel", "AutoModelForSequenceClassification"), type(self))  # type: ignore[arg-type]
        self.config.auto_map = {
            auto: f"{one.__module__.split('.')[-1]}.{one.__name__}" for auto, one in classes.items()
        }
        if is_main_process:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            self.save_beside_weights(Path(save_directory))
        weights = kwargs.pop("state_dict", None) or self.state_dict()
        weights = {name: _halved_if_exact(tensor) for name, tensor in weights.items()}
        super().save_pretrained(save_directory, is_main_process, state_dict=weights, **kwargs)

    def save_beside_weights(self, folder: Path) -> None:
        """These files go first, so that `push_to_hub=True` finds them in the folder."""
        code = inspect.getfile(type(self))
        for file in (code, *get_relative_import_files(code)):
            shutil.copyfile(file, folder / Path(file).name)

    def score_texts(self, input_ids: Tensor, mask: Tensor, scorer: SegmentScorer) -> Scores:
        """Return the scores of texts of any length, as `scorer` sees their segments."""
        segments = cut(input_ids, mask, self.config)
        if segments.input_ids.numel() <= self.token_budget():
            return pool(scorer(*segments.select(slice(None))), segments, self.config)
        batches = [
            input_ids.new_tensor(rows) for rows in length_batches(segments.lengths.tolist(), self.token_budget())
        ]
        scores = concatenate([scorer(*segments.select(rows)) for rows in batches])
        return pool(scores.select(torch.cat(batches).argsort()), segments, self.config)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """Return a logit for each of `config.id2label`, and the loss if there are `labels`.

        `labels` holds 0 or 1 for each label, or one class id for each text. `token_type_ids` is
        ignored: an input is one text, never a pair.
        """
        config = self.config
        mask = input_ids != config.pad_token_id if attention_mask is None else attention_mask.bool()
        scores = self.score_texts(input_ids, mask, self.score_segments)
        known, unknown = self.count_tokens(input_ids, mask)
        readable = (known >= unknown.clamp(min=1))[:, None]
        return SequenceClassifierOutput(
            loss=None if labels is None else compute_loss(scores, labels, config),
            logits=to_logits(scores, config).where(readable, UNREADABLE_LOGIT),
        )


def _halved_if_exact(tensor: Tensor) -> Tensor:
    """Store a matrix in 16 bits if that loses nothing. The config's `dtype` brings it back as it was."""
    if tensor.dtype == torch.float32 and tensor.dim() > 1 and (halved := tensor.half()).float().equal(tensor):
        return halved
    return tensor
