"""From whatever the user calls DATA to a table for each of its splits."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from hf_absa.data.data_names import (
    SPLIT_NAMES,
    SPLITS,
    UNSPLIT,
    Data,
    data_files,
    data_name,
    each_source,
    is_hub_dataset,
    split_files,
)
from hf_absa.data.description import describe
from hf_absa.data.label_origin import LABELLED_BY
from hf_absa.data.layout import LABEL_COLUMN_OPTIONS, REMEMBERED, Layout, given_options, read_fitting
from hf_absa.data.provenance import PUBLISHED, SAMPLE_NAME, carried_provenance
from hf_absa.data.stated_provenance import stated_provenance
from hf_absa.errors import AbsaError, first_line, option
from hf_absa.tables.joining import join_tables
from hf_absa.tables.readers import STANDARD_STREAM, read_table
from hf_absa.tables.records import table_from_python
from hf_absa.tables.table import Table

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["SPLITS", "UNSPLIT", "Data", "Opened", "data_files", "open_splits", "open_table", "with_remembered"]

logger = logging.getLogger(__name__)

_Reader = Callable[[Layout], Table]
# With several files, each of these applies to the files that have the sheet or column.
_PLACES = ("sheet", "text_column", *LABEL_COLUMN_OPTIONS)


class Opened(dict[str, Table]):
    """A table for each split. It can stand in for the DATA that it was `given`, which is then not opened again."""

    def __init__(self, tables: Mapping[str, Table], given: Data) -> None:
        super().__init__(tables)
        self.given = given


def open_splits(data: Data, layout: Layout, quiet: bool = False) -> Opened:
    """Return the data's own splits, with what is in none of them under UNSPLIT. Unless `quiet`, say what was read."""
    if isinstance(data, Opened):
        return data
    required = given_options(layout)
    if carried_provenance(data):  # `load_dataset` has checked these labels already
        required["keep_labels"] = True
    optional = given_options(required.pop(REMEMBERED, {}))
    sources = each_source(data)
    readers = [(split, read, source) for source in sources for split, read in _readers(source).items()]
    somewhere = {key: required.pop(key) for key in _PLACES if key in required and len(sources) > 1}
    if somewhere.keys() & LABEL_COLUMN_OPTIONS:
        optional = {key: value for key, value in optional.items() if key not in LABEL_COLUMN_OPTIONS}
    tables = [_with_labeller(read_fitting(read, required, optional | somewhere), source) for _, read, source in readers]
    for key, value in somewhere.items():
        if not any(key in table.layout and (key != "sheet" or table.sheet) for table in tables):
            raise AbsaError(f"{option(key, value)} fits none of {', '.join(table.source for table in tables)}")
    if not quiet and logger.isEnabledFor(logging.INFO) and isinstance(sources[0], str | os.PathLike):
        for table in tables:
            logger.info("%s", describe(table))
    by_split = defaultdict(list)
    for (split, _, _), table in zip(readers, tables, strict=True):
        by_split[split].append(table)
    return Opened({split: join_tables(same) for split, same in by_split.items()}, data)


def open_table(data: Data, layout: Layout, split: str | None = None) -> Table:
    """Return one split, or all of them end to end."""
    tables = open_splits(data, layout)
    if split not in (None, UNSPLIT):
        if split not in tables:
            raise AbsaError(f"The data has no {split} split")
        return tables[split]
    source = str(tables.given) if isinstance(tables.given, str | os.PathLike) else "the data"
    return join_tables(list(tables.values()) or [table_from_python(source, [], {})], source)


def with_remembered(data: Data, layout: Layout, remembered: Mapping[str, Any]) -> Layout:
    """Add the options that a model was trained with. As each file is opened, those that fit it apply.

    The user's own options come first. What `load_dataset` returned has been read already, and needs none.
    """
    if not remembered or carried_provenance(data):
        return layout
    return cast(Layout, {**layout, REMEMBERED: remembered})


def _with_labeller(table: Table, source: Data) -> Table:
    labeller = stated_provenance(source).labelled_by
    return replace(table, stated={LABELLED_BY: labeller}) if labeller else table


def _readers(data: Data) -> dict[str, _Reader]:
    """Return, for each split, a function that reads it with given options."""
    source = str(data) if isinstance(data, str) else "the data"
    if data_name(data) == SAMPLE_NAME:
        return {UNSPLIT: partial(read_table, Path(__file__).with_name("sample.csv"), source=source)}
    if name := data_name(data):
        from hf_absa.data.builders import build  # `datasets` is slow to import

        data = build(name)
    elif isinstance(data, str) and is_hub_dataset(data):
        data = _download(data)
    if isinstance(data, str | os.PathLike):
        path = Path(data)
        if not path.exists() and str(path) != STANDARD_STREAM:
            raise AbsaError(f"{path}: no such file or folder, and not one of: {', '.join(PUBLISHED)}")
        files = split_files(path) if path.is_dir() else {UNSPLIT: path}
        return {split: partial(read_table, file) for split, file in files.items()}
    if not isinstance(data, Mapping):
        return {UNSPLIT: partial(table_from_python, source, list(data) if hasattr(data, "__next__") else data)}
    if unknown := [name for name in data if name not in SPLIT_NAMES]:
        raise AbsaError(f"The splits must be named {', '.join(SPLITS)}, not {', '.join(map(repr, unknown))}")
    return {
        SPLIT_NAMES[name]: partial(table_from_python, f"the {name} split of {source}", rows)
        for name, rows in data.items()
        if len(rows)
    }


def _download(name: str) -> "Dataset | Mapping[str, Dataset]":
    import datasets

    repository, _, config = name.partition(":")
    try:
        splits = datasets.load_dataset(repository, config or None)
    except Exception as error:  # each transport and format behind `datasets` raises its own kinds
        raise AbsaError(f"{name}: no such file or folder, and the Hub did not give it: {first_line(error)}") from error
    known = {split: rows for split, rows in splits.items() if split in SPLIT_NAMES}
    if known and len(splits) > 1 and (others := [split for split in splits if split not in known]):
        logger.warning("%s: left out the splits %s", name, ", ".join(others))
    # The Hub calls a dataset without splits "train".
    return next(iter(splits.values())) if len(splits) == 1 else known or splits
