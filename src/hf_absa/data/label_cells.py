"""From what is typed in a cell to a label, and what every form of labels has in common."""

import ast
import json
import re
import unicodedata
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from hf_absa.data.schema import NO_ASPECT
from hf_absa.data.spelling import polarity_word
from hf_absa.tables.cells import cell_text
from hf_absa.tables.table import Table

# An aspect and its polarity, with None for what the row does not give.
Pair = tuple[str | None, str | None]

NOT_MENTIONED = {NO_ASPECT, "-", "--", "–", "—", "n/a", "n.a", "na", "nil", "absent", "unmentioned"} | {
    words.replace(" ", gap)
    for words in ("not mentioned", "not applicable", "no mention", "no aspect", "no aspect category")
    for gap in (" ", "_", "-", "")
}
# How programs write an empty cell.
_MISSING = {"nan", "null", "<na>", "#n/a"}
_OTHER_POLARITIES = {"conflict", "mixed"}
_DISTINCT_VALUES, _FIRST_ROWS, _CHUNK_ROWS = 500, 500, 1024


class BadCellError(Exception):
    """What is wrong with one row's labels. The reader gathers these, and reports them together."""


class LabelForm(ABC):
    """One way of laying labels out in a table. `columns` are the positions that hold them."""

    columns: list[int]
    description: str
    # Whether a text with several opinions takes several rows.
    row_per_opinion = False
    names_from_header = False
    holds_predictions = False

    @abstractmethod
    def read(self, cells: Sequence[object]) -> list[Pair]:
        """Return a row's opinions: `(None, None)` if it is not labelled, and the aspect `none` if it has none."""

    def odd_polarities(self, counts: Counter[str]) -> set[str]:
        """Return the values that are a labeller's doubt and not a class, such as `?`."""
        return {label for label in counts if is_question_mark(label)}


@dataclass(frozen=True)
class ColumnSurvey:
    """How often each column has each of its first distinct values, as text; and the table's first rows."""

    values: list[Counter[str]]
    first_rows: list[list[object]]
    row_count: int

    @classmethod
    def of(cls, table: Table) -> "ColumnSurvey":
        values: list[Counter[str]] = [Counter() for _ in table.columns]
        first_rows: list[list[object]] = []
        rows, count = iter(table.rows), 0
        while chunk := [cells for _, cells in islice(rows, _CHUNK_ROWS)]:
            first_rows, count = first_rows or chunk[:_FIRST_ROWS], count + len(chunk)
            for position, found in enumerate(values):
                if len(found) < _DISTINCT_VALUES and position != table.text_position:
                    found.update(filter(None, (cell_text(cells[position]).strip() for cells in chunk)))
        return cls(values, first_rows, count)

    def labels(self, position: int) -> Counter[str]:
        counts: Counter[str] = Counter()
        for value, count in self.values[position].items():
            if label := clean_label(value):
                counts[label] += count
        return counts


class LabelReader:
    """Cleans a label, and applies the user's renamings."""

    def __init__(self, renamings: Mapping[str, str]) -> None:
        self._renamed = {clean_label(old): clean_label(new) for old, new in renamings.items()}

    def __call__(self, cell: object) -> str | None:
        label = clean_label(cell)
        return self._renamed.get(label, label)


def clean_label(cell: object) -> str | None:
    """Return a label in lower case, without the spacing and number formats that vary.

    >>> [clean_label(cell) for cell in (" Food. ", 1.0, "-2.0", "", float("nan"))]
    ['food', '1', '-2', None, None]
    """
    if isinstance(cell, list | tuple | dict):
        raise BadCellError(f"a label must be a word or a number, not {str(cell)[:80]}")
    return _cleaned(cell_text(cell))


def is_polarity(label: str | None) -> bool:
    """Whether a clean label is a usual polarity, or a grade of one, such as `very positive` or `positive 2`."""
    if not label or len(label) > 30:
        return False
    words = re.findall(r"[a-z]+", label)
    return (len(words) == 1 and (bool(polarity_word(words[0])) or label in _OTHER_POLARITIES)) or (
        len(words) == 2 and is_degree(words[0]) and bool(polarity_word(words[1]))
    )


def is_degree(word: str) -> bool:
    stems = "very|somewhat|non|not|semi|quite|rather|most|strong|weak|mild|slight|extreme|high|moderate|fair|part|mixed"
    return bool(re.fullmatch(f"({stems})(ly)?", word))


def is_question_mark(label: str) -> bool:
    return not label.strip("? ")


def not_mentioned(labels: Collection[str | None]) -> set[str]:
    """Return the marks that mean "nothing here". Beside `+`, a `-` is a polarity."""
    return NOT_MENTIONED - {"-", "--"} if "+" in labels else NOT_MENTIONED


def as_written_out(cell: object) -> object:
    """Return the list or object that a cell spells out in JSON or Python. Any other cell is returned as it is."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{", "(")):
        return cell
    # NumPy prints a list without commas, and Python would join its strings into one.
    for parse in (json.loads, lambda text: ast.literal_eval(re.sub(r"(?<=['\"}\]])\s+(?=['\"{\[])", ", ", text))):
        try:
            with warnings.catch_warnings(action="ignore"):  # Python remarks on a cell's text as if it were code
                value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return cell if isinstance(value, set) else value
    return cell


@lru_cache(4096)
def _cleaned(typed: str) -> str | None:
    label = " ".join(unicodedata.normalize("NFKC", typed).lower().replace("\u2212", "-").split())
    label = re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", label)
    return None if label in _MISSING else label or None
