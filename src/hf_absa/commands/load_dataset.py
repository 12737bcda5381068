"""`load_dataset`: labelled data as a `DatasetDict`."""

from typing import Unpack

from datasets import DatasetDict

from hf_absa.data.dataset_loading import load_splits, provenance_of, to_dataset
from hf_absa.data.label_origin import has_origins
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, open_splits
from hf_absa.data.origins import read_origins


def load_dataset(data: Data, *, task: str | None = None, **layout: Unpack[Layout]) -> DatasetDict:
    """Return labelled data as splits with a row for each text.

    Args:
        data: A dataset's name, a file, a folder of split files, a Hub dataset, or a list of those, which are read
            as one; or a list of rows, a DataFrame, a `Dataset` or a `DatasetDict`.
        task: `joint`, `aspect` or `polarity`: keep the rows that have its labels. By default, those with all labels.
        **layout: How to read data that does not explain itself.

            - `text_column`, `aspect_column`, `polarity_column`: The name of that column.
            - `aspect_columns`: The names of the columns that are each one aspect's.
            - `sheet`: The name of the workbook's sheet.
            - `rename_labels`: A dict from a label as it is typed to what it means. `none` means "not mentioned".
            - `keep_labels`: Take the labels as they are typed, even if they look alike or every text has them all.

    Example:
        >>> splits = hf_absa.load_dataset("labelled.csv")
        >>> list(splits), splits["train"].column_names
        (['train', 'validation', 'test'], ['text', 'aspects'])
    """
    opened = open_splits(data, layout)
    splits = load_splits(opened, task, layout)
    loaded = DatasetDict({name: to_dataset(examples) for name, examples in splits.items()})
    loaded.provenance = provenance_of(opened)
    if any(has_origins([*part.table.columns, *part.table.stated]) for table in opened.values() for part in table.files):
        loaded.origins = read_origins(opened, layout)
    return loaded
