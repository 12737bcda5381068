"""Keeping only a share of what fine-tuning changes, so that a model's earlier skill survives (WiSE-FT)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import nn

from hf_absa.processes import from_main_process
from hf_absa.training.loop import Record

_SHARES = (0.35, 0.5, 0.65, 0.8, 0.95)
# How far the best share is expected to lie from the usual one.
_USUAL_SHARE, _SPREAD = 0.5, 0.1


@dataclass
class Anchor:
    """`share` is how much of a stage's change the `parameters` keep. A stage with validation chooses it anew."""

    parameters: list[nn.Parameter]
    validation_texts: int
    share: float = _USUAL_SHARE

    @contextmanager
    def holding(self, validate: Callable[[], Record] | None) -> Iterator[None]:
        starts = [parameter.detach().clone() for parameter in self.parameters]
        yield
        ends = [parameter.detach().clone() for parameter in self.parameters]

        def keep(share: float) -> None:
            for parameter, start, end in zip(self.parameters, starts, ends, strict=True):
                parameter.data.copy_(start.to(end.device).lerp(end, share))

        @torch.no_grad()
        def cost(share: float) -> float:
            assert validate is not None
            keep(share)
            # The fewer the texts, the more it takes to leave the usual share.
            return validate()["validation_loss"] + ((share - _USUAL_SHARE) / _SPREAD) ** 2 / (2 * self.validation_texts)

        if validate is not None:
            self.share = from_main_process(lambda: min(_SHARES, key=cost))
        keep(self.share)
