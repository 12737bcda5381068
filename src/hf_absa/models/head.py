"""The classification head that every model shares."""

import torch
from torch import Tensor, nn

from .configuration_absa import AbsaConfig
from .scores import Scores


class AspectAttention(nn.Module):
    """Pools tokens once for each aspect, so that two aspects can differ in polarity."""

    def __init__(self, config: AbsaConfig, size: int) -> None:
        super().__init__()
        self.queries = nn.Linear(size, config.grid[0], bias=False)

    def weights(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Return each token's share of each aspect's attention, (texts, tokens, aspects)."""
        return self.queries(tokens).masked_fill(~mask[..., None], -torch.inf).softmax(1)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.weights(tokens, mask).transpose(1, 2) @ tokens


class AbsaHead(nn.Module):
    """Scores a representation: (texts, aspects, size), or (texts, 1, size) for all aspects."""

    def __init__(self, config: AbsaConfig, size: int, dropout: float) -> None:
        super().__init__()
        self.grid = config.grid
        self.dropout = nn.Dropout(dropout)
        self.aspect = nn.Linear(size, self.grid[0])
        # Words of praise and blame are shared; only the prior is an aspect's own.
        self.polarity = nn.Linear(size, self.grid[1], bias=False)
        self.polarity_prior = nn.Embedding(*self.grid)

    def forward(self, views: Tensor) -> Scores:
        views = self.dropout(views)
        aspect = (views * self.aspect.weight).sum(-1) + self.aspect.bias
        polarity = self.polarity(views) + self.polarity_prior.weight
        return Scores(aspect.float(), polarity.float())

    def support(self, tokens: Tensor, attention: Tensor) -> Tensor:
        """Return how much each token speaks for each label, (texts, tokens, labels).

        That is its share of the aspect's attention, times the probability that it would give the label by itself.
        """
        presence = self.aspect(tokens).float().sigmoid()
        polarity = (self.polarity(tokens)[:, :, None] + self.polarity_prior.weight).float().softmax(-1)
        return ((attention * presence)[..., None] * polarity).flatten(2)
