"""The options that say how to read data that does not explain itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, cast

from hf_absa.errors import AbsaError
from hf_absa.tables.cells import fold
from hf_absa.tables.table import Table, TableOptions
from hf_absa.tables.text_column import MissingColumnError

LABEL_COLUMN_OPTIONS = ("aspect_column", "polarity_column", "aspect_columns")
# The key under which `with_remembered` passes a model's options on, until the file is open.
REMEMBERED = "remembered"


class Layout(TableOptions, total=False):
    """How to read data that does not explain itself. docs/data.md describes each key."""

    aspect_column: str
    polarity_column: str
    aspect_columns: Sequence[str]
    rename_labels: Mapping[str, str]
    keep_labels: bool


def layout_of(table: Table) -> Layout:
    """A table carries all the options, though it looks only at those for its sheet and texts."""
    return cast(Layout, table.layout)


def given_options(layout: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that have a value. Refuse an unknown one."""
    if unknown := sorted(set(layout) - {*Layout.__annotations__, REMEMBERED}):
        raise AbsaError(f"No option is called {', '.join(unknown)}")
    given = {key: value for key, value in layout.items() if value is not None}
    if isinstance(given.get("aspect_columns"), str):
        given["aspect_columns"] = [given["aspect_columns"]]
    return given


def read_fitting(read: Callable[[Layout], Table], required: Mapping[str, Any], optional: Mapping[str, Any]) -> Table:
    """Read a table with the required options, and with those of the optional ones that fit it."""
    optional = {key: value for key, value in optional.items() if key not in required}
    table = _read_with_most(read, required, {key: optional[key] for key in ("text_column", "sheet") if key in optional})
    columns = set(map(fold, table.columns))
    named = {key: optional[key] for key in LABEL_COLUMN_OPTIONS if key in optional}
    fitting = {
        key: value
        for key, value in named.items()
        if columns.issuperset(map(fold, [value] if isinstance(value, str) else value))
        and not any(other in required for other in LABEL_COLUMN_OPTIONS)
    }
    # Codes such as 0 and 1 may mean something else in other columns.
    if fitting == named:
        fitting |= {key: optional[key] for key in ("rename_labels", "keep_labels") if key in optional}
    return replace(table, layout=cast(Layout, {**table.layout, **fitting})) if fitting else table


def _read_with_most(read: Callable[[Layout], Table], required: Mapping[str, Any], optional: Mapping[str, Any]) -> Table:
    def with_texts(options: Mapping[str, Any]) -> Table:
        table = read(cast(Layout, dict(options)))
        _ = table.text_position  # refuses a table without a text column
        return table

    refusals = []
    for count in range(len(optional), -1, -1):
        for chosen in combinations(optional.items(), count):
            try:
                return with_texts({**required, **dict(chosen)})
            except AbsaError as error:
                refusals.append(error)
    # A missing column may only mean that an option is for another file, so any other cause says more.
    raise next((error for error in refusals if not isinstance(error, MissingColumnError)), refusals[-1])
