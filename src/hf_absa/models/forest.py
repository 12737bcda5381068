"""Random forests as plain tensors, evaluated in torch."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Forest:
    """Several forests of equally many trees, with all their nodes in one table.

    Attributes:
        roots: Each tree's first node, (forests, trees).
        feature: The feature that each node tests; negative at a leaf.
        threshold: A value above this goes to the second child. float64, as in scikit-learn.
        children: Each node's two children, (nodes, 2).
        probabilities: Each leaf's class distribution, (nodes, classes).
    """

    roots: Tensor
    feature: Tensor
    threshold: Tensor
    children: Tensor
    probabilities: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        """Return each forest's class probabilities, (texts, forests, classes), for dense features."""
        texts, width = features.shape
        leaves = self.roots.flatten().repeat(texts)
        # One walker for each text and tree; all step down together, and leave at their leaf.
        walkers = torch.arange(len(leaves))
        row_starts = walkers // self.roots.numel() * width
        nodes = leaves.clone()
        while len(walkers):
            tested = self.feature.index_select(0, nodes)
            if (arrived := tested < 0).any():
                leaves.index_copy_(0, walkers, nodes)
                rest = (~arrived).nonzero()[:, 0]
                walkers, row_starts, nodes, tested = (
                    state.index_select(0, rest) for state in (walkers, row_starts, nodes, tested)
                )
            above = features.take(row_starts + tested) > self.threshold.index_select(0, nodes)
            nodes = self.children.take(2 * nodes + above).long()
        return self.probabilities[leaves].view(texts, *self.roots.shape, -1).mean(2)
