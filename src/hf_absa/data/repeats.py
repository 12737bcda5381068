"""Rows that are no further comment, because they only repeat one."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from hf_absa.data.label_cells import LabelForm
from hf_absa.data.label_origin import ORIGIN_COLUMNS, has_origins
from hf_absa.data.packed_cells import OFFSET_FIELDS, TERM_FIELDS
from hf_absa.data.schema import LabelledRow
from hf_absa.tables.cells import cell_text, fold, name_words
from hf_absa.tables.table import Table
from hf_absa.text.normalization import group_id

_OF_AN_OPINION = {*TERM_FIELDS, *OFFSET_FIELDS, *map(fold, ORIGIN_COLUMNS), "opinion", "ordinal", "evidence"}


def further_opinions(table: Table, form: LabelForm, rows: Sequence[LabelledRow]) -> set[int]:
    """Return the numbers of one file's rows that add an aspect to an earlier row's comment.

    Such a row has that row's text and details, such as its branch and date. If it gives an aspect again, or has
    other details, then someone else wrote the same words.
    """
    aspects: dict[int, set[str | None]] = defaultdict(set)
    for row in rows:
        aspects[row.row].add(row.aspect)
    if not form.row_per_opinion or len({row.text for row in rows}) == len(aspects):
        return set()
    labelled = [(number, cells) for number, cells in table.rows if number in aspects]
    text_at = table.text_position
    details = [
        at
        for at, name in enumerate(table.columns)
        if at == text_at or (at not in form.columns and _describes_comment(name, [cells[at] for _, cells in labelled]))
    ]
    further = set()
    so_far: dict[tuple[str, ...], set[str | None]] = {}
    last_with_text: dict[str, tuple[str, ...]] = {}
    for number, cells in labelled:
        text, comment = cell_text(cells[text_at or 0]), tuple(cell_text(cells[at]) for at in details)
        # People often fill in the details on a comment's first row alone.
        earlier = last_with_text.get(text, comment)
        if all(cell in ("", other) for cell, other in zip(comment, earlier, strict=True)):
            comment = earlier
        last_with_text[text] = comment
        if comment in so_far and so_far[comment].isdisjoint(aspects[number]):
            further.add(number)
            so_far[comment] |= aspects[number]
        else:
            so_far[comment] = set(aspects[number])
    return further


def copies_from_other_files(table: Table, labelled: Collection[int]) -> set[int]:
    """Return the rows of a labels file whose comments are in another of the joined files too.

    A labels file has origin columns, or else is given beside a file with no labels at all.
    """
    if not table.parts:
        return set()
    numbers = [[number + part.offset for number, _ in part.table.rows] for part in table.parts]
    has_labels = [any(number in labelled for number in own) for own in numbers]
    is_labels_file = [has_origins(part.table.columns) for part in table.parts]
    unlabelled: set[str] = set()
    earlier: set[str] = set()
    copies: set[int] = set()
    for index in sorted(range(len(numbers)), key=lambda index: (is_labels_file[index], has_labels[index])):
        groups = [group_id(text) for _, text in table.parts[index].table.texts()]
        known = earlier if is_labels_file[index] else unlabelled if has_labels[index] else set()
        copies.update(number for number, group in zip(numbers[index], groups, strict=True) if group in known)
        earlier.update(groups)
        unlabelled.update(() if has_labels[index] else groups)
    return copies


def _describes_comment(name: str, cells: Sequence[object]) -> bool:
    """A column that numbers the rows, or belongs to one opinion, does not."""
    values = [cell_text(cell) for cell in cells]
    is_id = name_words(name)[-1:] == ["id"] or all(value.isdigit() for value in values)
    return fold(name) not in _OF_AN_OPINION and not (is_id and len(set(values)) == len(values))
