"""Reading CSV, TSV and plain lines, all of which stream."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.cells import filled, width
from hf_absa.tables.grids import head_of, table_from_grid
from hf_absa.tables.header import find_header, heads_prose
from hf_absa.tables.json_files import read_json
from hf_absa.tables.line_forms import table_in_form
from hf_absa.tables.lines import decoded_lines
from hf_absa.tables.table import Rereadable, Row, Table, TableOptions, without_text_column
from hf_absa.tables.text_column import MissingColumnError, named_for_text

_DELIMITERS = ",;\t|"
_JUDGED_LINES, _JUDGED_CHARACTERS = 20, 10_000


def read_delimited(path: Path, source: str, layout: TableOptions, delimiters: str = _DELIMITERS) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
    chosen = layout.get("text_column")

    def head(delimiter: str, spaced: bool = True) -> list[Row]:
        return head_of(
            enumerate(csv.reader(decoded_lines(path, source), delimiter=delimiter, skipinitialspace=spaced), 1)
        )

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
        return (line.rstrip("\r\n") for line in decoded_lines(path, source))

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


def read_unnamed(path: Path, source: str, layout: TableOptions) -> Table:
    """Standard input has no suffix, so its first line tells its form."""
    first = next(filter(str.strip, decoded_lines(path, source)), "").strip()[:_JUDGED_CHARACTERS]
    rows = (next(csv.reader([first], delimiter=mark), []) for mark in _DELIMITERS)
    is_table = first[:1] not in "[{" and any(named_for_text(row, layout.get("text_column")) for row in rows)
    return (read_delimited if is_table else read_lines)(path, source, layout)


class _QuotingError(AbsaError):
    pass


def _parse(path: Path, source: str, header_row: int, **dialect: Any) -> Iterator[Row]:
    delimiter, columns, number = dialect["delimiter"], 0, 0
    too_wide = []
    try:
        for number, cells in enumerate(csv.reader(decoded_lines(path, source), **dialect), 1):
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
