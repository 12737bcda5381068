"""From whatever the user calls DATA to a table for each of its splits."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from hf_absa.data.provenance import PUBLISHED, SAMPLE_NAME
from hf_absa.errors import AbsaError, first_line
from hf_absa.names import is_repository
from hf_absa.tables.readers import READERS, STANDARD_STREAM, read_table, table_from_python
from hf_absa.tables.table import Layout, Rereadable, Table

# A dataset's name, a file, a folder, a Hub dataset, a list, a DataFrame, a Dataset or a DatasetDict.
Data: TypeAlias = str | os.PathLike[str] | Iterable[Any]

SPLITS = ("train", "validation", "test")
UNSPLIT = "all"
_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(("dev", "val", "valid"), "validation")
_CONFIG_SUFFIX = re.compile(r":[\w.-]+\Z")


def open_splits(data: Data, layout: Layout) -> dict[str, Table]:
    """Return the data's own splits, or everything under UNSPLIT if it has none."""
    if unknown := sorted(set(layout) - set(Layout.__annotations__)):
        raise AbsaError(f"No option is called {', '.join(unknown)}")
    layout = {key: value for key, value in layout.items() if value is not None}  # type: ignore[assignment]
    source = str(data) if isinstance(data, str) else "the data"
    if data_name(data) == SAMPLE_NAME:
        data = Path(__file__).with_name("sample.csv")
    elif name := data_name(data):
        from hf_absa.data.builders import build  # `datasets` is slow to import

        data = build(name)
    elif isinstance(data, str) and is_hub_dataset(data):
        data = _download(data)
    if isinstance(data, str | os.PathLike):
        return _open_files(Path(data), layout)
    if not isinstance(data, Mapping):
        return {UNSPLIT: table_from_python(source, data, layout)}
    if unknown := [name for name in data if name not in _SPLIT_NAMES]:
        raise AbsaError(f"The splits must be named {', '.join(SPLITS)}, not {', '.join(map(repr, unknown))}")
    return {
        _SPLIT_NAMES[name]: table_from_python(f"the {name} split of {source}", rows, layout)
        for name, rows in data.items()
        if len(rows)
    }


def open_table(data: Data, layout: Layout, split: str | None = None) -> Table:
    """Return one split, or all of them end to end."""
    tables = open_splits(data, layout)
    if split not in (None, UNSPLIT):
        if split not in tables:
            raise AbsaError(f"The data has no {split} split")
        return tables[split]
    first, *others = tables.values() or [table_from_python("the data", [], layout)]
    if any(table.columns != first.columns for table in others):
        raise AbsaError("The splits have different columns. Choose one with --split.")
    rows = Rereadable(lambda: (row for table in tables.values() for row in table.rows))
    return Table(str(data) if isinstance(data, str) else "the data", first.columns, rows, layout) if others else first


def data_name(data: Data) -> str | None:
    """Return the name of the published dataset that `data` names, if it does."""
    name = data.lower().replace("_", "-") if isinstance(data, str) else None
    return name if name in PUBLISHED else None


def is_hub_dataset(data: str) -> bool:
    """OWNER/NAME or OWNER/NAME:CONFIG, unless it looks like a path."""
    return is_repository(_CONFIG_SUFFIX.sub("", data)) and Path(data).suffix.lower() not in READERS


def _download(name: str) -> Any:
    import datasets

    repository, _, config = name.partition(":")
    try:
        splits = datasets.load_dataset(repository, config or None)
    except Exception as error:  # each transport and format behind `datasets` raises its own kinds
        raise AbsaError(f"{name}: no such file or folder, and the Hub did not give it: {first_line(error)}") from error
    known = {split: rows for split, rows in splits.items() if split in _SPLIT_NAMES}
    # The Hub calls a dataset without splits "train".
    return next(iter(splits.values())) if len(splits) == 1 else known or splits


def _open_files(path: Path, layout: Layout) -> dict[str, Table]:
    if not path.exists() and str(path) != STANDARD_STREAM:
        raise AbsaError(f"{path}: no such file or folder, and not one of: {', '.join(PUBLISHED)}")
    if not path.is_dir():
        return {UNSPLIT: read_table(path, layout)}
    files: dict[str, Path] = {}
    for file in sorted(path.iterdir()):
        if (name := _SPLIT_NAMES.get(file.stem.lower())) and file.suffix.lower() in READERS:
            if name in files:
                raise AbsaError(f"{path}: both {files[name].name} and {file.name} are the {name} split. Keep one.")
            files[name] = file
    if not files:
        raise AbsaError(f"{path}: expected files named train, validation and test, such as train.csv")
    return {name: read_table(files[name], layout) for name in SPLITS if name in files}
