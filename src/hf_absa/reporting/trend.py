"""From counts by day to a run of periods that is short enough to draw."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import accumulate, groupby

from hf_absa.reporting.tally import Counts

_MOST_PERIODS = 48
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
_DAY = timedelta(1)
# At most this share of the comments, at either end, can be strays, and only beyond a gap of at least this length.
_STRAY_SHARE, _SHORTEST_GAP = 0.05, timedelta(90)
_FEWEST_FOR_STRAYS = 5


@dataclass
class Period:
    """One bar. It is `partial` if the dates begin after its start, or stop before its end."""

    name: str
    first: date
    last: date
    partial: bool
    counts: Counts = field(default_factory=Counts)


@dataclass
class Trend:
    """`earlier` and `later` count the comments with stray dates, which are in no period."""

    unit: str
    periods: list[Period]
    earlier: int
    later: int

    @property
    def day_before(self) -> date:
        return self.periods[0].first - _DAY

    @property
    def day_after(self) -> date:
        return self.periods[-1].last + _DAY


def by_period(days: Mapping[date | None, Counts]) -> Trend | None:
    """Return the periods of the finest unit that fits, quiet ones included, or None if no comment has a date."""
    dated = {day: counts for day, counts in days.items() if day}
    if not dated:
        return None
    first, last = _main_span({day: counts.comments for day, counts in dated.items()})
    span = list(map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)))
    unit = next((unit for unit, name in _PERIODS.items() if len(set(map(name, span))) <= _MOST_PERIODS), "year")
    name_of, periods = _PERIODS[unit], []
    for name, (*inside,) in groupby(span, name_of):
        period = Period(name, inside[0], inside[-1], name in (name_of(inside[0] - _DAY), name_of(inside[-1] + _DAY)))
        for counts in filter(None, map(dated.get, inside)):
            period.counts.add(counts.comments, counts.matching)
        periods.append(period)
    earlier = sum(counts.comments for day, counts in dated.items() if day < first)
    later = sum(counts.comments for day, counts in dated.items() if day > last)
    return Trend(unit, periods, earlier, later)


def _main_span(comments: Mapping[date, int]) -> tuple[date, date]:
    """Return the first and last day, but for a few that a long gap parts from the rest: those would flatten it."""
    days = sorted(comments)
    running = list(accumulate(comments[day] for day in days))
    total = running[-1]
    spare = max(1, int(_STRAY_SHARE * total)) if total >= _FEWEST_FOR_STRAYS else 0
    start, end = bisect_right(running, spare), bisect_right(running, total - 1 - spare)
    gap = max(_SHORTEST_GAP, (days[end] - days[start]) / 2)
    while start > 0 and days[start] - days[start - 1] <= gap:
        start -= 1
    while end + 1 < len(days) and days[end + 1] - days[end] <= gap:
        end += 1
    return days[start], days[end]
