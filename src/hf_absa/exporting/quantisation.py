"""Changes to a model that make it small, and keep int8 arithmetic from moving its labels."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# For normally distributed numbers, the step between 4-bit levels that loses least, in standard deviations.
_STEP_OF_4_BITS = 0.335


class PackedEmbedding(nn.Module):
    """Token vectors in 8 bits a number, or 4 for the `rare` tokens. Each vector has its own scale."""

    centre: Tensor
    scales: Tensor
    fine: Tensor
    coarse: Tensor
    fine_rows: Tensor
    coarse_rows: Tensor

    def __init__(self, vectors: Tensor, rare: Sequence[int]) -> None:
        super().__init__()
        is_rare = torch.zeros(len(vectors), dtype=torch.bool)
        is_rare[list(rare)] = True
        centre = vectors.mean(0)
        vectors = vectors - centre
        scales = torch.where(is_rare, vectors.std(1) * _STEP_OF_4_BITS, vectors.abs().amax(1) / 127)[:, None]
        vectors /= scales.clamp(min=1e-12)
        high, low = (vectors[is_rare] + 8).clamp_(0, 15).to(torch.uint8).chunk(2, 1)
        tables = {
            # Row 0 of each table is for the other table's tokens.
            "fine": functional.pad(vectors[~is_rare].round().to(torch.int8), (0, 0, 1, 0)),
            "coarse": functional.pad(16 * high + low, (0, 0, 1, 0)),
            "fine_rows": ((~is_rare).cumsum(0) * ~is_rare).int(),
            "coarse_rows": (is_rare.cumsum(0) * is_rare).int(),
        }
        for name, table in (tables | {"centre": centre, "scales": scales}).items():
            self.register_buffer(name, table)

    def forward(self, input_ids: Tensor) -> Tensor:
        coarse_rows = self.coarse_rows[input_ids]
        pairs = functional.embedding(coarse_rows, self.coarse).float()
        high = (pairs / 16).floor()
        coarse = torch.cat([high, pairs - 16 * high], -1) - 7.5
        fine = functional.embedding(self.fine_rows[input_ids], self.fine).float()
        codes = torch.where(coarse_rows[..., None] > 0, coarse, fine)
        return codes * functional.embedding(input_ids, self.scales) + self.centre


class _TokensEvened(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.amax(-1, keepdim=True).clamp(min=1)
        return functional.linear(inputs / scales, self.linear.weight) * scales + self.linear.bias


class _ChannelsEvened(nn.Module):
    """The weights take over half of each channel's range, as in SmoothQuant."""

    def __init__(self, linear: nn.Linear, highest: Tensor) -> None:
        super().__init__()
        scales = (highest.clamp(min=1e-3) / linear.weight.detach().abs().amax(0).clamp(min=1e-3)).sqrt()
        linear.weight = nn.Parameter(linear.weight.detach() * scales)
        self.linear, self.factors = linear, nn.Parameter(1 / scales)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs * self.factors)


def even_out(encoder: nn.Module, run_some_texts: Callable[[], Any]) -> None:
    """Rescale the inputs of the feed-forward layers, with no change to what they compute.

    ONNX Runtime gives a whole batch one int8 scale. The first layer's input has a few huge channels, and the
    second's a few huge tokens, which would have all the other values rounded away.
    """
    layers = [
        (parent, name, child)
        for parent in encoder.modules()
        for name, child in parent.named_children()
        if isinstance(child, nn.Linear) and child.in_features != child.out_features and child.bias is not None
    ]
    highest = {linear: torch.zeros(linear.in_features) for *_, linear in layers}

    def observe(linear: Any, inputs: tuple[Tensor, ...]) -> None:
        highest[linear] = highest[linear].maximum(inputs[0].abs().flatten(0, -2).amax(0))

    hooks = [linear.register_forward_pre_hook(observe) for linear in highest]
    run_some_texts()
    for hook in hooks:
        hook.remove()
    for parent, name, linear in layers:
        widens = linear.in_features < linear.out_features
        setattr(parent, name, _ChannelsEvened(linear, highest[linear]) if widens else _TokensEvened(linear))
