"""A model's answers as a workbook that is ready to send."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import wrap

import pyarrow as pa

from hf_absa.atomic import output_file
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding, Findings
from hf_absa.inference.rows import AnalysedRow, AnswerCounts
from hf_absa.reporting.answer_columns import AnswerColumn, free_names, with_answers
from hf_absa.reporting.summary import CountRow, Summary, summarize_rows
from hf_absa.tables.table import Rereadable, Table
from hf_absa.tables.writers import DATA_SHEET
from hf_absa.tables.xlsx_output.added_columns import Place, add_columns
from hf_absa.tables.xlsx_output.archive import Workbook
from hf_absa.tables.xlsx_output.cell_xml import Percent, Whole
from hf_absa.tables.xlsx_output.new_sheet import add_table

logger = logging.getLogger(__name__)

SUMMARY_SHEET = "Summary"
_NOTE_WIDTH = 80


def write_workbook(
    analyzer: Analyzer,
    table: Table,
    analysed: Iterable[AnalysedRow],
    columns: Sequence[AnswerColumn],
    path: Path,
    overwrite: bool,
) -> None:
    """Write the table with its answers, and a last sheet with the counts that `summarize` gives."""
    workbook, counts = _open_workbook(table), AnswerCounts(table)
    findings: dict[int, Findings] = {}

    def kept() -> Iterator[AnalysedRow]:
        for row, found in counts.counting(analysed):
            findings[row[0]] = found
            yield row, found

    summary = summarize_rows(analyzer, table, kept())
    _add_answers(workbook, table, findings, columns)
    _add_summary(workbook, summary, counts)
    with output_file(path, overwrite) as file:
        workbook.save(file)


def _open_workbook(table: Table) -> Workbook:
    """Return a copy of the workbook that the table is in, or else a new one."""
    if joined := dict.fromkeys(part.table.source for part in table.parts if part.table.sheet):
        logger.warning(
            "Several files make one new workbook, which has the values of %s but not the formats, links, formulas or "
            "other sheets. To keep those, give one workbook at a time.",
            " and ".join(joined),
        )
    return Workbook(table.sheet.path if table.sheet else None)


def _add_answers(
    workbook: Workbook, table: Table, findings: Mapping[int, Findings], columns: Sequence[AnswerColumn]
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


def _add_summary(workbook: Workbook, summary: Summary, counts: AnswerCounts) -> None:
    def cells(row: CountRow) -> list[object]:
        numbers = [None if number is None else Whole(number) for number in (row["count"], row["low"], row["high"])]
        return [row["aspect"], row["polarity"], *numbers, Percent(row["count"] / (summary.total or 1))]

    largest_first = sorted(summary.rows(), key=lambda row: -row["count"])
    rows = list(enumerate(map(cells, largest_first), 2))
    sentences = [
        f"Each count is a number of comments, out of {summary.total:,}. A comment can have several aspects.",
        *summary.basis(),
        counts.sentence(),
    ]
    notes = [line for sentence in sentences for line in wrap(sentence, _NOTE_WIDTH)]
    header = ["aspect", "polarity", "count", "low", "high", "share"]
    add_table(workbook, SUMMARY_SHEET, Table(SUMMARY_SHEET, header, rows, {}), notes)


def _confidence(findings: list[Finding]) -> Percent | None:
    """A row is only as sure as its least sure finding."""
    return Percent(min(finding["score"] for finding in findings)) if findings else None
