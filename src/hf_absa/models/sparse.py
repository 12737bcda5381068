"""The sparse matrix in which TF-IDF features travel."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

# Other devices get only plain operations: Apple's MPS is reported to get `unique` wrong on large integers.
TRUSTED_DEVICES = ("cpu", "cuda")


class SparseRows(NamedTuple):
    """A matrix as the columns and values of its rows, end to end, and where each row starts and the last ends.

    `coverage` is (rows, 2): how many of a text's n-grams were learned, and how many it takes to judge the text.
    """

    starts: Tensor
    columns: Tensor
    values: Tensor
    width: int
    coverage: Tensor | None = None

    def rows(self) -> Tensor:
        return torch.repeat_interleave(self.starts.diff(), output_size=len(self.columns))

    def dense(self) -> Tensor:
        matrix = self.values.new_zeros(len(self.starts) - 1, self.width)
        return matrix.index_put_((self.rows(), self.columns), self.values)

    def to(self, device: torch.device) -> "SparseRows":
        starts, columns, values = (part.to(device) for part in (self.starts, self.columns, self.values))
        coverage = None if self.coverage is None else self.coverage.to(device)
        return SparseRows(starts, columns, values, self.width, coverage)


def coverage_of(features: Tensor | SparseRows) -> Tensor | None:
    return features.coverage if isinstance(features, SparseRows) else None


def times(rows: Tensor | SparseRows, matrix: Tensor) -> Tensor:
    if not isinstance(rows, SparseRows):
        return rows.to(matrix.dtype) @ matrix
    if matrix.device.type not in TRUSTED_DEVICES:
        return times(rows.dense(), matrix)
    weights = rows.values.to(matrix.dtype)
    return functional.embedding_bag(rows.columns, matrix, rows.starts[:-1], mode="sum", per_sample_weights=weights)
