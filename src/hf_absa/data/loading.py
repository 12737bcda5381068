"""From whatever the user calls DATA to train, validation and test splits."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from datasets import Dataset, DatasetDict

from hf_absa.data.builders import BUILDERS, SAMPLE_FILE, SAMPLE_NAME, build
from hf_absa.data.labels import labelled_rows
from hf_absa.data.schema import Example, merge_rows, to_dataset
from hf_absa.data.splits import SPLITS, USER_DEAL, VALIDATION_DEAL, split_examples
from hf_absa.data.tables import READERS, Table, read_table, table_from_records
from hf_absa.errors import AbsaError
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)

Data: TypeAlias = str | os.PathLike[str] | Dataset | Mapping[str, Any] | list[dict[str, Any]]

UNSPLIT = "all"
_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(("dev", "val", "valid"), "validation")


def load_dataset(data: Data, *, task: str | None = None, text_column: str | None = None) -> DatasetDict:
    """Return labelled data as splits with a row for each text.

    Args:
        data: A dataset's name, a file, a folder of split files, a `Dataset`, a `DatasetDict` or
            a list of rows.
        task: Keep the rows that have this task's labels. By default, those with all labels.
        text_column: The column that holds the texts, if it has an unusual name.
    """
    splits = read_splits(data, task, text_column)
    if UNSPLIT in splits:
        splits = split_examples(splits[UNSPLIT], USER_DEAL)
    elif "train" in splits:
        _remove_overlap(splits, "train", ("validation", "test"))
        if "validation" in splits:
            _remove_overlap(splits, "validation", ("test",))
        else:
            splits |= split_examples(splits["train"], VALIDATION_DEAL)
    return DatasetDict({name: to_dataset(splits[name]) for name in SPLITS if name in splits})


def read_splits(data: Data, task: str | None, text_column: str | None) -> dict[str, list[Example]]:
    """Return the data's own splits as they are, or everything under UNSPLIT if it has none."""
    tables = _read_tables(data, text_column)
    return {name: merge_rows(labelled_rows(table, task), table.source) for name, table in tables.items()}


def _read_tables(data: Data, text_column: str | None) -> dict[str, Table]:
    if isinstance(data, str) and data.lower() in BUILDERS:
        data = build(data.lower())
    if isinstance(data, str | os.PathLike):
        return _read_files(SAMPLE_FILE if data == SAMPLE_NAME else Path(data), text_column)
    if not isinstance(data, Mapping):
        return {UNSPLIT: table_from_records("the data", list(data), text_column)}
    if unknown := [name for name in data if name not in _SPLIT_NAMES]:
        raise AbsaError(f"The splits must be named {', '.join(SPLITS)}, not {', '.join(map(repr, unknown))}")
    return {
        _SPLIT_NAMES[name]: table_from_records(f"the {name} split", list(rows), text_column)
        for name, rows in data.items()
        if len(rows)
    }


def _read_files(path: Path, text_column: str | None) -> dict[str, Table]:
    if not path.exists():
        raise AbsaError(f"{path}: no such file or folder, and not one of: {', '.join([*BUILDERS, SAMPLE_NAME])}")
    if not path.is_dir():
        return {UNSPLIT: read_table(path, text_column)}
    files: dict[str, Path] = {}
    for file in sorted(path.iterdir()):
        if (name := _SPLIT_NAMES.get(file.stem.lower())) and file.suffix.lower() in READERS:
            if name in files:
                raise AbsaError(f"{path}: both {files[name].name} and {file.name} are the {name} split. Keep one.")
            files[name] = file
    if not files:
        raise AbsaError(f"{path}: expected files named train, validation and test, such as train.csv")
    return {name: read_table(file, text_column) for name, file in files.items()}


def _remove_overlap(splits: dict[str, list[Example]], name: str, others: tuple[str, ...]) -> None:
    held_out = {group_id(example["text"]) for other in others for example in splits.get(other, [])}
    kept = [example for example in splits[name] if group_id(example["text"]) not in held_out]
    if overlap := len(splits[name]) - len(kept):
        logger.warning("Left out %d %s texts that also occur in %s", overlap, name, " or ".join(others))
    splits[name] = kept
