"""Logistic regressions over TF-IDF, fitted elsewhere and evaluated in torch."""

import torch
from torch import Tensor, nn

from .configuration_absa import AbsaConfig
from .scores import Scores
from .sparse import SparseRows, times


class LinearScorer(nn.Module):
    """A column of weights for each aspect, then one for each polarity. No optimizer touches them."""

    weight: Tensor
    bias: Tensor

    def __init__(self, config: AbsaConfig, terms: int) -> None:
        super().__init__()
        self.grid = config.grid
        self.register_buffer("weight", torch.zeros(terms, sum(self.grid)))
        self.register_buffer("bias", torch.zeros(sum(self.grid)))

    def forward(self, features: Tensor | SparseRows) -> Scores:
        aspect, polarity = (times(features, self.weight) + self.bias).float().split(self.grid, 1)
        return Scores(aspect, polarity[:, None].expand(-1, *self.grid))
