"""Who gave a label, and how its text was picked. Only labels of randomly picked texts can measure a model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hf_absa.tables.cells import cell_text, fold
from hf_absa.tables.table import Table

ORIGIN_COLUMNS = LABELLED_BY, CHOSEN_BY, SUGGESTION_SHOWN = ("labelled_by", "chosen_by", "suggestion_shown")
PERSON, RANDOM, SEARCH = "person", "random", "search"
MODEL = "model"


class Origin(NamedTuple):
    """The cells of a row's ORIGIN_COLUMNS. An empty one is unknown.

    >>> Origin(PERSON, RANDOM, "no").is_random, Origin(PERSON, SEARCH).is_random, Origin.of_model("big").model
    (True, False, 'big')
    """

    labelled_by: str = ""
    chosen_by: str = ""
    suggestion_shown: str = ""

    @classmethod
    def of_model(cls, name: str, chosen_by: str = "") -> "Origin":
        return cls(f"{MODEL}: {name}", chosen_by)

    @property
    def model(self) -> str | None:
        """The name of the model that gave the label, if one did."""
        kind, _, name = self.labelled_by.partition(":")
        return (name.strip() or "an unnamed model") if fold(kind) == MODEL else None

    @property
    def is_random(self) -> bool:
        """Whether nothing says that the label is a model's, was searched for, or followed a suggestion."""
        unprompted = fold(self.suggestion_shown) in ("", "no", "false", "0")
        return self.model is None and fold(self.chosen_by) in ("", RANDOM) and unprompted

    @property
    def is_known(self) -> bool:
        """Whether the file settles `is_random`, so that it is no mere assumption."""
        return bool(self.chosen_by) or not self.is_random


UNKNOWN = Origin()


def has_origins(columns: Sequence[str]) -> bool:
    return not set(map(fold, ORIGIN_COLUMNS)).isdisjoint(map(fold, columns))


def origin_reader(table: Table) -> Callable[[Sequence[object]], Origin]:
    """Return a function that takes a row's cells to its origin."""
    columns, stated = table.columns, Origin(table.stated.get(LABELLED_BY, ""))
    positions = {fold(name): position for position, name in enumerate(columns)}
    found = [positions.get(fold(name)) for name in ORIGIN_COLUMNS]
    if not has_origins(columns):
        return lambda cells: stated
    return lambda cells: Origin(*("" if at is None else cell_text(cells[at]).strip() for at in found))
