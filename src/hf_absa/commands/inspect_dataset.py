"""`data inspect`: what a labelled file holds, and what is wrong with it, before any training."""

from typing import Any, Unpack

from hf_absa.data.inspection import inspect_splits
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, open_splits


def inspect_dataset(data: Data, **layout: Unpack[Layout]) -> dict[str, Any]:
    """Return the counts of each split, the splits' overlap, and the labels that look alike or are rare."""
    return inspect_splits(open_splits(data, layout))
