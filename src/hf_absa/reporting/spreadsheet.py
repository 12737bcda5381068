"""A model's answers as a workbook that is ready to send."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from hf_absa.inference.decoding import Finding
from hf_absa.reporting.answer_columns import AnswerColumn, free_names, with_answers
from hf_absa.tables.table import Rereadable, Table
from hf_absa.tables.writers import DATA_SHEET
from hf_absa.tables.xlsx_output.added_columns import Place, add_columns
from hf_absa.tables.xlsx_output.archive import Workbook
from hf_absa.tables.xlsx_output.cell_xml import Percent
from hf_absa.tables.xlsx_output.new_sheet import add_table

logger = logging.getLogger(__name__)


def open_workbook(table: Table) -> Workbook:
    """Return a copy of the workbook that the table is in, or else a new one."""
    if joined := dict.fromkeys(part.table.source for part in table.parts if part.table.sheet):
        logger.warning(
            "Several files make one new workbook, which has the values of %s but not the formats, links, formulas or "
            "other sheets. To keep those, give one workbook at a time.",
            " and ".join(joined),
        )
    return Workbook(table.sheet.path if table.sheet else None)


def add_answers(
    workbook: Workbook, table: Table, findings: Mapping[int, list[Finding]], columns: Sequence[AnswerColumn]
) -> None:
    """Add these columns and `confidence`, beside the table if the workbook has it. `findings` are by row number."""
    columns = [*columns, AnswerColumn("confidence", _confidence, pa.float64())]
    if table.sheet and table.header_row:
        rows = {number: [column.cell(found) for column in columns] for number, found in findings.items() if found}
        place = Place(table.sheet.name, table.header_row, len(table.columns))
        add_columns(workbook, place, free_names(table, columns), rows)
        return

    def answered() -> Table:
        return with_answers(table, ((row, findings[row[0]]) for row in table.rows), columns)

    add_table(workbook, DATA_SHEET, replace(answered(), rows=Rereadable(lambda: iter(answered().rows))))


def _confidence(findings: list[Finding]) -> Percent | None:
    """A row is only as sure as its least sure finding."""
    return Percent(round(min(finding["score"] for finding in findings), 4)) if findings else None
