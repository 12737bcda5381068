import os
from datetime import date, datetime, timedelta

import pytest

from hf_absa import AbsaError
from hf_absa.data.opening import open_table
from hf_absa.reporting.dates import find_dates
from hf_absa.reporting.tally import Counts
from hf_absa.reporting.trend import by_period
from hf_absa.tables.table import Table


def table(cells, name="Date"):
    return Table("file.csv", ["text", name], [(number, ["", cell]) for number, cell in enumerate(cells, 2)], {})


def read(cells, day_first=None):
    column = find_dates(table(cells), None, day_first)
    return [column.read(row) for _, row in table(cells).rows]


@pytest.mark.parametrize(
    "cell",
    [
        *(datetime(2024, 3, 15, 9), date(2024, 3, 15), "2024-03-15", "2024/3/15", "20240315", 20240315),
        *("2024-03-15T23:30:00Z", "2024-03-15T23:30:00.123+0600", "2024-03-15 01:00:00-05:00"),
        *(1710500000, 1710500000.5, "1710500000000", "15/3/2024", "3/15/24 5:30 PM", "15.03.2024", "15-03-2024"),
        *(
            "১৫/০৩/২০২৪",
            "২০২৪-০৩-১৫",
            "১৫ মার্চ, ২০২৪",
            "15 Maris 2024",
            "15-Mar-24",
            "Friday, March 15th, 2024 at 5:30 PM",
        ),
        *(45366, 45366.75, "45366", "45366,75"),
        "Fri Mar 15 20:19:24 +0000 2024",
    ],
)
def test_forms(cell):
    assert read([cell]) == [date(2024, 3, 15)]


@pytest.mark.parametrize("cell", [None, "", "2 days ago", "31/02/2024", "17-06-15", 5, "1970-01-01", "0001-01-01", [1]])
def test_not_dates(cell):
    assert read([cell]) == [None]


def test_the_whole_column_settles_the_order():
    assert read(["01/02/2024", "13/02/2024"])[0] == date(2024, 2, 1)
    assert read(["01/02/2024", "02/13/2024"])[0] == date(2024, 1, 2)
    assert read(["01/02/2024", "13/02/2024", *["02/13/2024"] * 50])[:2] == [date(2024, 1, 2), None]
    assert read(["01/02/2024", "13/02/2024"], day_first=False) == [date(2024, 1, 2), None]


@pytest.mark.parametrize("others", [[], ["2024-02-13"], ["13/02/2024", "02/13/2024"]])
def test_an_open_order_is_asked_for(others):
    with pytest.raises(AbsaError, match=r"file.csv, row 3: '01/02/2024'.*day_first=False"):
        read(["02/02/2024", "01/02/2024", *others])


@pytest.mark.parametrize("name", ["publishedAt", "created_time", "Review Date", "তারিখ", "সময়", "Timestamp"])
def test_column_is_found_by_name(name):
    assert find_dates(table(["2024-03-15"], name), None, None).position == 1


def test_other_columns_are_read_only_when_named():
    assert find_dates(table(["2024-03-15"], "Date of birth"), None, None) is None
    assert find_dates(table(["2024-03-15"], "When"), "when", None).position == 1
    with pytest.raises(AbsaError, match="row 3: 'soon' is not a date"):
        find_dates(table(["", "soon"], "When"), "When", None)


def test_a_column_with_dates_beats_a_better_name():
    both = Table("file.csv", ["date", "timestamp"], [(2, ["2 days ago", 1710500000])], {})
    assert find_dates(both, None, None).position == 1


def test_crickets_mixed_dates_are_all_read_and_flagged(real_data):
    cricket = open_table(f"{os.environ['HF_ABSA_DATA_DIR']}/cricket/Cricket.xlsx", {})
    column = find_dates(cricket, None, None)
    assert column.maybe_swapped
    assert all(column.read(cells) for _, cells in cricket.rows)


@pytest.mark.parametrize(
    ("days", "unit", "periods"), [(2, "day", 3), (70, "week", 11), (400, "month", 14), (2000, "quarter", 22)]
)
def test_trend_keeps_quiet_periods(days, unit, periods):
    start = date(2024, 1, 1)
    trend = by_period({start: Counts(1), start + timedelta(days): Counts(2), None: Counts(9)})
    assert (trend.unit, [one.counts.comments for one in trend.periods]) == (unit, [1, *[0] * (periods - 2), 2])


@pytest.mark.parametrize("step", [1, 40])
def test_stray_dates_are_set_aside(step):
    days = {date(2024, 1, 1) + timedelta(number): Counts(1) for number in range(0, 400, step)}
    trend = by_period({date(2003, 5, 1): Counts(1), **days, date(2044, 1, 1): Counts(1)})
    assert (trend.unit, trend.periods[0].name, trend.earlier, trend.later) == ("month", "2024-01", 1, 1)
    assert sum(one.counts.comments for one in trend.periods) == len(days)


def test_a_slow_start_is_not_stray():
    days = {date(2023, month, 1): Counts(1) for month in range(1, 13, 2)} | {date(2024, 1, 1): Counts(500)}
    assert by_period(days).earlier == 0


def test_partial_periods():
    def partial(first, last):
        return [one.name for one in by_period({first: Counts(1), last: Counts(1)}).periods if one.partial]

    assert partial(date(2024, 1, 1), date(2024, 12, 31)) == []
    assert partial(date(2024, 1, 20), date(2025, 3, 4)) == ["2024-01", "2025-03"]
