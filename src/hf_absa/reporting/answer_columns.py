"""The columns that hold a model's findings beside a table's own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from hf_absa.data.schema import PREDICTED_PREFIX
from hf_absa.inference.decoding import Answers, Finding
from hf_absa.inference.rows import AnalysedRow
from hf_absa.tables.table import Table
from hf_absa.tables.writers import distinct, records

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class AnswerColumn:
    """`cell` makes a row's cell from its findings."""

    name: str
    cell: Callable[[list[Finding]], object]
    arrow_type: pa.DataType


def nested_columns(evidence: bool) -> list[AnswerColumn]:
    """Return `aspects`, which holds the list of findings."""
    empty = Answers()  # it knows its own Arrow type
    empty.with_evidence = evidence
    return [AnswerColumn("aspects", lambda findings: findings, pa.array(empty).type)]


def flat_columns(aspects: Sequence[str], evidence: bool) -> list[AnswerColumn]:
    """Return a column for each aspect, which holds its polarity where it was found, and then one for its evidence."""
    names: list[str | None] = [*aspects] or [None]  # a model of polarities alone has no aspects
    kinds = {PREDICTED_PREFIX: _polarity} | ({"evidence_": _evidence} if evidence else {})
    return [
        AnswerColumn(f"{prefix}{aspect or 'polarity'}", partial(cell, aspect), pa.string())
        for prefix, cell in kinds.items()
        for aspect in names
    ]


def free_names(table: Table, columns: Sequence[AnswerColumn]) -> list[str]:
    """Number a name that the table has already. Excel does not tell names apart by their case."""
    return distinct([*table.columns, *(column.name for column in columns)], str.casefold)[len(table.columns) :]


def with_answers(table: Table, analysed: Iterable[AnalysedRow], columns: Sequence[AnswerColumn]) -> Table:
    """Return the table with these columns added. Its rows come from `analysed`, as they are asked for."""
    rows = ((number, [*cells, *(column.cell(found) for column in columns)]) for (number, cells), found in analysed)
    types = None if table.types is None else [*table.types, *(column.arrow_type for column in columns)]
    return Table(table.source, table.columns + free_names(table, columns), rows, table.layout, types)


def frame_with_answers(
    data: object, table: Table, analysed: Iterable[AnalysedRow], columns: Sequence[AnswerColumn]
) -> "pd.DataFrame":
    """Return a DataFrame with these columns added. If `data` is one, the copy keeps its index and its types."""
    import pandas as pd  # slow to import

    if isinstance(data, pd.DataFrame):
        frame = data.copy()
    else:
        index = data.index if isinstance(data, pd.Series) else None
        frame = pd.DataFrame(list(records(table)), index=index, columns=distinct(table.columns))
    findings = [found for _, found in analysed]
    for name, column in zip(free_names(table, columns), columns, strict=True):
        # An array, since pandas would align a Series by the index, which may have repeats.
        frame[name] = pd.Series(map(column.cell, findings), dtype=object).array
    return frame


def _polarity(aspect: str | None, findings: list[Finding]) -> str | None:
    return next((finding["polarity"] or "yes" for finding in findings if finding["aspect"] == aspect), None)


def _evidence(aspect: str | None, findings: list[Finding]) -> str | None:
    spans = (span for finding in findings if finding["aspect"] == aspect for span in finding["evidence"])
    return " … ".join(span["text"] for span in spans) or None
