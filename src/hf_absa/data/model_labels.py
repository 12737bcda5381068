"""A table's labels as they bear on one model: those that it can be scored on."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hf_absa.data.column_names import is_everyday
from hf_absa.data.label_checks import shorter_aspects
from hf_absa.data.label_columns import LabelColumns
from hf_absa.data.labels import (
    is_labelled,
    keeps_labels,
    label_fields,
    preferring_people,
    read_rows,
    with_aspects_renamed,
)
from hf_absa.data.layout import LABEL_COLUMN_OPTIONS
from hf_absa.data.origins import Origin, origins_of
from hf_absa.data.paired_columns import PairedColumns
from hf_absa.data.repeats import copies_from_other_files, further_opinions
from hf_absa.data.schema import NO_ASPECT, Example, LabelledRow, merge_rows
from hf_absa.data.spelling import polarity_word, settle_spellings
from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import listed
from hf_absa.tables.table import Part, Rereadable, Table

logger = logging.getLogger(__name__)


@dataclass
class ModelLabels:
    """What a table says of a model's aspects and polarities.

    Attributes:
        rows: The labelled rows, with their numbers in the table.
        examples: The same, with one for each text.
        origins: Each labelled text's origin, by its `group_id`.
        fields: The kinds of label that both the table and the model have.
        columns: The positions of the columns that were read as labels.
        extra_rows: The numbers of the rows that only repeat a comment.
        notes: What was not read as labels, and why. They name no folder, so that they can be shared.
    """

    rows: list[LabelledRow] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)
    fields: list[str] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    extra_rows: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def comments(self, table: Table) -> Table:
        """Return the table with one row for each comment."""
        if not self.extra_rows:
            return table
        return replace(table, rows=Rereadable(lambda: (row for row in table.rows if row[0] not in self.extra_rows)))


def labels_for_model(table: Table, aspects: Sequence[str], polarities: Sequence[str]) -> ModelLabels:
    """Labels that the user did not point at never stop a command: what is wrong with them becomes a note."""
    found = ModelLabels()
    try:
        _read(table, {"aspect": aspects, "polarity": polarities}, found)
    except AbsaError as error:
        if any(key in part.table.layout for part in table.files for key in LABEL_COLUMN_OPTIONS):
            raise
        logger.warning("The labels were not used. %s", error)
        cause = str(error)
        for part in table.parts:
            cause = cause.replace(part.table.source, Path(part.table.source).name)
        return ModelLabels(extra_rows=found.extra_rows, notes=[f"There are no scores. {cause}"])
    return found


def _read(table: Table, known: Mapping[str, Sequence[str]], found: ModelLabels) -> None:
    rows = [row for part in table.files for row in _read_file(part, known, found)]
    present = label_fields(rows)
    found.fields = [name for name in present if known[name]]
    rows = [row for row in rows if is_labelled(row, found.fields)]
    found.extra_rows |= copies_from_other_files(table, {row.row for row in rows})
    if not found.fields:
        found.columns = []
        return
    if "polarity" not in found.fields:
        rows = [row._replace(polarity=None) for row in rows]
    elif "aspect" not in found.fields:
        rows = [row for row in rows if row.polarity]
    if not keeps_labels(table):
        rows = settle_spellings({"": rows}, table.source)[""]
    found.rows = preferring_people(rows, table.source)
    found.examples, found.origins = merge_rows(found.rows, table.source), origins_of(found.rows)


def _read_file(part: Part, known: Mapping[str, Sequence[str]], found: ModelLabels) -> list[LabelledRow]:
    table, search = part.table, LabelColumns(part.table)
    form = search.form()
    if form.holds_predictions:
        found.notes.append("There are no scores: the aspects in the file are a model's own predictions.")
        return []
    columns = (
        {"aspect": form.aspect_columns, "polarity": form.polarity_columns} if isinstance(form, PairedColumns) else {}
    )
    # Reading labels holds every text in memory, which a plain export is spared.
    names = [name for names in known.values() for name in names]
    typed = (value for at in form.columns for value in search.survey.labels(at))
    is_chosen = any(key in table.layout for key in (*LABEL_COLUMN_OPTIONS, "rename_labels"))
    if not is_chosen and not any(polarity_word(value) or any(name in value for name in names) for value in typed):
        return []
    rows = read_rows(table, form)
    if not keeps_labels(table) and (shorter := shorter_aspects(rows)).keys().isdisjoint(known["aspect"]):
        rows = with_aspects_renamed(rows, shorter)
    used = list(form.columns)
    for name, positions in columns.items():
        titles = [table.columns[at] for at in positions]
        if (
            name not in label_fields(rows)
            or f"{name}_column" in table.layout
            or _agree(rows, name, known[name], titles)
        ):
            continue
        rows = [row._replace(aspect=None) if name == "aspect" else row._replace(polarity=None) for row in rows]
        used = [at for at in used if at not in positions]
        if known[name]:
            found.notes.append(
                f"The column {listed(titles)} was not read as labels, as its values are not the model's. "
                f"To score against it, add {option(f'{name}_column', titles[0])}."
            )
    found.columns += [part.positions[at] for at in used if part.positions[at] not in found.columns]
    labelled = [row for row in rows if row.aspect and row.text.strip()]
    found.extra_rows |= {number + part.offset for number in further_opinions(table, form, labelled)}
    return [row._replace(row=row.row + part.offset) for row in rows]


def _agree(rows: Sequence[LabelledRow], name: str, known: Sequence[str], titles: Sequence[str]) -> bool:
    """Under a name such as `category`, one value in common with the model proves nothing."""
    labels = [label for row in rows if (label := getattr(row, name)) not in (None, NO_ASPECT)]
    shared = sum(label in known or polarity_word(label) in known for label in labels)
    return 2 * shared >= len(labels) if any(map(is_everyday, titles)) else shared > 0 or not known
