"""A user's table: its header, its columns, and every cell as it was."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple, TypedDict

from hf_absa.errors import AbsaError
from hf_absa.tables.damage import checked_for_damage
from hf_absa.text.normalization import canonical

# A row's number as the user sees it, and its cells.
Row = tuple[int, list[Any]]

# The names that each kind of column goes by. A name in an earlier group wins over a later one.
COLUMN_NAMES = {
    "text": (
        ("text",),
        ("review", "reviews", "comment", "comments", "sentence", "tweet", "review text", "comment text"),
        ("মন্তব্য", "রিভিউ", "sharhi", "text original", "review body", "message", "feedback", "content"),
    ),
    "aspect": (("aspect",), ("aspect category", "aspect words", "aspects", "opinions"), ("category",)),
    "polarity": (("polarity",), ("sentiment", "sentiment polarity"), ("label",)),
}
HEADER_SEARCH_ROWS = 30


class Layout(TypedDict, total=False):
    """How to read data that does not explain itself. docs/data.md describes each key."""

    text_column: str
    aspect_column: str
    polarity_column: str
    aspect_columns: Sequence[str]
    sheet: str
    rename_labels: Mapping[str, str]
    keep_labels: bool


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
    """One of the tables that were joined. Its row numbers go up by `offset` in the whole."""

    table: "Table"
    offset: int
    positions: list[int]


@dataclass(frozen=True)
class Table:
    """`types` holds the Arrow type of each column, where the source has types."""

    source: str
    columns: list[str]
    rows: Iterable[Row]
    layout: Layout
    types: Sequence[Any] | None = None
    header_row: int | None = None
    sheet: Sheet | None = None
    hidden: frozenset[int] = frozenset()
    parts: tuple[Part, ...] = ()

    @property
    def text_position(self) -> int | None:
        return self.find("text") if self.columns else None

    def where(self, number: int) -> str:
        """Name a row as its file numbers it."""
        part = self._part_with(number)
        return part.table.where(number - part.offset) if part else f"{self.source}, row {number}"

    def checked_texts(self) -> Iterator[tuple[int, str]]:
        """Yield each row's number and text, and refuse texts that are too long or damaged."""
        yield from checked_for_damage(self.texts(), self.source)

    def _part_with(self, number: int) -> Part | None:
        return next((part for part in reversed(self.parts) if part.offset < number), None)

    def find(self, role: str) -> int | None:
        """Return the position of the text, aspect or polarity column, if there is one."""
        found = matches(self.columns, role, self.layout)
        if len(found) > 1:
            names = " and ".join(repr(self.columns[index]) for index in found)
            raise AbsaError(f"{self.source}: {names} could each be the {role} column. Choose with --{role}-column.")
        if not found and (role == "text" or f"{role}_column" in self.layout):
            raise no_column(self.source, self.columns, self.layout, role)
        return found[0] if found else None

    def position(self, name: str) -> int:
        """Return the position of a column that the user named."""
        for same in (str, fold):
            if same(name) in (names := [same(column) for column in self.columns]):
                return names.index(same(name))
        raise AbsaError(f"{self.source}: no column named {name!r} among {listed(self.columns)}")

    def texts(self) -> Iterator[tuple[int, str]]:
        """Yield each row's number and text."""
        if self.columns and (column := self.find("text")) is not None:
            yield from ((number, cell_text(cells[column])) for number, cells in self.rows)


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    # A NaN is how pandas marks an empty cell; the text "nan" is a Hausa word, and stays.
    return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)


def table_from_records(source: str, records: Iterable[tuple[int, Any]], layout: Layout) -> Table:
    """Return a table of numbered records, which are dicts or bare texts. They are passed over repeatedly."""
    text_name = layout.get("text_column", "text")

    def dicts() -> Iterator[tuple[int, Mapping[str, Any]]]:
        for number, record in records:
            if isinstance(record, Mapping):
                yield number, record
            elif isinstance(record, str) or not cell_text(record):
                yield number, {text_name: record}
            else:
                raise AbsaError(f'{source}, row {number}: expected a text, or an object such as {{"text": "..."}}')

    names = list(dict.fromkeys(name for _, record in dicts() for name in record))
    rows = Rereadable(lambda: ((number, [record.get(name) for name in names]) for number, record in dicts()))
    return Table(source, list(map(str, names)), rows, layout)


def table_from_grid(source: str, grid: Iterable[Row], header: Row, columns: int, layout: Layout) -> Table:
    """Return the rows under the header, cut or filled to so many columns."""

    def fitted(cells: list[Any]) -> list[Any]:
        return cells if len(cells) == columns else (cells + [None] * columns)[:columns]

    def rows() -> Iterator[Row]:
        # An empty row is layout, except between the cells of a lone column, where it is a blank text.
        blanks: list[Row] = []
        for number, cells in grid:
            if number > header[0] and width(cells):
                yield from blanks
                blanks.clear()
                yield number, fitted(cells)
            elif number > header[0] and columns == 1 and cells:
                blanks.append((number, fitted(cells)))

    return Table(source, list(map(cell_text, fitted(header[1]))), Rereadable(rows), layout, header_row=header[0])


def find_header(grid: Sequence[Sequence[Any]], layout: Layout) -> tuple[int, int]:
    """Return how much the best row looks like a header (0: not at all), and the row's index."""

    def rank(row: Sequence[Any]) -> int:
        if not matches(row, "text", layout):
            return 0
        # More than one cell, so that a title such as "Comments" loses to the header under it.
        return sum(bool(matches(row, role, layout)) for role in COLUMN_NAMES) + (width(row) > 1)

    ranks = [rank(row) for row in grid[:HEADER_SEARCH_ROWS]] or [0]
    best = ranks.index(max(ranks))
    # A header has no full rows of its own width above it: this is a text that says "comment".
    above = [row for row in grid[:best] if width(row) >= width(grid[best]) > 1]
    if ranks[best] == 2 and sum(all(cell_text(cell).strip() for cell in row) for row in above) > 2:
        return 0, 0
    return ranks[best], best


def matches(header: Sequence[Any], role: str, layout: Layout) -> list[int]:
    """Return the positions of the cells that best name a column of this role."""
    chosen: Any = layout.get(f"{role}_column")
    if chosen in header and chosen is not None:
        return [list(header).index(chosen)]
    names = [fold(cell) for cell in header]
    groups = ({*map(fold, group)} for group in (COLUMN_NAMES[role] if chosen is None else [[chosen]]))
    found = ([index for index, name in enumerate(names) if name in group] for group in groups)
    return next(filter(None, found), [])


def fold(name: Any) -> str:
    return re.sub(r"[ _:*\ufeff-]", "", canonical(cell_text(name))).casefold()


def width(row: Sequence[Any]) -> int:
    """Return the row's length without its trailing blank cells."""
    length = len(row)
    while length and not cell_text(row[length - 1]).strip():
        length -= 1
    return length


def listed(names: Iterable[Any]) -> str:
    return ", ".join(repr(shorten(cell_text(name), 40)) for name in names if cell_text(name).strip())


class MissingColumnError(AbsaError):
    """The table lacks a column or sheet that is needed."""


def no_column(source: str, header: Sequence[Any], layout: Layout, role: str = "text") -> AbsaError:
    if not width(header):
        return AbsaError(f"{source}: there are no rows")
    chosen = layout.get(f"{role}_column")
    wanted = f"no column named {chosen!r}" if chosen else f"no {role} column"
    return MissingColumnError(f"{source}: {wanted} among {listed(header)}. Choose with --{role}-column.")
