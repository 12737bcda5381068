"""The network that fuses the encoder's and the forest's scores."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import initialization

from .configuration_trf_bert import TRFBertConfig
from .scores import Scores


class Fusion(nn.Module):
    """A weighted average of the two parts' logits, plus a learned correction that starts at zero."""

    def __init__(self, config: TRFBertConfig) -> None:
        super().__init__()
        self.grid = aspects, polarities = config.grid
        self.config = config
        self.share = config.forest_share
        self.sees_class = config.fusion_input == "class"
        self.single_aspect = config.single_aspect
        width = aspects + aspects * polarities
        self.hidden = nn.Linear(2 * width, config.fusion_size)
        self.dropout = nn.Dropout(config.fusion_dropout)
        self.output = nn.Linear(config.fusion_size, width)
        self.weight_shift = nn.Parameter(torch.zeros(2, 2))

    def start_from_average(self) -> None:
        for parameter in (self.output.weight, self.output.bias, self.weight_shift):
            initialization.zeros_(parameter)

    def forward(self, encoder: Scores, forest: Scores, coverage: Tensor | None = None) -> Scores:
        """`coverage` is that of the forest's features, as in `Reading`."""
        aspects, polarities = self.grid
        if self.config.forest_trust:
            forest = self._trusted(encoder, forest, coverage)
        seen = torch.cat([_flatten(encoder), self._classes(forest) if self.sees_class else _flatten(forest)], 1)
        hidden = self.dropout(self.hidden(seen.to(self.hidden.weight.dtype)).relu())
        corrections = self.output(hidden).float().split([aspects, aspects * polarities], 1)
        fused = [
            (1 - self.share + shift[0]) * ours + (self.share + shift[1]) * theirs + correction.view_as(ours)
            for shift, ours, theirs, correction in zip(
                self.weight_shift.float(), encoder, forest, corrections, strict=True
            )
        ]
        return Scores(*fused)

    def _trusted(self, encoder: Scores, forest: Scores, coverage: Tensor | None) -> Scores:
        """Where the forest has had too few examples, or meets a language that it does not know, take the encoder's."""
        trust = encoder.aspect.new_tensor([self.config.forest_trust])
        if coverage is not None:
            learned, needed = (coverage + 1e-6).split(1, 1)
            trust = trust * (2 * learned / needed - 1).clamp(0, 1)  # none at half of what is needed
        shares = trust[:, :-1], trust[:, -1:, None]
        return Scores(
            *(ours + share * (theirs - ours) for ours, theirs, share in zip(encoder, forest, shares, strict=True))
        )

    def _classes(self, forest: Scores) -> Tensor:
        aspects, polarities = self.grid
        aspect = functional.one_hot(forest.aspect.argmax(-1), aspects) if self.single_aspect else forest.aspect > 0
        polarity = functional.one_hot(forest.polarity.argmax(-1), polarities)
        return torch.cat([aspect.float(), polarity.flatten(1).float()], 1)


def _flatten(scores: Scores) -> Tensor:
    return torch.cat([scores.aspect, scores.polarity.log_softmax(-1).flatten(1)], 1)
