"""Reading JSON, and JSON Lines, which streams."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.lines import decoded_lines
from hf_absa.tables.records import table_from_records
from hf_absa.tables.table import Rereadable, Table, TableOptions
from hf_absa.tables.text_column import named_for_text


def read_json_lines(path: Path, source: str, layout: TableOptions) -> Table:
    if next(decoded_lines(path, source), "").startswith("["):
        return read_json(path, source, layout)

    def records() -> Iterator[tuple[int, Any]]:
        problems = []
        for number, line in enumerate(decoded_lines(path, source), 1):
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
    first_lines = list(islice(filter(str.strip, decoded_lines(path, source)), 2))
    if len(first_lines) != 1 and all(line.startswith("{") and line.rstrip().endswith("}") for line in first_lines):
        return read_json_lines(path, source, layout)
    try:
        content = _parse_json("".join(decoded_lines(path, source)))
    except _JsonError as error:
        raise AbsaError(f"{source}{f', line {error.line}' if error.line else ''}: {error.cause}") from error
    if isinstance(content, dict):
        content = _rows_in(content, source, layout.get("text_column"))
    if not isinstance(content, list):
        raise AbsaError(f'{source}: expected one list of rows, such as [{{"text": "..."}}]')
    return table_from_records(source, list(enumerate(content, 1)), layout)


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
