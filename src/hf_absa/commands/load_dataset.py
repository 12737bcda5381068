"""`load_dataset`: labelled data as a `DatasetDict`."""

from typing import Unpack

from datasets import DatasetDict

from hf_absa.data.dataset_loading import load_splits, provenance_of, to_dataset
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, open_splits
from hf_absa.data.origins import read_origins


def load_dataset(data: Data, *, task: str | None = None, **layout: Unpack[Layout]) -> DatasetDict:
    """Return labelled data as splits with a row for each text.

    Args:
        data: A dataset's name, a file, a folder of split files, a Hub dataset, a list of rows, a
            DataFrame, a `Dataset` or a `DatasetDict`.
        task: Keep the rows that have this task's labels. By default, those with all labels.
        **layout: How to read data that does not explain itself, such as `text_column`.
    """
    opened = open_splits(data, layout)
    splits = load_splits(opened, task, layout)
    loaded = DatasetDict({name: to_dataset(examples) for name, examples in splits.items()})
    loaded.provenance = provenance_of(opened)
    loaded.origins = read_origins(opened, layout)
    return loaded
