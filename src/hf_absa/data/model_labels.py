"""The labels in a file, where it has some that this model can be scored on."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from hf_absa.data.labels import all_rows, is_labelled, label_fields
from hf_absa.data.origins import Origin, origins_of
from hf_absa.data.schema import NO_ASPECT, Example, LabelledRow, merge_rows
from hf_absa.data.spelling import polarity_word, settle_spellings
from hf_absa.errors import AbsaError
from hf_absa.tables.table import Rereadable, Table, fold, listed

logger = logging.getLogger(__name__)

# Exports use these names for other things, so one value in common with the model proves nothing.
_EVERYDAY_NAMES = {"category", "label"}


@dataclass
class ModelLabels:
    """`fields` are the kinds of label to score. `extra_rows` only add an aspect to an earlier row's comment."""

    rows: list[LabelledRow] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    extra_rows: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def comments(self, table: Table) -> Table:
        """Return the table with one row for each comment."""
        if not self.extra_rows:
            return table
        rows = Rereadable(lambda: (row for row in table.rows if row[0] not in self.extra_rows))
        return replace(table, rows=rows)


def labels_for_model(table: Table, aspects: Sequence[str], polarities: Sequence[str]) -> ModelLabels:
    """Labels that the user did not point at never stop the report: what is wrong with them becomes a note."""
    if any(key not in ("text_column", "sheet") and value for key, value in table.layout.items()):
        return _read(table, aspects, polarities)
    try:
        return _read(table, aspects, polarities)
    except AbsaError as error:
        logger.warning("The report has no scores. %s", error)
        return ModelLabels(notes=[f"There are no scores. {error}"])


def _read(table: Table, aspects: Sequence[str], polarities: Sequence[str]) -> ModelLabels:
    rows, found = all_rows(table), ModelLabels()
    if _holds_predictions(table):
        return ModelLabels(notes=["There are no scores: the aspects in the file are a model's own predictions."])
    for role, known in (("aspect", aspects), ("polarity", polarities)):
        column = table.find(role)
        if column is None or role not in label_fields(rows):
            continue
        if f"{role}_column" in table.layout or _agree(rows, role, known, table.columns[column]):
            found.columns.append(column)
            continue
        rows = [row._replace(aspect=None) if role == "aspect" else row._replace(polarity=None) for row in rows]
        if known:
            found.notes.append(
                f"The column {listed([table.columns[column]])} was not read as labels, as its values are not the "
                f"model's. To score against it, add --{role}-column."
            )
    present = label_fields(rows)
    found.fields = [
        role for role, names in (("aspect", aspects), ("polarity", polarities)) if names and role in present
    ]
    if not found.fields:
        return ModelLabels(notes=found.notes)
    rows = [row for row in rows if is_labelled(row, found.fields)]
    found.extra_rows = _extra_rows(rows)
    if "polarity" not in found.fields:
        rows = [row._replace(polarity=None) for row in rows]
    elif "aspect" not in found.fields:
        rows = [row for row in rows if row.polarity]
    if not table.layout.get("keep_labels"):
        rows = settle_spellings({"all": rows}, table.source)["all"]
    found.rows, found.origins = rows, origins_of(rows)
    found.examples = merge_rows(rows, table.source)
    return found


def _agree(rows: Sequence[LabelledRow], role: str, known: Sequence[str], name: str) -> bool:
    labels = [label for row in rows if (label := getattr(row, role)) not in (None, NO_ASPECT)]
    shared = sum(label in known or polarity_word(label) in known for label in labels)
    return 2 * shared >= len(labels) if fold(name) in _EVERYDAY_NAMES else shared > 0 or not known


def _holds_predictions(table: Table) -> bool:
    if (column := table.find("aspect")) is None:
        return False
    lists = (cells[column] for _, cells in table.rows if isinstance(cells[column], list))
    return any("score" in opinion for opinions in lists for opinion in opinions)


def _extra_rows(rows: Sequence[LabelledRow]) -> set[int]:
    """A text that comes again with a new aspect is the same comment. With an old one, someone else wrote it too."""
    extra = set()
    so_far: dict[str, set[str | None]] = defaultdict(set)
    for (number, text), pairs in groupby(rows, lambda row: (row.row, row.text)):
        aspects = {row.aspect for row in pairs}
        if so_far[text] and so_far[text].isdisjoint(aspects):
            extra.add(number)
            so_far[text] |= aspects
        else:
            so_far[text] = aspects
    return extra
