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
from hf_absa.tables.table import (
    HEADER_SEARCH_ROWS,
    Layout,
    Rereadable,
    Row,
    Table,
    find_header,
    matches,
    no_column,
    table_from_grid,
    table_from_records,
    width,
)

_DELIMITERS = ",;\t|"


def read_delimited(path: Path, source: str, layout: Layout, delimiters: str = _DELIMITERS) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))

    def head(delimiter: str, **dialect: Any) -> list[list[str]]:
        return list(islice(csv.reader(_lines(path, source), delimiter=delimiter, **dialect), HEADER_SEARCH_ROWS))

    # The delimiter is the one under which the header looks most like a header.
    heads = {mark: head(mark, skipinitialspace=True) for mark in delimiters}
    delimiter = max(heads, key=lambda mark: find_header(heads[mark], layout)[0])
    rank, index = find_header(heads[delimiter], layout)
    if not rank:
        raise no_column(
            source, max((row for rows in heads.values() for row in rows[:5]), key=width, default=[]), layout
        )
    header = (index + 1, heads[delimiter][index])
    typed_with_spaces = head(delimiter)[index : index + 1] != [header[1]]

    def table(**dialect: Any) -> Table:
        grid = Rereadable(partial(_parse, path, source, header, delimiter=delimiter, **dialect))
        columns = max(width(cells) for number, cells in grid if number >= header[0])
        return table_from_grid(source, grid, header, columns, layout)

    try:
        # Strict, because a quote that is never closed would swallow the rows after it.
        return table(strict=True, skipinitialspace=typed_with_spaces)
    except _QuotingError:
        if delimiter != "\t":
            raise
        return table(quoting=csv.QUOTE_NONE)  # most programs write tab-separated text with no quoting


def read_lines(path: Path, source: str, layout: Layout) -> Table:
    first = next(_lines(path, source), "")
    if "\t" in first and matches([cell.strip('"\r\n') for cell in first.split("\t")], "text", layout):
        return read_delimited(path, source, layout, "\t")
    lines = Rereadable(lambda: enumerate(([line.rstrip("\r\n")] for line in _lines(path, source)), 1))
    return Table(source, [layout.get("text_column", "text")], lines, layout)


def read_json_lines(path: Path, source: str, layout: Layout) -> Table:
    if next(_lines(path, source), "").startswith("["):
        return read_json(path, source, layout)

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(_lines(path, source), 1):
            if line.strip():
                yield number, _parse_json(line, source, number)

    return table_from_records(source, Rereadable(records), layout)


def read_json(path: Path, source: str, layout: Layout) -> Table:
    """A list of rows, alone or under one key; a list for each column; or JSON Lines."""
    first_lines = list(islice(filter(str.strip, _lines(path, source)), 2))
    if len(first_lines) != 1 and all(line.startswith("{") and line.rstrip().endswith("}") for line in first_lines):
        return read_json_lines(path, source, layout)
    content = _parse_json("".join(_lines(path, source)), source, 1)
    if isinstance(content, dict) and (found := matches(list(content), "text", layout)):
        texts = list(content.values())[found[0]]
        if isinstance(texts, str):
            content = [content]
        elif isinstance(texts, list) and not any(isinstance(text, dict) for text in texts):
            if any(not isinstance(cells, list) or len(cells) != len(texts) for cells in content.values()):
                raise AbsaError(f"{source}: the columns must be lists of one length")
            content = [dict(zip(content, cells, strict=True)) for cells in zip(*content.values(), strict=True)]
    if isinstance(content, dict) and len(lists := [rows for rows in content.values() if isinstance(rows, list)]) == 1:
        content = lists[0]
    if not isinstance(content, list):
        raise AbsaError(f'{source}: expected one list of rows, such as [{{"text": "..."}}]')
    return table_from_records(source, list(enumerate(content, 1)), layout)


def read_unnamed(path: Path, source: str, layout: Layout) -> Table:
    """Standard input has no suffix, so its first line tells its form."""
    first = next(filter(str.strip, _lines(path, source)), "").strip()
    if first == "{" or first.replace(" ", "").startswith(('{"', '["', "[{")) or first == "[":
        return read_json(path, source, layout)
    rows = (next(csv.reader([first], delimiter=mark), []) for mark in _DELIMITERS)
    is_table = any(find_header([row], layout)[0] for row in rows)
    return (read_delimited if is_table else read_lines)(path, source, layout)


class _QuotingError(AbsaError):
    pass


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
        raise AbsaError(f"{source}, line {number}: not Unicode text. Save the file as 'CSV UTF-8' or xlsx.") from error


def _parse(path: Path, source: str, header: Row, **dialect: Any) -> Iterator[Row]:
    delimiter, columns, number = dialect["delimiter"], len(header[1]), 0
    try:
        for number, cells in enumerate(csv.reader(_lines(path, source), **dialect), 1):
            if number > header[0] and len(cells) > columns:
                if columns == 1:
                    cells = [delimiter.join(cells)]
                elif width(cells) > columns:
                    raise AbsaError(
                        f"{source}, row {number}: {width(cells)} cells under a header of {columns}. "
                        f"Put quotes around a text that contains {delimiter!r}."
                    )
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error  # two stray quotes, and whole rows between them
            yield number, cells
    except csv.Error as error:
        raise _QuotingError(
            f"{source}, row {number + 1}: a cell opens with a quotation mark and does not end with one. "
            "Put the whole cell in quotes, and double the quotes inside it."
        ) from error


def _parse_json(content: str, source: str, first_line: int) -> Any:
    try:
        value = json.loads(content)
        if "\\ud" in content or "\\uD" in content:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        where = source if "\n" in content.strip() else f"{source}, line {first_line}"
        raise AbsaError(f"{where}: a text holds half of a character, such as a cut emoji") from error
    except json.JSONDecodeError as error:
        line = first_line + content.rstrip()[: error.pos].count("\n")
        raise AbsaError(f"{source}, line {line}: not valid JSON ({error.msg})") from error
    return value
