"""Finding the date column, and reading its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import cell_text, fold
from hf_absa.tables.table import Table

# An earlier pattern wins. They match a folded name, in which `Published At` is `publishedat`.
_COLUMN_NAMES = (
    "date|তারিখ|kwananwata",
    "(created?|published|posted|comment|review)(at|on|date|time|utc)?",
    r"(?!.*(birth|update$|candidate))(date.*|.*date(\(.*\))?|timestamp.*)|time|at|updatedat|সম\u09af\u09bc|lokaci",
)
_MONTH_NAMES = (
    "jan জানু|feb ফেব্রু fab|mar মার্চ|apr এপ্রিল afi afr|may মে|jun জুন yun|jul জুলাই yul|aug আগস্ট আগষ্ট agu|"
    "sep সেপ্টে satum|oct অক্টো okt|nov নভে nuw|dec ডিসে dis"
)
_MONTHS = [tuple(names.split()) for names in _MONTH_NAMES.split("|")]
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d*)?")
# Excel counts days from 30 December 1899. These numbers are the years 1982 to 2064.
_SERIAL, _SERIAL_START = re.compile(r"[3-5]\d{4}(?:[.,]\d*)?"), date(1899, 12, 30)
_TIME_OF_DAY = re.compile(r"t?\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?:\.0)?$")
# Not 17-06-15, in which the year is as likely to come first.
_YEAR_LAST = re.compile(r"(?<![\d-])(\d\d?)(?:[/.]|-(?=\d\d?-\d{4}))(\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
# Exporters write 1970, 1900 or 9999 for "no date", which would stretch the trend over decades.
_YEARS = range(1971, 2100)
# One order of day and month wins if it is this many times as common as the other, whose cells then go unread.
_CLEAR_MAJORITY = 50


class _Readings(NamedTuple):
    day_first: date | None
    month_first: date | None


@dataclass(frozen=True)
class DateColumn:
    """`day_first` is None where no cell depends on it. `maybe_swapped` marks what Excel does to foreign dates."""

    position: int
    day_first: bool | None
    maybe_swapped: bool

    def read(self, cells: Sequence[object]) -> date | None:
        readings = _readings(cells[self.position])
        if self.day_first is None:
            return readings.day_first or readings.month_first
        return readings.day_first if self.day_first else readings.month_first


def find_dates(table: Table, name: str | None, day_first: bool | None) -> DateColumn | None:
    """Return the named column, or else the best-named visible one that holds dates."""
    if name is None:
        names = [(at, fold(column)) for at, column in enumerate(table.columns) if at not in table.hidden]
        positions = [at for pattern in _COLUMN_NAMES for at, column in names if re.fullmatch(pattern, column)]
        found = (_settle(table, at, day_first) for at in dict.fromkeys(positions))
        return next(filter(None, found), DateColumn(positions[0], None, False) if positions else None)
    position = table.position(name)
    if column := _settle(table, position, day_first):
        return column
    for number, cells in table.rows:
        if cell := cell_text(cells[position]).strip():
            raise AbsaError(
                f"{table.where(number)}: {cell[:40]!r} is not a date, nor is anything else in {name!r}. "
                f"Write dates as 2024-01-31, or choose another {option('date_column')}."
            )
    return DateColumn(position, None, False)


def _settle(table: Table, position: int, day_first: bool | None) -> DateColumn | None:
    """Take the order of day and month from the cells that can be read only one way."""
    orders: Counter[bool] = Counter()
    ambiguous: tuple[int, str] | None = None
    dated = real_cells = False
    for number, cells in table.rows:
        one, other = _readings(cell := cells[position])
        dated |= bool(one or other)
        real_cells |= isinstance(cell, date)
        if bool(one) != bool(other):
            orders[bool(one)] += 1
        elif one != other:
            ambiguous = ambiguous or (number, cell_text(cell))
    if day_first is None and ambiguous:
        day_first = orders[True] > orders[False]
        if not orders or orders[day_first] < _CLEAR_MAJORITY * orders[not day_first]:
            cause = "the column has both orders" if orders else "no other date settles it"
            raise AbsaError(
                f"{table.where(ambiguous[0])}: {ambiguous[1][:40]!r} in {table.columns[position]!r} could be "
                f"day/month or month/day, and {cause}. "
                f"Choose with {option('day_first', True)} or {option('day_first', False)}."
            )
    return DateColumn(position, day_first, real_cells and bool(orders) and not ambiguous) if dated else None


def _readings(cell: object) -> _Readings:
    if isinstance(cell, date):
        return _certain(cell.year, cell.month, cell.day)
    text = cell_text(cell).strip()
    return _parse(text) if len(text) < 80 else _Readings(None, None)


@lru_cache(4096)
def _parse(text: str) -> _Readings:
    """`\\d` and `int` take Bangla digits as they are."""
    text = _TIME_OF_DAY.sub(" ", unicodedata.normalize("NFKC", text).lower()).strip()
    if found := _UNIX_TIME.fullmatch(text):
        moment = datetime.fromtimestamp(int(found[1]), UTC)
        return _certain(moment.year, moment.month, moment.day)
    if _SERIAL.fullmatch(text):
        serial = _SERIAL_START + timedelta(int(text[:5]))
        return _Readings(serial, serial)
    if found := _YEAR_FIRST.match(text):
        return _certain(*map(int, filter(None, found.groups())))
    if found := _YEAR_LAST.search(text):
        one, other, year = map(int, found.groups())
        return _Readings(_date(_full(year), other, one), _date(_full(year), one, other))
    words, numbers = re.split(r"[\s\d,./-]+", text), re.findall(r"\d+", text)
    months = [month for month, names in enumerate(_MONTHS, 1) if any(word.startswith(names) for word in words)]
    if len(months) == 1 and len(numbers) == 2:
        day, year = map(int, numbers[::-1] if len(numbers[0]) == 4 else numbers)
        return _certain(_full(year), months[0], day)
    return _Readings(None, None)


def _full(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 70 else 1900)


def _certain(year: int, month: int, day: int) -> _Readings:
    found = _date(year, month, day)
    return _Readings(found, found)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except ValueError:
        return None
