"""Which row of a grid is its header. Titles may come before it, and it does not look like the rows under it."""

from collections.abc import Sequence
from statistics import median_low

from hf_absa.tables.cells import Content, cell_text, content_of, count_words, filled, fold
from hf_absa.tables.text_column import named_for_text

# The header is among the first so many rows that are not empty, and is compared with as many again.
HEADER_SEARCH_ROWS = 30
_LONGEST_NAME = 6

_Row = tuple[int, Sequence[object]]


def find_header(head: Sequence[_Row], text_column: str | None) -> int | None:
    """Take the first numbered rows that are not empty, and return the header's index among them.

    It is the first row that names a text column and is neither a title nor data. If no row does, it is the
    first that is not a title, so that a refusal lists the real header.
    """
    rows = [cells for _, cells in head]
    searched = range(min(len(rows), HEADER_SEARCH_ROWS))
    named = [index for index in searched if named_for_text(rows[index], text_column)]
    if fit := [at for at in named if not _is_title(rows, at, named) and not _is_inside_table(head, at, text_column)]:
        return max(
            fit, key=lambda index: len(rows[index]) > 1 and _under_name(rows, index, text_column) == Content.PROSE
        )
    return next((index for index in searched if not _is_title(rows, index, [])), 0 if rows else None)


def heads_prose(rows: Sequence[Sequence[object]]) -> bool:
    """Whether the first row is a few short names, over rows of its own width that have a column of prose."""
    names, *below = rows
    is_short = len(names) > 1 and sum(map(count_words, names)) <= 1.5 * len(names)
    has_prose = any(content_of(_column(below, at)) == Content.PROSE for at in range(len(names)))
    return is_short and has_prose and len(below) > 1 and all(len(row) == len(names) for row in below)


def _is_title(rows: Sequence[Sequence[object]], index: int, named: Sequence[int]) -> bool:
    """A title has fewer cells than a header under it."""
    size = len(filled(rows[index]))
    if any(later > index and len(filled(rows[later])) > size and _has_names(rows, later) for later in named):
        return True
    below = rows[index + 1 :]
    if len(below) < 2 or (index in named and fold(filled(rows[index])[0]) == "text"):
        return False
    usual = median_low(len(filled(row)) for row in below)
    wider = next((later for later in range(index + 1, len(rows)) if len(filled(rows[later])) >= usual), index)
    return 2 * size <= usual and wider < len(rows) - 1 and _has_names(rows, wider)


def _is_inside_table(head: Sequence[_Row], index: int, text_column: str | None) -> bool:
    """Whether the rows above would be lost, as when a cell of data says "comment"."""
    rows = [cells for _, cells in head]
    size = len(filled(rows[index]))
    if all(len(filled(row)) < size for row in rows[:index]):
        return False
    after_gap = head[index - 1][0] < head[index][0] - 1
    if size == 1:
        # Nothing but its place tells a lone cell from the texts around it.
        above = [str(filled(row)[0]) for row in rows[:index]]
        is_title = index == 1 and len(above[0].split()) > 2
        return not (text_column is not None or after_gap or is_title or all(":" in line for line in above))
    least = Content.NOTHING if after_gap else Content.PROSE
    return not _has_names(rows, index) or _under_name(rows, index, text_column) < least


def _under_name(rows: Sequence[Sequence[object]], index: int, text_column: str | None) -> Content:
    """Return what the cells hold under the one that names a text column."""
    return max(content_of(_column(rows[index + 1 :], at)) for at in named_for_text(rows[index], text_column))


def _has_names(rows: Sequence[Sequence[object]], index: int) -> bool:
    """Whether each cell could name its column: it is short or a question, and is not one of the column's values."""
    others = [row for row in rows if row != rows[index]]
    below = [row for row in rows[index + 1 :] if row != rows[index]]
    for at, cell in enumerate(rows[index]):
        if not (name := cell_text(cell).strip()):
            continue
        if name in (cell_text(value).strip() for value in _column(below, at)):
            return False
        words = count_words(cell)
        if not words and any(map(str.isdigit, name)) and content_of(_column(others, at)) == Content.VALUES:
            return False
        if words > _LONGEST_NAME and not name.endswith(("?", ":", ")", "]")):
            return False
    return True


def _column(rows: Sequence[Sequence[object]], at: int) -> list[object]:
    return [row[at] for row in rows if at < len(row)]
