"""`data inspect`: what a labelled file holds, and what is wrong with it, before any training."""

from typing import Unpack

from hf_absa.data.inspection import Inspection, inspect_splits
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, open_splits


def inspect_dataset(data: Data, **layout: Unpack[Layout]) -> Inspection:
    """Count the texts and labels of each split, and find what would get in the way of training.

    Args:
        data: Anything that `load_dataset` takes.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`. `load_dataset` describes each.

    Returns:
        A dict. `splits` has each split's counts, its rows that disagree, and its texts that repeat with other
        aspects. `overlap` counts the texts that two splits share. `near_identical_labels`, `rare_labels` and
        `rare_pairs` are over all splits. `unread_predictions` has the columns of a model's answers that are not read
        as labels, with the option that would read them.

    Example:
        >>> found = hf_absa.inspect_dataset([{"text": "Too dear.", "aspect": "price", "polarity": "negative"}])
        >>> found["splits"]["all"]["aspect"], found["rare_pairs"]
        ({'price': 1}, {'price:negative': 1})
    """
    return inspect_splits(open_splits(data, layout))
