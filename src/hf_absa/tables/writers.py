"""Writing a table, row by row, to the files that users open, with their text kept as text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from hf_absa.errors import AbsaError
from hf_absa.tables.table import Table

Item = TypeVar("Item")

_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?%?")
_XLSX_CELL_LIMIT, _XLSX_ROW_LIMIT = 32767, 1_048_575
_PARQUET_GROUP_ROWS = 16384
_JSON = json.JSONEncoder(ensure_ascii=False, default=str, allow_nan=False)


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def to_json(value: Any) -> str:
    try:
        return _JSON.encode(value)
    except ValueError:
        return _JSON.encode(_finite(value))


def records(table: Table) -> Iterator[dict[str, Any]]:
    names = distinct(table.columns)
    return (dict(zip(names, cells, strict=True)) for _, cells in table.rows)


def distinct(names: list[str]) -> list[str]:
    """Number each repeat of a name, so that no column replaces an earlier one."""
    given: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in count(2))
        given.append(next(new for new in numbered if new not in names + given) if name in given else name)
    return given


def check_fits_xlsx(table: Table) -> None:
    for written, (number, cells) in enumerate(table.rows):
        if written == _XLSX_ROW_LIMIT or any(len(str(cell)) > _XLSX_CELL_LIMIT for cell in cells):
            excess = "rows" if written == _XLSX_ROW_LIMIT else "characters in a cell"
            raise AbsaError(f"{table.source}, row {number}: too many {excess} for xlsx. Write CSV instead.")


def arrow_types(table: Table) -> list[Any]:
    """Return each column's type. A spreadsheet's column may mix types, and then becomes text."""
    if table.types is not None:
        return list(table.types)
    types = [pa.null()] * len(table.columns)
    for chunk in chunked((cells for _, cells in table.rows), _PARQUET_GROUP_ROWS):
        for index, values in enumerate(zip(*chunk, strict=True)):
            try:
                schemas = [pa.schema({"": kind}) for kind in (types[index], pa.array(values).type)]
                types[index] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            except (pa.ArrowException, OverflowError):
                types[index] = pa.string()
    return types


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _flat(cell: Any) -> Any:
    return to_json(cell) if isinstance(cell, list | dict) else cell


def _write_csv(table: Table, path: Path) -> None:
    def inert(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell if cell is None else _flat(cell)
        is_formula = cell.lstrip().startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell.strip())
        return f"'{cell}" if is_formula else cell

    # Without the byte-order mark, Excel garbles Bangla.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, table.columns))
        writer.writerows(map(inert, cells) for _, cells in table.rows)


def _write_xlsx(table: Table, path: Path) -> None:
    import openpyxl  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def inert(value: Any) -> Any:
        if (
            isinstance(value, bytes)
            or getattr(value, "tzinfo", None)
            or (isinstance(value, int) and abs(value) >= 1e15)
        ):
            value = str(value)  # xlsx has no bytes, no time zones, and only 15 digits
        if not isinstance(value := _flat(value), str):
            return value
        # The format's own escape for control characters, which XML cannot hold.
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", value))
        cell.data_type = "s"
        return cell

    sheet.append(list(map(inert, table.columns)))
    for _, cells in table.rows:
        sheet.append(list(map(inert, cells)))
    workbook.save(path)


def _write_json_lines(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{to_json(record)}\n" for record in records(table))


def _write_parquet(table: Table, path: Path) -> None:
    def column(values: Iterable[Any], kind: Any) -> Any:
        if kind == pa.string():
            values = [value if value is None else str(_flat(value)) for value in values]
        return pa.array(values, kind)

    schema = pa.schema(zip(distinct(table.columns), arrow_types(table), strict=True))
    with pq.ParquetWriter(path, schema) as writer:
        for chunk in chunked((cells for _, cells in table.rows), _PARQUET_GROUP_ROWS):
            writer.write_table(pa.table(list(map(column, zip(*chunk, strict=True), schema.types)), schema=schema))


WRITERS: dict[str, Callable[[Table, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
NESTED_FORMATS = (".jsonl", ".parquet")
