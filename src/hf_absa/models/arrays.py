"""Arithmetic that works alike on numpy arrays and torch tensors.

A saved model runs in torch and an export in numpy. With these few functions, both run the same code.
"""

import sys
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

# A numpy array or a torch tensor. The two share no type, and an export cannot import torch.
Array: TypeAlias = Any


def library_of(array: Array) -> ModuleType:
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def to_numpy(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


def like(values: ArrayLike, other: Array) -> Array:
    """Return the values in the same library and on the same device as `other`. Fractions become float32."""
    array = np.asarray(values)
    array = array.astype(np.float32) if array.dtype == np.float64 else array
    return array if isinstance(other, np.ndarray) else library_of(other).as_tensor(array, device=other.device)


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + library_of(logits).exp(-logits.clip(min=-80)))


def softmax(logits: Array) -> Array:
    library = library_of(logits)
    powers = library.exp(logits - library.amax(logits, -1)[..., None])
    return powers / powers.sum(-1)[..., None]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Lay ranges of numbers end to end.

    >>> ranges(np.array([10, 3]), np.array([2, 3])).tolist()
    [10, 11, 3, 4, 5]
    """
    return np.arange(lengths.sum()) + (starts - (lengths.cumsum() - lengths)).repeat(lengths)
