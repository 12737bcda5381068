"""From a table's cells to labelled rows: a row for each pair, or a column for each aspect."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from hf_absa.data.hausa import name_paper_aspects
from hf_absa.data.label_origin import origin_reader
from hf_absa.data.schema import NO_ASPECT, PREDICTED_PREFIX, TASK_FIELDS, LabelledRow
from hf_absa.data.spelling import polarity_word
from hf_absa.errors import AbsaError
from hf_absa.tables.table import Table, cell_text, fold, listed

logger = logging.getLogger(__name__)

# What people type in an aspect's own column.
_NOT_MENTIONED = {NO_ASPECT, "-", "n/a", "na", "absent", "not mentioned"}
_YES, _NO = {"1", "yes", "y", "x", "true"}, {"0", "no", "n", "false"}
_OTHER_POLARITIES = {"conflict", "mixed"}
_SEPARATOR = re.compile(r"\s*[,;|]\s*")


class NoLabelsError(AbsaError):
    """The table has texts and nothing that reads as their labels."""


def labelled_rows(table: Table, task: str | None = None) -> list[LabelledRow]:
    """Return the rows that have a text and every label that `task` needs; count the others.

    With no task, a row needs each kind of label that occurs in the table at all.
    """
    rows = all_rows(table)
    if not rows:
        raise NoLabelsError(f"{table.source}: there are no rows")
    present = label_fields(rows)
    needed = TASK_FIELDS[task] if task else present
    if missing := [field for field in needed or TASK_FIELDS["joint"] if field not in present]:
        options = " or ".join(f"--{field}-column" for field in missing)
        raise NoLabelsError(
            f"{table.source}: found no {' or '.join(missing)} labels among the columns {listed(table.columns)}. "
            f"Choose with {options}, or with --aspect-columns if each aspect has its own."
        )
    kept = [row._replace(polarity=None) if task == "aspect" else row for row in rows if is_labelled(row, needed)]
    if task == "polarity":
        kept = [row for row in kept if row.polarity]
    if left_out := len(rows) - len(kept):
        logger.warning("%s: left out %d of %d rows that have no label or no text", table.source, left_out, len(rows))
    return kept


def label_fields(rows: Sequence[LabelledRow]) -> list[str]:
    """Return the kinds of label that occur at all."""
    return [
        field for field in TASK_FIELDS["joint"] if any(getattr(row, field) not in (None, NO_ASPECT) for row in rows)
    ]


def is_labelled(row: LabelledRow, needed: Sequence[str]) -> bool:
    return bool(row.text.strip()) and (row.aspect == NO_ASPECT or all(getattr(row, field) for field in needed))


def all_rows(table: Table) -> list[LabelledRow]:
    """Return every (text, aspect, polarity) as it is typed, with None for an empty cell."""
    if table.parts:
        return [row._replace(row=row.row + part.offset) for part in table.parts for row in all_rows(part.table)]
    texts = list(table.checked_texts())
    origin_of = origin_reader(table.columns)
    aspect, polarity = table.find("aspect"), table.find("polarity")
    own_columns = _aspect_columns(table, aspect, polarity)
    header = list(map(fold, table.columns))
    renamed = {_label(old, ""): _label(new, "") for old, new in table.layout.get("rename_labels", {}).items()}
    rows = []
    for (number, text), (_, cells) in zip(texts, table.rows, strict=True):
        where = f"{table.source}, row {number}"
        if len(header) > 1 and len(text) < 40 and list(map(fold, cells)) == header:
            continue  # the header again, where two files were pasted together
        if own_columns:
            pairs = _from_own_columns(cells, own_columns, where)
        else:
            typed = [None if column is None else cells[column] for column in (aspect, polarity)]
            pairs = _from_pair(typed[0], typed[1], where)
        for pair in pairs:
            name, value = (renamed.get(label, label) for label in pair)
            rows.append(
                LabelledRow(
                    text, NO_ASPECT if name and value == NO_ASPECT else name, value, where, number, origin_of(cells)
                )
            )
    return list(_split_lists(name_paper_aspects(rows, table)))


_Pair = tuple[str | None, str | None]


def _from_pair(aspect: Any, polarity: Any, where: str) -> list[_Pair]:
    # A list is the form of a loaded dataset: all of the text's opinions in one cell.
    opinions = aspect if isinstance(aspect, list) else [{"aspect": aspect, "polarity": polarity}]
    if not all(isinstance(opinion, dict) for opinion in opinions):
        raise AbsaError(f'{where}: a list of aspects must hold {{"aspect": ..., "polarity": ...}} objects')
    pairs = [(_label(one.get("aspect"), where), _label(one.get("polarity"), where)) for one in opinions]
    return pairs or [(NO_ASPECT, None)]


def _from_own_columns(cells: list[Any], columns: dict[int, tuple[str | None, bool]], where: str) -> list[_Pair]:
    pairs: list[_Pair] = []
    values = {index: _label(cells[index], where) for index in columns}
    for index, (aspect, is_ticked) in columns.items():
        if (value := values[index]) and value not in _NOT_MENTIONED and not (is_ticked and value in _NO):
            pairs.append((aspect, None if is_ticked else value))
    return pairs or [(NO_ASPECT if any(values.values()) else None, None)]


def _aspect_columns(table: Table, aspect: int | None, polarity: int | None) -> dict[int, tuple[str | None, bool]]:
    """Return the columns that are each an aspect's own: its name, and whether they hold ticks, not polarities."""
    named = table.layout.get("aspect_columns")
    if not named and ("aspect_column" in table.layout or "polarity_column" in table.layout):
        return {}
    if not named and aspect is not None and polarity is not None:
        return {}
    values: list[set[str]] = [set() for _ in table.columns]
    for _, cells in table.rows:
        for found, cell, name in zip(values, cells, table.columns, strict=True):
            if len(found) < 50 and not isinstance(cell, list | dict) and cell != name and (label := _label(cell, "")):
                found.add(label)
    values = [found - _NOT_MENTIONED for found in values]
    if named:
        chosen = [table.position(name) for name in named]
    else:
        # Not our own predictions: a model scored on those would look perfect.
        chosen = [
            index
            for index, name in enumerate(table.columns)
            if index not in (table.find("text"), aspect, polarity)
            and not name.startswith(PREDICTED_PREFIX)
            and 2 * sum(bool(polarity_word(one) or one in _OTHER_POLARITIES) for one in values[index])
            > len(values[index])
        ]
        if chosen and (len(chosen) == 1 or aspect is not None or polarity is not None):
            names = listed(table.columns[index] for index in sorted({*chosen, aspect, polarity} - {None}))  # type: ignore[type-var, index]
            raise AbsaError(
                f"{table.source}: cannot tell which of {names} hold the labels. Choose with --polarity-column, "
                "or with --aspect-columns if each aspect has its own."
            )
    ticked = all(values[index] <= _YES | _NO for index in chosen)
    return {index: (_label(table.columns[index].removeprefix(PREDICTED_PREFIX), ""), ticked) for index in chosen}


def _split_lists(rows: list[LabelledRow]) -> Iterator[LabelledRow]:
    """Read `food, price` as two aspects, where one of them also occurs alone."""
    alone = {row.aspect for row in rows}
    for row in rows:
        aspects = _SEPARATOR.split(row.aspect or "")
        if len(aspects) == 1 or alone.isdisjoint(aspects):
            yield row
            continue
        polarities = _SEPARATOR.split(row.polarity or "")
        if len(polarities) not in (1, len(aspects)):
            raise AbsaError(f"{row.where}: {len(aspects)} aspects, but {len(polarities)} polarities")
        for aspect, polarity in zip(aspects, polarities * len(aspects), strict=False):
            if aspect:
                yield row._replace(aspect=aspect, polarity=polarity or None)


def _label(cell: Any, where: str) -> str | None:
    if isinstance(cell, list | dict):
        raise AbsaError(f"{where}: a label must be one word or number, not {cell!r}")
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    typed = " ".join(unicodedata.normalize("NFKC", cell_text(cell)).lower().split())
    return re.sub(r"^(-?\d+)\.0+$|(?<=\w)\.$", r"\1", typed) or None
