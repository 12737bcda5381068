"""From a table's cells to labelled rows."""

import logging
from typing import Any

from hf_absa.data.schema import NO_ASPECT, TASK_FIELDS, LabelledRow
from hf_absa.data.tables import COLUMN_NAMES, Table, cell_text
from hf_absa.errors import AbsaError
from hf_absa.text.normalization import canonical

logger = logging.getLogger(__name__)


def labelled_rows(table: Table, task: str | None = None) -> list[LabelledRow]:
    """Return the rows that have a text and every label that `task` needs; count the others.

    With no task, a row needs each kind of label that occurs in the table at all.
    """
    rows = _all_rows(table)
    present = [field for field in TASK_FIELDS["joint"] if any(getattr(row, field) for row in rows)]
    needed = TASK_FIELDS[task] if task else present
    if missing := [field for field in needed or TASK_FIELDS["joint"] if field not in present]:
        names = ", ".join(name for field in missing for group in COLUMN_NAMES[field] for name in group)
        raise AbsaError(
            f"{table.source}: found no {' or '.join(missing)} labels. Its columns are "
            f"{', '.join(map(repr, table.columns))}; labels go in a column named one of: {names}."
        )
    kept = [
        row._replace(polarity=None) if task == "aspect" else row
        for row in rows
        if row.text.strip() and (row.aspect == NO_ASPECT or all(getattr(row, field) for field in needed))
    ]
    if len(kept) < len(rows):
        logger.warning(
            "%s: left out %d of %d rows that are not labelled yet or have no text",
            table.source,
            len(rows) - len(kept),
            len(rows),
        )
    return kept


def _all_rows(table: Table) -> list[LabelledRow]:
    texts = table.texts()
    columns = [table.find("aspect"), table.find("polarity")]
    rows = []
    for number, text, cells in zip(table.numbers, texts, table.rows, strict=True):
        where = f"{table.source}, row {number}"
        aspect, polarity = (None if column is None else cells[column] for column in columns)
        # A list is the form of a loaded dataset: all of the text's opinions in one cell.
        opinions = aspect if isinstance(aspect, list) else [{"aspect": aspect, "polarity": polarity}]
        for opinion in opinions or [{"aspect": NO_ASPECT}]:
            if not isinstance(opinion, dict):
                raise AbsaError(f'{where}: a list of aspects must hold {{"aspect": ..., "polarity": ...}} objects')
            rows.append(LabelledRow(text, _label(opinion.get("aspect"), where), _label(opinion.get("polarity"), where)))
    return rows


def _label(cell: Any, where: str) -> str | None:
    if isinstance(cell, list | dict):
        raise AbsaError(f"{where}: a label must be one word or number, not {cell!r}")
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return canonical(cell_text(cell)).lower() or None
