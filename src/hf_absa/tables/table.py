"""A user's table: its header, its columns, and every cell as it was."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import pyarrow as pa

from hf_absa.tables.cells import cell_text, fold, listed
from hf_absa.tables.damage import checked_for_damage
from hf_absa.tables.text_column import MissingColumnError, find_text_column, positions_named

__all__ = ["Part", "Rereadable", "Row", "Sheet", "Table", "TableOptions", "cell_text", "fold", "listed"]

# A row's number as the user sees it, and its cells.
Row = tuple[int, list[Any]]

_JUDGED_ROWS = 500


class TableOptions(TypedDict, total=False):
    """Where the texts are, in a file that does not explain itself."""

    text_column: str
    sheet: str


@dataclass(frozen=True)
class Rereadable:
    """Rows that are read from their file again on each pass, and so take no memory."""

    read: Callable[[], Iterator[Row]]

    def __iter__(self) -> Iterator[Row]:
        return self.read()


class Sheet(NamedTuple):
    path: Path
    name: str


class Part(NamedTuple):
    """One of the tables that were joined. In the whole, its rows' numbers go up by `offset`, and its columns are at
    `positions`.
    """

    table: "Table"
    offset: int
    positions: list[int]


@dataclass(frozen=True)
class Table:
    """Rows of equal length under a header.

    Attributes:
        source: What messages call the table.
        types: The Arrow type of each column, where the source has types.
        header_row: The header's number, where the file is a grid.
        sheet: Where the table is in a workbook. Its rows and columns are numbered as the sheet's.
        hidden: The positions of the columns that the workbook hides.
        parts: The tables that were joined to make this one, if any.
        notes: What the reader left out, or took the file for.
        stated: What the source says of all its rows, by the name of the column that would otherwise say it.
    """

    source: str
    columns: list[str]
    rows: Iterable[Row]
    layout: TableOptions
    types: Sequence[pa.DataType] | None = None
    header_row: int | None = None
    sheet: Sheet | None = None
    hidden: frozenset[int] = frozenset()
    parts: tuple[Part, ...] = ()
    notes: tuple[str, ...] = ()
    stated: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def text_position(self) -> int | None:
        """The text column. Only a table with no columns at all, such as an empty list, may lack one."""
        if not self.columns:
            return None
        judged = [cells for _, cells in islice(self.rows, _JUDGED_ROWS)]
        return find_text_column(self.source, self.columns, judged, self.layout.get("text_column"))

    @property
    def files(self) -> tuple[Part, ...]:
        """The tables that were joined, or else this one alone."""
        return self.parts or (Part(self, 0, list(range(len(self.columns)))),)

    def find(self, role: str) -> int | None:
        """Return the position of the column that the option `ROLE_column` names, if it was given."""
        name = self.layout.get(f"{role}_column")
        return self.position(name) if isinstance(name, str) else None

    def position(self, name: str) -> int:
        """Return the position of a column that the user named."""
        if found := positions_named(self.columns, name):
            return found[0]
        raise MissingColumnError(f"{self.source}: no column named {name!r} among {listed(self.columns)}")

    def texts(self) -> Iterator[tuple[int, str]]:
        """Yield each row's number and text."""
        if (column := self.text_position) is not None:
            yield from ((number, cell_text(cells[column])) for number, cells in self.rows)

    def checked_texts(self) -> Iterator[tuple[int, str]]:
        """Yield the same, and refuse texts that are too long or damaged. Each file is judged by itself."""
        if not self.parts:
            yield from checked_for_damage(self.texts(), self.source)
            return
        for part, texts in groupby(self.texts(), lambda text: self._part_with(text[0])):
            own = ((number - part.offset, text) for number, text in texts)
            yield from ((number + part.offset, text) for number, text in checked_for_damage(own, part.table.source))

    def where(self, number: int) -> str:
        """Name a row as its own file numbers it."""
        if not self.parts:
            return f"{self.source}, row {number}"
        part = self._part_with(number)
        return part.table.where(number - part.offset)

    def _part_with(self, number: int) -> Part:
        return next((part for part in reversed(self.parts) if part.offset < number), self.parts[0])


def without_text_column(layout: TableOptions) -> TableOptions:
    """Return the options for bare texts, which have no columns to choose from."""
    others = layout.copy()
    others.pop("text_column", None)
    return others
