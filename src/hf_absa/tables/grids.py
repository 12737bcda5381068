"""From rows of cells, as in a CSV file or a sheet, to a table."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import eq
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.tables.cells import cell_text, fold, width
from hf_absa.tables.header import HEADER_SEARCH_ROWS
from hf_absa.tables.table import Rereadable, Row, Table, TableOptions

# Every row is as wide as the widest, so one stray cell far to the right would cost gigabytes.
MAX_COLUMNS = 1000


def head_of(grid: Iterable[Row]) -> list[Row]:
    """Return the rows that `find_header` needs."""
    trimmed = ((number, cells[: width(cells)]) for number, cells in grid)
    return list(islice((row for row in trimmed if row[1]), 2 * HEADER_SEARCH_ROWS))


def table_from_grid(source: str, grid: Iterable[Row], header: Row, layout: TableOptions) -> Table:
    """Return the rows under the header, filled to one length. The grid is passed over repeatedly."""
    header_row, names = header[0], list(map(fold, header[1]))

    def is_header_again(cells: list[Any]) -> bool:
        """As where two files were pasted together."""
        if len(names) < 2 or len(cells) < len(names) or not isinstance(last := cells[len(names) - 1], str):
            return False
        # The first test rules out most rows, at a fraction of the cost of folding them.
        return last.strip(" :*")[-1:].casefold() == names[-1][-1:] and all(map(eq, map(fold, cells), names))

    columns, repeats = len(names), 0
    for number, cells in grid:
        if number >= header_row and (columns := max(columns, width(cells))) > MAX_COLUMNS:
            raise AbsaError(f"{source}, row {number}: {columns:,} columns; the limit is {MAX_COLUMNS:,}")
        repeats += number > header_row and is_header_again(cells)

    def fitted(cells: list[Any]) -> list[Any]:
        return cells if len(cells) == columns else (cells + [None] * columns)[:columns]

    def rows() -> Iterator[Row]:
        # An empty row is layout, except between the cells of a lone column, where it is a blank text.
        blanks: list[Row] = []
        for number, cells in grid:
            if number <= header_row or (repeats and is_header_again(cells)):
                continue
            if width(cells):
                yield from blanks
                blanks.clear()
                yield number, fitted(cells)
            elif columns == 1 and cells:
                blanks.append((number, fitted(cells)))

    notes = (f"left out {repeats} repeats of the header",) if repeats else ()
    header_cells = list(map(cell_text, fitted(header[1])))
    return Table(source, header_cells, Rereadable(rows), layout, header_row=header_row, notes=notes)
