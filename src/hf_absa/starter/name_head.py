"""The starter's head, which turns what an aspect is called into the weights of an ordinary head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

POLARITIES = ("negative", "neutral", "positive")
_RANK = 64


class AspectWeights(NamedTuple):
    """A row for each aspect: its attention `queries`, and the `weight` and `bias` that give its presence."""

    queries: Tensor
    weight: Tensor
    bias: Tensor


class NameHead(nn.Module):
    """Scores each token by how far it lies in the direction of an aspect's name.

    Attributes:
        polarity: Gives a token's logits for POLARITIES, whatever the aspect.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        # What all names share, and all tokens, says nothing about an aspect.
        self.name_centre = nn.Parameter(torch.zeros(size))
        self.token_centre = nn.Parameter(torch.zeros(size))
        self.down = nn.Linear(size, _RANK, bias=False)
        self.up = nn.Linear(_RANK, size, bias=False)
        nn.init.zeros_(self.up.weight)
        # For the attention, the presence and a single token, in that order.
        self.log_gains = nn.Parameter(torch.zeros(3))
        self.biases = nn.Parameter(torch.zeros(3))
        self.polarity = nn.Linear(size, len(POLARITIES))

    def directions(self, names: Tensor) -> Tensor:
        """Return a unit vector for each aspect, given the mean token vector of its name."""
        names = names - self.name_centre
        return functional.normalize(names + self.up(self.down(names)))

    def aspect_weights(self, names: Tensor) -> AspectWeights:
        directions, gains = self.directions(names), self.log_gains.exp()
        weight = gains[1] * directions
        return AspectWeights(gains[0] * directions, weight, self.biases[1] - weight @ self.token_centre)

    def token_logits(self, tokens: Tensor, names: Tensor) -> Tensor:
        """Return the logit that each token is part of an opinion on each aspect."""
        return (tokens - self.token_centre) @ self.directions(names).T * self.log_gains[2].exp() + self.biases[2]
