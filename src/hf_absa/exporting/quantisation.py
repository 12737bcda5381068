"""Changes to a model that make it small, and keep int8 arithmetic from moving its labels."""

import torch
from torch import Tensor, nn

# A larger table of token vectors gets 4 bits a number, not 8.
_MOST_8_BIT_NUMBERS = 120_000_000
# For normally distributed numbers, the step between 4-bit levels that loses least, in standard deviations.
_STEP_OF_4_BITS = 0.335


class PackedEmbedding(nn.Module):
    """Token vectors as bytes, with a scale for each, which loses far less than one scale for the whole table."""

    codes: Tensor
    scales: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", vectors.mean(0))
        self.register_buffer("spread", vectors.std(0).clamp(min=1e-12))
        vectors = (vectors - self.centre).div_(self.spread)
        self.levels = 256 if vectors.numel() <= _MOST_8_BIT_NUMBERS or vectors.shape[1] % 2 else 16
        if self.levels == 256:
            scales = vectors.abs().amax(1, keepdim=True) / 127.5
        else:
            scales = vectors.std(1, keepdim=True) * _STEP_OF_4_BITS
        codes = vectors.div_(scales.clamp_(min=1e-12)).add_(self.levels / 2).clamp_(0, self.levels - 1).to(torch.uint8)
        if self.levels == 16:
            high, low = codes.chunk(2, 1)
            codes = 16 * high + low
        self.register_buffer("codes", codes)
        self.register_buffer("scales", scales)

    def forward(self, input_ids: Tensor) -> Tensor:
        codes = nn.functional.embedding(input_ids, self.codes).float()
        if self.levels == 16:
            high = (codes / 16).floor()
            codes = torch.cat([high, codes - 16 * high], -1)
        scaled = (codes - (self.levels - 1) / 2) * nn.functional.embedding(input_ids, self.scales)
        return scaled * self.spread + self.centre


class _RowScaled(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.amax(-1, keepdim=True).clamp(min=1)
        return nn.functional.linear(inputs / scales, self.linear.weight) * scales + self.linear.bias


def scale_rows(encoder: nn.Module) -> None:
    """Scale each token's input to the feed-forward's second layer by itself.

    A few tokens have huge values there, and ONNX Runtime's one scale for a batch would round all the others away.
    """
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child.in_features > child.out_features and child.bias is not None:
                setattr(parent, name, _RowScaled(child))
