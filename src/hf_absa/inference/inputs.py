"""Finding the texts in what a model is called with."""

from collections.abc import Iterable, Mapping
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.tables.records import table_from_python

_SOURCE = "the texts"


def texts_in(inputs: Iterable[Any] | Mapping[str, Any], text_column: str | None = None) -> str | list[Any]:
    """Return the text of a record, or the texts of a list, Series, DataFrame, Dataset or dict of columns.

    >>> texts_in({"id": 1, "comment": "Good"}), texts_in({"text": ["Good", None]}), texts_in([{"text": "Good"}])
    ('Good', ['Good', ''], ['Good'])
    """
    is_row = hasattr(type(inputs), "to_frame") and (text_column or "text") in inputs  # as `DataFrame.apply` passes it
    if is_row or isinstance(inputs, Mapping):
        cells = dict(inputs)
        if not cells:
            raise AbsaError('The dict is empty. Expected one such as {"text": "..."}.')
        # Otherwise the cells have a say, and each batch of one table might choose another column.
        text_column = text_column or ("text" if "text" in cells else None)
        if not all(map(_is_column, cells.values())):
            return _text_column([cells], text_column)[0]
        if any(hasattr(type(column), "features") for column in cells.values()):
            raise AbsaError(f"These are several splits. Choose one of {', '.join(map(repr, cells))}.")
        if len({len(column) for column in cells.values()}) > 1:
            raise AbsaError(f"{_SOURCE}: the columns {', '.join(map(repr, cells))} differ in length")
        inputs = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    elif isinstance(inputs, bytes) or not isinstance(inputs, Iterable):
        if inputs is None or inputs != inputs:  # an empty cell, as `Series.apply` passes it
            return ""
        raise AbsaError(
            f"Expected a text, or a list, Series, DataFrame or Dataset of texts, not {type(inputs).__name__}"
        )
    if not _is_table(inputs):
        inputs = list(inputs)
        if not any(isinstance(one, Mapping) for one in inputs[:1]):
            return inputs
    return _text_column(inputs, text_column)


def _is_table(inputs: object) -> bool:
    """Whether these are a DataFrame, a Series or a Dataset."""
    return any(hasattr(type(inputs), name) for name in ("notna", "features"))


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _text_column(rows: Iterable[Any], name: str | None) -> list[str]:
    if getattr(rows, "ndim", None) == 1:
        rows, name = rows.to_frame("text"), "text"  # type: ignore[attr-defined]
    return [text for _, text in table_from_python(_SOURCE, rows, {"text_column": name} if name else {}).texts()]
