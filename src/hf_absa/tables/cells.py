"""What a cell says, and what kind of thing a column of cells holds."""

import math
import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

from hf_absa.text.normalization import canonical

_SENTENCE_WORDS = 3
# Real comments are often a word or two, so this share of longer ones makes a column prose.
_PROSE_SHARE = 0.2
# No letter or emoji; a link; a list or object written out; or a time stamp.
_NOT_WORDS = re.compile(r"[\d\s!-/:-@\[-`{-~]+|(https?://|www\.)\S+|\[.*\]|\{.*\};?|\d{4}-\d\d-\d\dT\S+", re.DOTALL)


class Content(IntEnum):
    """What a column holds, from the least to the most like comments."""

    VALUES = 0  # numbers, dates, links or lists
    NOTHING = 1
    WORDS = 2
    PROSE = 3


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    # A NaN is how pandas marks an empty cell; the text "nan" is a Hausa word, and stays.
    return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)


def fold(name: object) -> str:
    """Return a name without the case, spacing and marks that people vary."""
    return re.sub(r"[ _:*\ufeff-]", "", canonical(cell_text(name))).casefold()


def name_words(name: object) -> list[str]:
    """Return the words and numbers in a column's name.

    >>> name_words("reviewText_2 (raw)")
    ['review', 'text', '2', 'raw']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", canonical(cell_text(name)))
    return re.findall(r"[^\s!-/:-@\[-`{-~\ufeff]+", spaced.casefold())


def width(row: Sequence[object]) -> int:
    """Return the row's length without its trailing blank cells."""
    length = len(row)
    while length and not cell_text(row[length - 1]).strip():
        length -= 1
    return length


def filled(cells: Iterable[object]) -> list[object]:
    return [cell for cell in cells if cell_text(cell).strip()]


def listed(names: Iterable[object]) -> str:
    """Return names for a message. They are whole, so that one can be copied into an option."""
    return ", ".join(repr(canonical(cell_text(name))[:500]) for name in filled(names))


def count_words(cell: object) -> int:
    """Return the number of words in a cell: 0 for a number, date, link or list."""
    if not isinstance(cell, str) or _NOT_WORDS.fullmatch(cell := cell.strip()[:1000]):
        return 0
    return max(sum(not any(map(str.isdigit, word)) for word in cell.split()[:20]), bool(cell))


def content_of(cells: Iterable[object]) -> Content:
    lengths = [count_words(cell) for cell in filled(cells)]
    if not lengths:
        return Content.NOTHING
    if sum(length >= _SENTENCE_WORDS for length in lengths) >= _PROSE_SHARE * len(lengths):
        return Content.PROSE
    return Content.WORDS if sum(map(bool, lengths)) >= _PROSE_SHARE * len(lengths) else Content.VALUES
