"""The rows of a labels file, gathered by comment. Rows and columns that the page does not know are kept."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hf_absa.data.label_origin import ORIGIN_COLUMNS, Origin
from hf_absa.data.labels import all_rows
from hf_absa.data.origins import origins_of
from hf_absa.data.schema import NO_ASPECT, LabelledRow
from hf_absa.data.spelling import polarity_word
from hf_absa.errors import AbsaError
from hf_absa.tables.cells import cell_text, fold, listed
from hf_absa.tables.readers import read_table
from hf_absa.tables.table import Table
from hf_absa.text.normalization import group_id

LABEL_COLUMNS = ("text", "aspect", "polarity")
# Every row says which version of the file it was written in. That tells a row that was deleted in a spreadsheet
# program from one that was added after the program opened the file.
REVISION = "revision"
_OWN_COLUMNS = (*LABEL_COLUMNS, *ORIGIN_COLUMNS, REVISION)

Pairs = tuple[tuple[str, str], ...]


class Label(NamedTuple):
    """A comment's sorted (aspect, polarity) pairs, of which there are none if it has no aspect."""

    text: str
    pairs: Pairs
    origin: Origin


def sorted_pairs(pairs: Iterable[Iterable[str]]) -> Pairs:
    return tuple(sorted({(aspect, polarity) for aspect, polarity in pairs}))


class LabelRows:
    """`labels` has each labelled comment, by its `group_id`. `revision` is the one that the file had, or 0."""

    def __init__(self, columns: Iterable[str] = ()) -> None:
        self._columns = list(columns)
        self._columns += [name for name in _OWN_COLUMNS if fold(name) not in map(fold, self._columns)]
        self._own = [list(map(fold, self._columns)).index(fold(name)) for name in _OWN_COLUMNS]
        self._rows: dict[str, list[list[object]]] = {}
        self.labels: dict[str, Label] = {}
        self.revision = 0

    @classmethod
    def read(cls, path: Path, source: str) -> "LabelRows":
        table = read_table(path, source=source)
        _check_is_labels_file(table, path)
        found = cls(table.columns)
        text_at, *_, revision_at = found._own
        for _, cells in table.rows:
            row = [*cells, *[None] * (len(found._columns) - len(cells))]
            found._rows.setdefault(group_id(cell_text(row[text_at])), []).append(row)
            if (revision := cell_text(row[revision_at]).strip().removesuffix(".0")).isdecimal():
                found.revision = max(found.revision, int(revision))
        by_comment: dict[str, list[LabelledRow]] = {}
        for one in all_rows(table) if found._rows else []:
            if one.aspect and one.text.strip():
                by_comment.setdefault(group_id(one.text), []).append(one)
        found.labels = {key: _label_of(rows) for key, rows in by_comment.items()}
        return found

    def put(self, key: str, label: Label | None) -> None:
        """Replace a comment's rows. What the user typed in columns of their own goes on to the new rows."""
        if label is None:
            self._rows.pop(key, None)
            self.labels.pop(key, None)
            return
        old, rows = self._rows.get(key, []), []
        for aspect, polarity in label.pairs or [(NO_ASPECT, "")]:
            nearest = sorted(old, key=lambda row: fold(row[self._own[1]]) != fold(aspect))
            row = [next((one[at] for one in nearest if cell_text(one[at])), None) for at in range(len(self._columns))]
            for at, cell in zip(self._own, (label.text, aspect, polarity, *label.origin, None), strict=True):
                row[at] = cell
            rows.append(row)
        self._rows[key], self.labels[key] = rows, label

    def table(self, source: str, revision: int) -> Table:
        rows = [row for same in self._rows.values() for row in same]
        for row in rows:
            row[self._own[-1]] = revision
        return Table(source, self._columns, list(enumerate(rows, 2)), {})


def _check_is_labels_file(table: Table, path: Path) -> None:
    """The page writes the whole file anew, which only a plain table of labels can bear."""
    if not set(LABEL_COLUMNS) <= set(map(fold, table.columns)):
        raise AbsaError(
            f"{table.source} is not a labels file: it needs the columns {listed(LABEL_COLUMNS)}, "
            f"and has {listed(table.columns)}."
        )
    if table.sheet is not None:
        from openpyxl import load_workbook  # slow to import

        with closing(load_workbook(path, read_only=True)) as workbook:
            if len(workbook.sheetnames) > 1:
                raise AbsaError(f"{table.source} has several sheets, and a labels file may have only one.")


def _label_of(rows: list[LabelledRow]) -> Label:
    [origin] = origins_of(rows).values()
    counted = [row for row in rows if origin.model or not row.origin.model]  # a person's rows replace a model's
    pairs = (
        (row.aspect, polarity_word(row.polarity or "") or row.polarity or "")
        for row in counted
        if row.aspect and row.aspect != NO_ASPECT
    )
    return Label(counted[0].text, sorted_pairs(pairs), origin)
