"""Tables and labelled splits with English in the place of their texts."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from datasets import DatasetDict

from hf_absa.atomic import staged_folder
from hf_absa.data.data_names import UNSPLIT
from hf_absa.data.dataset_loading import Splits, to_dataset
from hf_absa.data.provenance import Provenance
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError, option
from hf_absa.generation.translation import Places
from hf_absa.tables.cells import cell_text
from hf_absa.tables.table import Rereadable, Row, Table
from hf_absa.tables.writers import arrow_types, distinct, write_table
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)

ORIGINAL_COLUMN = "original_text"


def places_in_tables(tables: Iterable[Table]) -> Places:
    places: Places = {}
    for table in tables:
        for number, text in table.checked_texts():
            if text.strip() and text not in places:
                places[text] = table.where(number)
    return places


def places_in_splits(splits: Splits) -> Places:
    return {row["text"]: f"the {name} split" for name, rows in splits.items() for row in rows}


def write_english_table(table: Table, english: Mapping[str, str], path: Path, overwrite: bool) -> None:
    """Write every row and column, with English in the text column and the original in a new last one."""
    column = table.text_position or 0

    def rows() -> Iterator[Row]:
        for number, cells in table.rows:
            text = english.get(cell_text(cells[column])) or None
            yield number, [*cells[:column], text, *cells[column + 1 :], cells[column]]

    types = None
    if path.suffix.lower() == ".parquet":
        own = arrow_types(table)
        types = [*own[:column], pa.string(), *own[column + 1 :], own[column]]
    columns = [*table.columns, distinct([*table.columns, ORIGINAL_COLUMN])[-1]]
    write_table(Table(table.source, columns, Rereadable(rows), table.layout, types), path, overwrite)


def write_english_folder(tables: Mapping[str, Table], english: Mapping[str, str], folder: Path) -> None:
    """Write a Parquet file for each split's table."""
    # "train" is the Hub's name for data without splits.
    files = {f"{'train' if name == UNSPLIT else name}.parquet": table for name, table in tables.items()}
    with staged_folder(folder, last=next(iter(files))) as staging:
        for name, table in files.items():
            write_english_table(table, english, staging / name, overwrite=False)


def english_dataset(splits: Splits, english: Mapping[str, str], provenance: Provenance, translator: str) -> DatasetDict:
    """Return the labelled splits in English, with a provenance that names the translator.

    Exporting it merges the texts that became the same, and drops from training those that are also held out.
    """
    kept = {
        name: [Example(text=english[row["text"]], aspects=row["aspects"]) for row in rows if english[row["text"]]]
        for name, rows in splits.items()
    }
    groups = {name: {group_id(row["text"]) for row in rows} for name, rows in kept.items()}
    if splits.get("train") and not groups.pop("train").difference(*groups.values()):
        raise AbsaError(
            f"{translator} left nothing to train on: each training text came out empty, or the same as a held-out "
            f"one. Choose another {option('translator')}."
        )
    texts = [row["text"] for rows in kept.values() for row in rows]
    if repeats := len(texts) - len(set(texts)):
        logger.warning("%d texts have the same English as another. Within a split, their labels are merged.", repeats)
    dataset = DatasetDict({name: to_dataset(rows) for name, rows in kept.items()})
    dataset.provenance = replace(
        provenance, name=f"{provenance.name} in English", language=("en",), translator=translator, hub_id=None
    )
    return dataset
