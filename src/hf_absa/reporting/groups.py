"""The columns to break the comments down by, and the groups in each."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hf_absa.data.label_origin import ORIGIN_COLUMNS
from hf_absa.data.schema import PREDICTED_PREFIX
from hf_absa.errors import option
from hf_absa.reporting.privacy import identifies_people
from hf_absa.tables.cells import cell_text, listed
from hf_absa.tables.table import Table
from hf_absa.text.normalization import canonical

logger = logging.getLogger(__name__)

MOST_GROUPS = 20
_MOST_OFFERED_COLUMNS = 8
_MOST_OFFERED_VALUES = 50


@dataclass(frozen=True)
class Grouping:
    """`groups` numbers the commonest values. The other `rest` values share the next number."""

    position: int
    name: str
    groups: dict[str, int]
    rest: int

    def group(self, cells: Sequence[object]) -> int:
        return self.groups.get(_value(cells[self.position]), len(self.groups))

    @property
    def names(self) -> list[str]:
        return [value or "(empty)" for value in self.groups] + [f"({self.rest:,} others)"] * bool(self.rest)


def choose_groupings(table: Table, wanted: Sequence[int], taken: Collection[int | None]) -> list[Grouping]:
    """Return the wanted columns, then those not `taken` whose few values repeat and are not private."""
    counts = _count_values(table, wanted)
    suitable = [
        position
        for position, (name, found) in enumerate(zip(table.columns, counts, strict=True))
        if 1 < len(found) <= min(_MOST_OFFERED_VALUES, found.total() / 2)
        and position not in {*wanted, *taken}
        and not name.startswith(PREDICTED_PREFIX)
        and name not in ORIGIN_COLUMNS
    ]
    private = [at for at in suitable if at in table.hidden or identifies_people(table.columns[at], counts[at])]
    if private:
        names = listed(table.columns[at] for at in private)
        logger.info("Left out of the page as hidden or personal: %s. To show one, name it with %s", names, option("by"))
    offered = [position for position in suitable if position not in private]
    positions = dict.fromkeys([*wanted, *offered[:_MOST_OFFERED_COLUMNS]])
    return [_grouping(position, table.columns[position], counts[position]) for position in positions]


def _count_values(table: Table, wanted: Collection[int]) -> list[Counter[str]]:
    """Count each column's values. Unless it is wanted, a column of many values is counted only at its start."""
    counts: list[Counter[str]] = [Counter() for _ in table.columns]
    for _, cells in table.rows:
        for position, found in enumerate(counts):
            if len(found) <= _MOST_OFFERED_VALUES or position in wanted:
                found[_value(cells[position])] += 1
    return counts


def _grouping(position: int, name: str, counts: Counter[str]) -> Grouping:
    values = [value for value, _ in counts.most_common(MOST_GROUPS + (len(counts) == MOST_GROUPS + 1))]
    if all(re.fullmatch(r"-?\d+(\.\d+)?|", value) for value in values):
        values.sort(key=lambda value: float(value or "inf"))  # star ratings read best in their own order
    groups = {value: number for number, value in enumerate(values)}
    return Grouping(position, name or f"column {position + 1}", groups, len(counts) - len(values))


def _value(cell: object) -> str:
    return canonical(cell_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)[:200])
