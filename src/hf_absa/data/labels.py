"""From a table to labelled rows, whichever form its labels have."""

import logging
from collections.abc import Mapping, Sequence
from itertools import chain

from hf_absa.data.hausa import name_paper_aspects
from hf_absa.data.label_cells import BadCellError, LabelForm
from hf_absa.data.label_checks import check_few_and_short, check_not_swapped, shorter_aspects, with_sure_polarities
from hf_absa.data.label_columns import LabelColumns
from hf_absa.data.label_origin import origin_reader
from hf_absa.data.layout import layout_of
from hf_absa.data.schema import NO_ASPECT, PREDICTED_PREFIX, TASK_FIELDS, LabelledRow
from hf_absa.errors import AbsaError, option
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.cells import fold, listed
from hf_absa.tables.table import Table
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)


class NoLabelsError(AbsaError):
    """The table's texts can be read, and nothing in it reads as their labels."""


def rows_by_split(tables: Mapping[str, Table]) -> dict[str, list[LabelledRow]]:
    """Return every (text, aspect, polarity) of each table, with None for an empty cell."""
    splits = {
        name: [
            row._replace(row=row.row + part.offset) if part.offset else row
            for part in table.files
            for row in read_rows(part.table, LabelColumns(part.table).form())
        ]
        for name, table in tables.items()
    }
    if keeps_labels(*tables.values()) or not (shorter := shorter_aspects([*chain(*splits.values())])):
        return splits
    return {name: with_aspects_renamed(rows, shorter) for name, rows in splits.items()}


def all_rows(table: Table) -> list[LabelledRow]:
    return rows_by_split({"": table})[""]


def read_rows(table: Table, form: LabelForm) -> list[LabelledRow]:
    """Read one file's rows in a given form. All its bad rows are refused together."""
    origin_of, as_typed = origin_reader(table), keeps_labels(table)
    rows, problems = [], []
    for (number, text), (_, cells) in zip(list(table.checked_texts()), table.rows, strict=True):
        where, origin = table.where(number), origin_of(cells)
        try:
            rows += [LabelledRow(text, *pair, where, number, origin) for pair in form.read(cells)]
        except BadCellError as error:
            problems.append((number, str(error)))
    if problems:
        raise AbsaError(bad_rows(table.source, problems))
    check_few_and_short(rows, form, table.source, as_typed)
    if as_typed:
        return rows
    check_not_swapped(rows, table.source)
    return with_sure_polarities(name_paper_aspects(rows, table), form, table.source)


def labelled_rows(table: Table, task: str | None = None, rows: list[LabelledRow] | None = None) -> list[LabelledRow]:
    """Return the rows that have a text and every label that `task` needs; count the others.

    With no task, a row needs each kind of label that occurs in the table at all. Pass `rows` if they are read already.
    """
    rows = all_rows(table) if rows is None else rows
    if not rows:
        raise AbsaError(f"{table.source}: there are no rows")
    present = label_fields(rows)
    needed = TASK_FIELDS[task] if task else present
    if missing := [field for field in needed or TASK_FIELDS["joint"] if field not in present]:
        raise NoLabelsError(_why_no_labels(table, missing))
    kept = [row._replace(polarity=None) if task == "aspect" else row for row in rows if is_labelled(row, needed)]
    if "aspect" not in needed:
        kept = [row for row in kept if row.polarity]
    if left_out := len(rows) - len(kept):
        logger.warning("%s: left out %d of %d rows that have no label or no text", table.source, left_out, len(rows))
    return preferring_people(kept, table.source)


def preferring_people(rows: list[LabelledRow], source: str) -> list[LabelledRow]:
    """Leave out a model's labels of the texts that someone else labelled too."""
    if not any(row.origin.model for row in rows):
        return rows
    corrected = {group_id(row.text) for row in rows if not row.origin.model}
    kept = [row for row in rows if not row.origin.model or group_id(row.text) not in corrected]
    if left_out := len(rows) - len(kept):
        logger.info("%s: a person's labels replace %d of a model's", source, left_out)
    return kept


def label_fields(rows: Sequence[LabelledRow]) -> list[str]:
    """Return the kinds of label that occur at all."""
    return [
        field for field in TASK_FIELDS["joint"] if any(getattr(row, field) not in (None, NO_ASPECT) for row in rows)
    ]


def is_labelled(row: LabelledRow, needed: Sequence[str]) -> bool:
    has_all = bool(needed) and all(getattr(row, field) for field in needed)
    return bool(row.text.strip()) and (row.aspect == NO_ASPECT or has_all)


def keeps_labels(*tables: Table) -> bool:
    """Whether the user asked for the labels as they are typed."""
    return any(layout_of(part.table).get("keep_labels") for table in tables for part in table.files)


def with_aspects_renamed(rows: Sequence[LabelledRow], names: Mapping[str, str]) -> list[LabelledRow]:
    return [row._replace(aspect=names.get(row.aspect or "", row.aspect)) for row in rows]


def unread_predictions(table: Table) -> tuple[list[str], str]:
    """Return the columns of a model's answers that are not read as labels, and the option that would read them."""
    layout = layout_of(table)
    named = [layout.get("aspect_column"), layout.get("polarity_column"), *layout.get("aspect_columns", [])]
    read = {fold(name) for name in named}
    columns = [name for name in table.columns if name.startswith(PREDICTED_PREFIX) and fold(name) not in read]
    if columns == [f"{PREDICTED_PREFIX}polarity"]:
        return columns, option("polarity_column", columns[0])
    return columns, option("aspect_columns", columns)


def _why_no_labels(table: Table, missing: Sequence[str]) -> str:
    options = " or ".join(option(f"{field}_column") for field in missing)
    sentences = [f"{table.source}: found no {' or '.join(missing)} labels among the columns {listed(table.columns)}"]
    for part in table.files:
        search = LabelColumns(part.table)
        search.form()
        sentences += [f"The column {cause}" for cause in search.passed_over]
    sentences.append(f"Choose with {options}, or with {option('aspect_columns')} if each aspect has its own")
    predicted, how = unread_predictions(table)
    if predicted:
        sentences.append(f"If you have checked the model's answers, {how} reads them as labels")
    return ". ".join(sentences) + "."
