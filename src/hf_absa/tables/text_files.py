"""Reading CSV, TSV, plain lines and JSON. All but plain JSON stream."""

import csv
import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import webencodings

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.cells import filled, width
from hf_absa.tables.grids import head_of, table_from_grid
from hf_absa.tables.header import find_header, heads_prose
from hf_absa.tables.line_forms import table_in_form
from hf_absa.tables.records import table_from_records
from hf_absa.tables.table import Rereadable, Row, Table, TableOptions, without_text_column
from hf_absa.tables.text_column import MissingColumnError, named_for_text

_DELIMITERS = ",;\t|"
_JUDGED_LINES, _JUDGED_CHARACTERS = 20, 10_000


def read_delimited(path: Path, source: str, layout: TableOptions, delimiters: str = _DELIMITERS) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
    chosen = layout.get("text_column")

    def head(delimiter: str, spaced: bool = True) -> list[Row]:
        return head_of(enumerate(csv.reader(_lines(path, source), delimiter=delimiter, skipinitialspace=spaced), 1))

    def reading(delimiter: str) -> tuple[tuple[bool, bool, bool, float], str, Row]:
        """The best delimiter gives a header that names a text column, has several cells, and fits the rows."""
        rows = head(delimiter)
        if (index := find_header(rows, chosen)) is None:
            raise MissingColumnError(f"{source}: there are no rows")
        names = rows[index][1]
        fitting = sum(len(cells) == len(names) for _, cells in rows[index:]) / len(rows)
        is_named, is_split = bool(named_for_text(names, chosen)), len(names) > 1
        # Under a wrong delimiter, a title such as "Comments" passes for the header of a lone column.
        is_header = is_named or heads_prose([cells for _, cells in rows[index:]])
        return (is_header, is_named and is_split, is_split, fitting), delimiter, rows[index]

    _, delimiter, header = max(map(reading, delimiters), key=lambda one: one[0])
    typed_with_spaces = header not in head(delimiter, spaced=False)

    def table(**dialect: Any) -> Table:
        grid = Rereadable(partial(_parse, path, source, header[0], delimiter=delimiter, **dialect))
        return table_from_grid(source, grid, header, layout)

    try:
        # Strict, because a quote that is never closed would swallow the rows after it.
        return table(strict=True, skipinitialspace=typed_with_spaces)
    except _QuotingError:
        if delimiter != "\t":
            raise
        return table(quoting=csv.QUOTE_NONE)  # most programs write tab-separated text with no quoting


def read_lines(path: Path, source: str, layout: TableOptions) -> Table:
    """A text on each line, unless the first lines show JSON, a table or another form."""

    def lines() -> Iterator[str]:
        return (line.rstrip("\r\n") for line in _lines(path, source))

    head = [line[:_JUDGED_CHARACTERS] for line in islice(filter(str.strip, lines()), _JUDGED_LINES)]
    first = head[0].strip() if head else ""
    if first in ("{", "[") or first.replace(" ", "").startswith(('{"', '["', "[{")):
        return read_json(path, source, layout)
    if table := table_in_form(source, lines, layout):
        return table
    for mark in _DELIMITERS if head else ():
        names, *rows = (next(csv.reader([line.strip(" ")], delimiter=mark)) for line in head)
        is_named = bool(named_for_text(names, layout.get("text_column")))
        is_even = bool(rows) and all(len(row) == len(names) for row in rows)
        # Prose has commas and semicolons, but no tabs.
        if len(filled(names)) > 1 and ((is_named or is_even) if mark == "\t" else (is_named and is_even)):
            return read_delimited(path, source, layout, mark)
    numbered = Rereadable(lambda: ((number, [line]) for number, line in enumerate(lines(), 1)))
    return Table(source, ["text"], numbered, without_text_column(layout))


def read_json_lines(path: Path, source: str, layout: TableOptions) -> Table:
    if next(_lines(path, source), "").startswith("["):
        return read_json(path, source, layout)

    def records() -> Iterator[tuple[int, Any]]:
        problems = []
        for number, line in enumerate(_lines(path, source), 1):
            try:
                if line.strip():
                    yield number, _parse_json(line)
            except _JsonError as error:
                problems.append((number, error.cause))
        if problems:
            raise AbsaError(bad_rows(source, problems, unit="line"))

    return table_from_records(source, Rereadable(records), layout)


def read_json(path: Path, source: str, layout: TableOptions) -> Table:
    """A list of rows, alone or under one key; a list for each column; or JSON Lines."""
    first_lines = list(islice(filter(str.strip, _lines(path, source)), 2))
    if len(first_lines) != 1 and all(line.startswith("{") and line.rstrip().endswith("}") for line in first_lines):
        return read_json_lines(path, source, layout)
    try:
        content = _parse_json("".join(_lines(path, source)))
    except _JsonError as error:
        raise AbsaError(f"{source}{f', line {error.line}' if error.line else ''}: {error.cause}") from error
    if isinstance(content, dict):
        content = _rows_in(content, source, layout.get("text_column"))
    if not isinstance(content, list):
        raise AbsaError(f'{source}: expected one list of rows, such as [{{"text": "..."}}]')
    return table_from_records(source, list(enumerate(content, 1)), layout)


def read_unnamed(path: Path, source: str, layout: TableOptions) -> Table:
    """Standard input has no suffix, so its first line tells its form."""
    first = next(filter(str.strip, _lines(path, source)), "").strip()[:_JUDGED_CHARACTERS]
    rows = (next(csv.reader([first], delimiter=mark), []) for mark in _DELIMITERS)
    is_table = first[:1] not in "[{" and any(named_for_text(row, layout.get("text_column")) for row in rows)
    return (read_delimited if is_table else read_lines)(path, source, layout)


class _QuotingError(AbsaError):
    pass


class _JsonError(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        self.cause, self.line = cause, line


def _rows_in(content: dict[str, Any], source: str, text_column: str | None) -> object:
    """Return the rows of an object that is one row, has a list for each column, or wraps a list of rows."""
    columns = [value for value in content.values() if isinstance(value, dict)]
    if len(columns) == len(content) and named_for_text(list(content), text_column):
        # pandas writes an object for each column, from each row's index to its cell.
        return [{name: cells.get(index) for name, cells in content.items()} for index in columns[0]]
    lists = [value for value in content.values() if isinstance(value, list)]
    named = [list(content.values())[at] for at in named_for_text(list(content), text_column)]
    if named and isinstance(named[0], list) and not any(isinstance(text, dict) for text in named[0]):
        if len(lists) < len(content) or any(len(cells) != len(named[0]) for cells in lists):
            raise AbsaError(f"{source}: the columns must be lists of one length")
        return [dict(zip(content, cells, strict=True)) for cells in zip(*lists, strict=True)]
    # A reply such as {"message": "OK", "data": [...]} is not itself a row.
    with_texts = [rows for rows in lists if rows and isinstance(rows[0], dict) and named_for_text(list(rows[0]))]
    if len(with_texts) == 1 and "text" not in content:
        return with_texts[0]
    if named and isinstance(named[0], str):
        return [content]
    return lists[0] if len(lists) == 1 else None


def _lines(path: Path, source: str) -> Iterator[str]:
    """Yield the lines of UTF-8, or of whichever Unicode encoding a byte-order mark names."""
    with path.open("rb") as file:
        encoding = webencodings.decode(file.read(3), "utf-8")[1].codec_info.name
    number = 0
    try:
        with path.open(encoding=encoding, newline="") as lines:
            for number, line in enumerate(lines, 1):
                yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeDecodeError as error:
        number += error.object[: error.start].count(b"\n") + 1
        form = "'CSV UTF-8' or xlsx" if path.suffix.lower() == ".csv" else "UTF-8"
        raise AbsaError(f"{source}, line {number}: not Unicode text. Save the file as {form}.") from error


def _parse(path: Path, source: str, header_row: int, **dialect: Any) -> Iterator[Row]:
    delimiter, columns, number = dialect["delimiter"], 0, 0
    too_wide = []
    try:
        for number, cells in enumerate(csv.reader(_lines(path, source), **dialect), 1):
            if number == header_row:
                columns = len(cells)
            elif number > header_row and len(cells) > columns:
                if columns == 1:
                    cells = [delimiter.join(cells)]
                elif width(cells) > columns:
                    too_wide.append((number, f"{width(cells)} cells under a header of {columns}"))
                    continue
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error  # two stray quotes, and whole rows between them
            yield number, cells
    except csv.Error as error:
        raise _QuotingError(
            f"{source}, row {number + 1}: a cell opens with a quotation mark and does not end with one. "
            "Put the whole cell in quotes, and double the quotes inside it."
        ) from error
    if too_wide:
        raise AbsaError(bad_rows(source, too_wide, f"Put quotes around a text that contains {delimiter!r}."))


def _parse_json(content: str) -> Any:
    try:
        value = json.loads(content)
        if "\\ud" in content or "\\uD" in content:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise _JsonError("a text holds half of a character, such as a cut emoji") from error
    except json.JSONDecodeError as error:
        raise _JsonError(f"not valid JSON ({error.msg})", 1 + content.rstrip()[: error.pos].count("\n")) from error
    except (RecursionError, ValueError) as error:
        raise _JsonError("JSON that is nested too deeply, or has too long a number") from error
    return value
