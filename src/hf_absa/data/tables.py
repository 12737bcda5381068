"""Reading a user's file into a table: find the header and the columns, and keep every cell as it is."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import webencodings

from hf_absa.errors import AbsaError
from hf_absa.text.normalization import canonical

# The names that each kind of column goes by. A name in an earlier group wins over a later one.
COLUMN_NAMES = {
    "text": (
        ("text",),
        ("review", "reviews", "comment", "comments", "sentence", "tweet", "review text", "comment text"),
    ),
    "aspect": (("aspect",), ("category", "aspect category", "aspects")),
    "polarity": (("polarity",), ("sentiment",), ("label",)),
}
_HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Table:
    """A file's columns and rows. `numbers` gives each row's number as the user sees it."""

    source: str
    columns: list[str]
    rows: list[list[Any]]
    numbers: Sequence[int]
    text_column: str | None = None

    def find(self, role: str) -> int | None:
        """Return the position of the text, aspect or polarity column, if there is one."""
        found = _matches(self.columns, role, self.text_column)
        if len(found) > 1:
            names = " and ".join(repr(self.columns[index]) for index in found)
            advice = "Rename one, or choose with --text-column" if role == "text" else "Rename one"
            raise AbsaError(f"{self.source}: {names} could each be the {role} column. {advice}.")
        return found[0] if found else None

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def texts(self) -> list[str]:
        if not self.columns:
            return []
        column = self.find("text")
        if column is None:
            raise _no_text_column(self.source, self.columns, self.text_column)
        return [cell_text(row[column]) for row in self.rows]


def cell_text(cell: Any) -> str:
    # A NaN is how pandas marks an empty cell; the text "nan" is a Hausa word, and stays.
    return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)


def read_table(path: Path, text_column: str | None = None, suffix: str | None = None) -> Table:
    if not path.is_file():
        raise AbsaError(f"{path}: no such file")
    if (reader := READERS.get(suffix or path.suffix.lower())) is None:
        raise AbsaError(f"{path}: cannot read this kind of file. Save it as one of {', '.join(READERS)}.")
    try:
        return reader(path, text_column)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise AbsaError(f"{path}, line {line}: not Unicode text. Save the file as 'CSV UTF-8' or xlsx.") from error


def table_from_records(source: str, records: Sequence[dict[str, Any]], text_column: str | None) -> Table:
    columns = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name) for name in columns] for record in records]
    return Table(source, columns, rows, range(1, len(rows) + 1), text_column)


def _decode(path: Path) -> str:
    """UTF-8, or whichever Unicode encoding a byte-order mark names."""
    return str(webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0])


def _read_delimited(path: Path, text_column: str | None) -> Table:
    content = _decode(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))

    def parse(delimiter: str, **dialect: Any) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, **dialect)

    # The delimiter is the one under which the header looks most like a header.
    candidates = ",;\t" if path.suffix.lower() == ".csv" else "\t,;"
    heads = {mark: list(islice(parse(mark, skipinitialspace=True), _HEADER_SEARCH_ROWS)) for mark in candidates}
    delimiter = max(heads, key=lambda mark: _find_header(heads[mark], text_column)[0])
    rank, header = _find_header(heads[delimiter], text_column)
    if not rank:
        first_rows = [next(filter(_width, head), []) for head in heads.values()]
        raise _no_text_column(str(path), max(first_rows, key=len), text_column)
    typed_with_spaces = next(islice(parse(delimiter), header, None)) != heads[delimiter][header]

    grid: list[list[str]] = []
    try:
        # Strict, because a quote that is never closed would swallow the rows after it.
        grid.extend(parse(delimiter, strict=True, skipinitialspace=typed_with_spaces))
    except csv.Error as error:
        if delimiter != "\t":
            raise AbsaError(
                f"{path}, row {len(grid) + 1}: a cell opens with a quotation mark and does not end with one. "
                "Put the whole cell in quotes, and double the quotes inside it."
            ) from error
        # Most programs write tab-separated text with no quoting at all.
        grid = list(parse(delimiter, quoting=csv.QUOTE_NONE))

    width = len(grid[header])
    for index in range(header + 1, len(grid)):
        if width == 1 and grid[index]:
            grid[index] = [delimiter.join(grid[index])]
        elif _width(grid[index]) > width:
            raise AbsaError(
                f"{path}, row {index + 1}: {_width(grid[index])} cells under a header of {width}. "
                f"Put quotes around a text that contains {delimiter!r}."
            )
    return _table_from_grid(str(path), grid, header, text_column)


def _read_xlsx(path: Path, text_column: str | None) -> Table:
    grids = {}
    try:
        with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # some exporters declare a sheet smaller than it is
                grids[sheet.title] = [list(row) for row in sheet.iter_rows(values_only=True)]
    except (BadZipFile, KeyError, ParseError) as error:
        raise AbsaError(f"{path}: not an xlsx workbook, or a damaged one") from error
    headers = {title: _find_header(grid, text_column) for title, grid in grids.items()}
    titles = [title for title, (rank, _) in headers.items() if rank]
    if not titles:
        first_row = next((row for grid in grids.values() for row in grid if _width(row)), [])
        raise _no_text_column(str(path), first_row, text_column)
    if len(titles) > 1:
        raise AbsaError(
            f"{path}: the sheets {', '.join(titles)} all hold texts. Save the one you want as its own file."
        )
    return _table_from_grid(str(path), grids[titles[0]], headers[titles[0]][1], text_column)


def _read_json_lines(path: Path, text_column: str | None) -> Table:
    records = {}
    for number, line in enumerate(io.StringIO(_decode(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            records[number] = json.loads(line)
            json.dumps(records[number], ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise AbsaError(f"{path}, line {number}: a text holds half of a character, such as a cut emoji") from error
        except json.JSONDecodeError as error:
            raise AbsaError(f"{path}, line {number}: not valid JSON ({error.msg})") from error
        if not isinstance(records[number], dict):
            raise AbsaError(f'{path}, line {number}: expected an object such as {{"text": "..."}}')
    return replace(table_from_records(str(path), list(records.values()), text_column), numbers=list(records))


def _read_parquet(path: Path, text_column: str | None) -> Table:
    try:
        return table_from_records(str(path), pq.read_table(path).to_pylist(), text_column)
    except pa.ArrowException as error:
        raise AbsaError(f"{path}: not a Parquet file, or a damaged one") from error


def _read_lines(path: Path, text_column: str | None) -> Table:
    lines = [line.removesuffix("\n") for line in io.StringIO(_decode(path), newline=None)]
    if lines and "\t" in lines[0] and _matches(lines[0].split("\t"), "text", text_column):
        return _read_delimited(path, text_column)
    return table_from_records(str(path), [{"text": line} for line in lines], None)


READERS: dict[str, Callable[[Path, str | None], Table]] = {
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_xlsx,
    ".jsonl": _read_json_lines,
    ".parquet": _read_parquet,
    ".txt": _read_lines,
}


def _table_from_grid(source: str, grid: list[list[Any]], header: int, text_column: str | None) -> Table:
    width = max(map(_width, grid[header:]))
    last = max(index for index, row in enumerate(grid) if _width(row))
    # An empty row is layout, except in a lone column, where it is a blank text.
    kept = [index for index in range(header + 1, last + 1) if _width(grid[index]) or (width == 1 and grid[index])]
    names, *rows = ((grid[index] + [None] * width)[:width] for index in (header, *kept))
    return Table(source, list(map(cell_text, names)), rows, [index + 1 for index in kept], text_column)


def _find_header(grid: Sequence[Sequence[Any]], text_column: str | None) -> tuple[int, int]:
    """Return how much the best row looks like a header (0: not at all), and the row's index."""

    def rank(row: Sequence[Any]) -> int:
        if not _matches(row, "text", text_column):
            return 0
        # More than one cell, so that a title such as "Comments" loses to the header under it.
        return sum(bool(_matches(row, role, text_column)) for role in COLUMN_NAMES) + (_width(row) > 1)

    ranks = [rank(row) for row in grid[:_HEADER_SEARCH_ROWS]] or [0]
    return max(ranks), ranks.index(max(ranks))


def _matches(header: Sequence[Any], role: str, text_column: str | None) -> list[int]:
    names = [_fold(cell) for cell in header]
    groups = ((_fold(text_column),),) if role == "text" and text_column else COLUMN_NAMES[role]
    found = ([index for index, name in enumerate(names) if name in group] for group in groups)
    return next(filter(None, found), [])


def _fold(name: Any) -> str:
    return canonical(cell_text(name).replace("_", " ").replace("-", " ")).casefold()


def _width(row: Sequence[Any]) -> int:
    """Return the row's length without its trailing blank cells."""
    return next((index for index in range(len(row), 0, -1) if cell_text(row[index - 1]).strip()), 0)


def _no_text_column(source: str, header: Sequence[Any], text_column: str | None) -> AbsaError:
    names = [repr(shorten(cell_text(cell), 40)) for cell in header if cell_text(cell).strip()]
    if not names:
        return AbsaError(f"{source}: there are no rows")
    wanted = f"no column named {text_column!r}" if text_column else "no text column"
    return AbsaError(f"{source}: {wanted} among {', '.join(names)}. Name it 'text', or choose with --text-column.")
