"""From counts by day to a run of periods that is short enough to draw."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta

from hf_absa.reporting.tally import Counts

_MOST_PERIODS = 48
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


def by_period(days: Mapping[date | None, Counts]) -> tuple[str, dict[str, Counts]]:
    """Return the finest unit that fits, and the counts of each period, quiet ones included."""
    dated = {day: counts for day, counts in days.items() if day}
    if not dated:
        return "day", {}
    span = list(map(date.fromordinal, range(min(dated).toordinal(), max(dated).toordinal() + 1)))
    unit = next((unit for unit, name in _PERIODS.items() if len(set(map(name, span))) <= _MOST_PERIODS), "year")
    periods: dict[str, Counts] = defaultdict(Counts)
    for day in span:
        counts = dated.get(day) or Counts()
        periods[_PERIODS[unit](day)].add(counts.comments, counts.complaints, counts.labels)
    return unit, dict(periods)
