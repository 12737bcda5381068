"""Writing a table to the files that users open, with their text kept as text."""

import csv
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from hf_absa.data.tables import Table
from hf_absa.errors import AbsaError

_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?%?")
_XLSX_CELL_LIMIT = 32767


def to_json(value: Any) -> str:
    return json.dumps(_without_nan(value), ensure_ascii=False, default=str)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value


def _grid(table: Table) -> list[list[Any]]:
    """Return the header and the rows, with nested values as JSON."""
    rows = [[to_json(cell) if isinstance(cell, list | dict) else cell for cell in row] for row in table.rows]
    return [table.columns, *rows]


def _write_csv(table: Table, path: Path) -> None:
    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
        return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell

    # Without the byte-order mark, Excel garbles Bangla.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(inert, row) for row in _grid(table))


def _write_xlsx(table: Table, path: Path) -> None:
    grid = _grid(table)
    for number, row in enumerate(grid, 1):
        if any(isinstance(cell, str) and len(cell) > _XLSX_CELL_LIMIT for cell in row):
            raise AbsaError(f"{path.name}, row {number}: a cell is too long for xlsx. Write CSV instead.")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def inert(value: Any) -> Any:
        if isinstance(value, bytes) or getattr(value, "tzinfo", None):
            value = str(value)  # xlsx has neither bytes nor time zones
        if not isinstance(value, str):
            return value
        # The format's own escape for control characters, which XML cannot hold.
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", value))
        cell.data_type = "s"
        return cell

    for row in grid:
        sheet.append([inert(value) for value in row])
    workbook.save(path)


def _write_json_lines(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{to_json(record)}\n" for record in table.records())


def _write_parquet(table: Table, path: Path) -> None:
    def column(values: list[Any]) -> Any:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):  # a spreadsheet's column may mix types
            return pa.array([None if value is None else str(value) for value in values])

    columns = [column([row[index] for row in table.rows]) for index in range(len(table.columns))]
    pq.write_table(pa.table(columns, names=table.columns), path)


WRITERS: dict[str, Callable[[Table, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
NESTED_FORMATS = (".jsonl", ".parquet")
