"""Writing a table, row by row, to the files that users open, with their text kept as text."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import IO, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from hf_absa.atomic import output_file
from hf_absa.errors import AbsaError
from hf_absa.tables.output_cells import csv_cell, flat_cell, to_json
from hf_absa.tables.table import Table

Item = TypeVar("Item")

DATA_SHEET = "Data"
_XLSX_CELL_LIMIT, _XLSX_ROW_LIMIT = 32767, 1_048_575
_PARQUET_GROUP_ROWS = 16384
# Text from Python or from JSON may hold half of a character, which UTF-8 cannot.
_HALF_CHARACTERS = "backslashreplace"


def write_table(table: Table, path: Path, overwrite: bool = True) -> None:
    """Write the table in the format that the path's suffix names, whole or not at all."""
    with output_file(path, overwrite) as file:
        _FORMATS[path.suffix.lower()](table, file)


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def records(table: Table) -> Iterator[dict[str, object]]:
    """Yield each row as a dict by column name."""
    names = distinct(table.columns)
    return (dict(zip(names, cells, strict=True)) for _, cells in table.rows)


def distinct(names: list[str], key: Callable[[str], str] = str) -> list[str]:
    """Number each repeat of a name, so that no column replaces an earlier one. Names are compared by `key`."""
    taken = set(map(key, names))
    given: dict[str, str] = {}
    for name in names:
        numbered = (f"{name}_{number}" for number in count(2))
        free = next(new for new in numbered if key(new) not in taken) if key(name) in given else name
        given[key(free)] = free
        taken.add(key(free))
    return list(given.values())


def check_fits_xlsx(table: Table) -> None:
    """Refuse, before any work, a table that is past the format's limits."""
    for written, (number, cells) in enumerate(table.rows):
        if written == _XLSX_ROW_LIMIT or any(len(str(cell)) > _XLSX_CELL_LIMIT for cell in cells):
            excess = "rows" if written == _XLSX_ROW_LIMIT else "characters in a cell"
            raise AbsaError(f"{table.source}, row {number}: too many {excess} for xlsx. Write CSV instead.")


def arrow_types(table: Table) -> list[pa.DataType]:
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


def _write_csv(table: Table, file: IO[bytes]) -> None:
    file.write(codecs.BOM_UTF8)  # without it, Excel garbles Bangla
    writer = csv.writer(codecs.getwriter("utf-8")(file, _HALF_CHARACTERS))
    writer.writerow(map(csv_cell, table.columns))
    writer.writerows(map(csv_cell, cells) for _, cells in table.rows)


def _write_xlsx(table: Table, file: IO[bytes]) -> None:
    # Slow to import.
    from hf_absa.tables.xlsx_output.archive import Workbook
    from hf_absa.tables.xlsx_output.new_sheet import add_table

    workbook = Workbook()
    add_table(workbook, DATA_SHEET, replace(table, rows=list(table.rows)) if iter(table.rows) is table.rows else table)
    workbook.save(file)


def _write_json_lines(table: Table, file: IO[bytes]) -> None:
    for record in records(table):
        file.write(f"{to_json(record)}\n".encode(errors=_HALF_CHARACTERS))


def _write_parquet(table: Table, file: IO[bytes]) -> None:
    def column(values: Iterable[object], kind: pa.DataType) -> pa.Array:
        if kind == pa.string():
            values = [value if value is None else str(flat_cell(value)) for value in values]
        return pa.array(values, kind)

    schema = pa.schema(zip(distinct(table.columns), arrow_types(table), strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        for chunk in chunked((cells for _, cells in table.rows), _PARQUET_GROUP_ROWS):
            writer.write_table(pa.table(list(map(column, zip(*chunk, strict=True), schema.types)), schema=schema))


_FORMATS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
TABLE_SUFFIXES = tuple(_FORMATS)
NESTED_FORMATS = (".jsonl", ".parquet")
