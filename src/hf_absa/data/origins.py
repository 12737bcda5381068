"""The origin of each labelled text in a user's data."""

from collections.abc import Iterable

from hf_absa.data.label_origin import (
    CHOSEN_BY,
    LABELLED_BY,
    ORIGIN_COLUMNS,
    PERSON,
    RANDOM,
    SEARCH,
    SUGGESTION_SHOWN,
    Origin,
)
from hf_absa.data.labels import all_rows, is_labelled, label_fields
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, open_splits
from hf_absa.data.schema import LabelledRow
from hf_absa.text.normalization import group_id

__all__ = [
    "CHOSEN_BY",
    "LABELLED_BY",
    "ORIGIN_COLUMNS",
    "PERSON",
    "RANDOM",
    "SEARCH",
    "SUGGESTION_SHOWN",
    "Origin",
    "origins_of",
    "read_origins",
]


def read_origins(data: Data, layout: Layout) -> dict[str, Origin]:
    """Return the origin of each labelled text, by its `group_id`."""
    opened = open_splits(data, layout, quiet=True)
    # What `load_dataset` returns has no origin columns, and carries them beside its rows.
    if isinstance(carried := getattr(opened.given, "origins", None), dict):
        return carried
    rows = [row for table in opened.values() for row in all_rows(table)]
    fields = label_fields(rows)
    return origins_of(row for row in rows if is_labelled(row, fields))


def origins_of(rows: Iterable[LabelledRow]) -> dict[str, Origin]:
    """Where a text's rows differ, a person's origin counts before a model's, and then one that is not random."""

    def rank(origin: Origin) -> tuple[bool, bool, bool]:
        return origin.model is None, not origin.is_random, origin.is_known

    origins: dict[str, Origin] = {}
    for row in rows:
        group = group_id(row.text)
        origins[group] = max(origins.get(group, row.origin), row.origin, key=rank)
    return origins
