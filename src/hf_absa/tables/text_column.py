"""Which column holds the texts. Its name proposes it, and its cells must agree."""

import re
from collections.abc import Sequence

from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import Content, cell_text, content_of, count_words, filled, fold, listed, name_words

_PLAIN_NAME = "text"
_TEXT_NAMES = {
    fold(name)
    for name in (
        *(_PLAIN_NAME, "review", "reviews", "comment", "comments", "sentence", "tweet", "message", "feedback"),
        *("content", "body", "review text", "comment text", "review body", "text original"),
        *("মন্তব্য", "রিভিউ", "মতামত", "sharhi"),
    )
}
_LONGEST_NAME = 4
_OWN_REPLIES = {"reply", "owner"}


class MissingColumnError(AbsaError):
    """The table lacks a column or sheet that is needed."""


def named_for_text(header: Sequence[object], chosen: str | None = None) -> list[int]:
    """Return the positions of the cells that have the chosen name, or else a usual name for a text column."""
    if chosen is not None:
        return positions_named(header, chosen)
    short = ((at, cell) for at, cell in enumerate(header) if isinstance(cell, str) and len(cell) < 100)
    return [at for at, cell in short if fold(re.sub(r"\(.*\)|\[.*\]", "", cell)) in _TEXT_NAMES]


def positions_named(header: Sequence[object], name: str) -> list[int]:
    """Return the first column with exactly this name, or else all that have it in another case or spacing."""
    if name in header:
        return [header.index(name)]
    return [at for at, cell in enumerate(header) if fold(cell) == fold(name)]


def find_text_column(source: str, header: Sequence[str], rows: Sequence[Sequence[object]], chosen: str | None) -> int:
    """Return the text column's position, judged on some rows. Ask where another reading is as plausible."""
    columns = [filled(row[at] for row in rows) for at in range(len(header))]
    contents = list(map(content_of, columns))
    prose = [at for at, content in enumerate(contents) if content == Content.PROSE]
    named = named_for_text(header, chosen)
    plain = [at for at in named if fold(header[at]) == _PLAIN_NAME and (contents[at] > Content.VALUES or not prose)]
    if chosen is not None or plain:
        found = plain or named
        if chosen is None and _cannot_be_comments(columns[plain[0]]):
            found = sorted({*plain, *(at for at in named if at in prose)})
    else:
        best = max([Content.NOTHING, *(contents[at] for at in named)])
        found = [at for at in named if contents[at] == best and not (prose and _cannot_be_comments(columns[at]))]
    if chosen is None and len(found) == 1:
        found += [at for at in prose if at != found[0] and _are_comments_on(header[at], columns[at], columns[found[0]])]
    if not found and chosen is None and not _is_data(header, columns):
        partly = [at for at, name in enumerate(header) if _ends_like_text(name) and contents[at] >= Content.WORDS]
        found = prose if set(partly) & set(prose) else [] if prose else partly
    if len(found) > 1:
        names = " and ".join(repr(header[at]) for at in found)
        raise AbsaError(f"{source}: {names} could each be the text column. Choose with {option('text_column')}.")
    if not found:
        raise MissingColumnError(f"{source}: {_why_none(header, columns, named, prose, chosen)}")
    if any(isinstance(cell, list | dict) for cell in columns[found[0]]):
        others = listed(name for at, name in enumerate(header) if at != found[0])
        raise MissingColumnError(
            f"{source}: {header[found[0]]!r} holds lists or objects, not texts. "
            f"Flatten them, or choose one of {others} with {option('text_column')}."
        )
    return found[0]


def _ends_like_text(name: str) -> bool:
    """Such as `customer_review` or `text_clean`, but not `review_id` or `Reply text`."""
    words = name_words(re.sub(r"\(.*\)", "", name))
    is_name = 0 < len(words) <= _LONGEST_NAME and not name.strip().endswith((".", "!", "।"))
    return is_name and _OWN_REPLIES.isdisjoint(words) and (words[-1] in _TEXT_NAMES or _PLAIN_NAME in name_words(name))


def _are_comments_on(name: str, cells: Sequence[object], posts: Sequence[object]) -> bool:
    """An export of comments repeats the post beside each of them, and may call that column `text` or `message`."""
    is_named = _ends_like_text(name) and not _TEXT_NAMES.isdisjoint(set(name_words(name)) - {_PLAIN_NAME})
    return is_named and 0 < 2 * len(set(map(cell_text, posts))) <= len(set(map(cell_text, cells)))


def _cannot_be_comments(cells: Sequence[object]) -> bool:
    """Beside a column of prose, single words or a few phrases that repeat are ids, types or ratings."""
    if content_of(cells) == Content.PROSE:
        return False
    return all(count_words(cell) <= 1 for cell in cells) or 3 * len(set(map(cell_text, cells))) <= len(cells)


def _is_data(header: Sequence[str], columns: Sequence[Sequence[object]]) -> bool:
    """Whether the header is rather a row of data: it has a sentence, or a value that recurs under it."""
    return any(
        (count_words(name) > 2 and name.strip().endswith((".", "!", "।"))) or name in cells
        for name, cells in zip(header, columns, strict=True)
    )


def _why_none(
    header: Sequence[str], columns: Sequence[Sequence[object]], named: list[int], prose: list[int], chosen: str | None
) -> str:
    if not filled(header):
        return "there are no rows"
    add_header = f"Add a header row above it that calls the column of texts {_PLAIN_NAME!r}"
    if chosen is None and _is_data(header, columns):
        return (
            f"no text column among {listed(header)}, which looks like a row of data. {add_header}. "
            f"If it is the header, choose with {option('text_column')}."
        )
    cause = f"no column named {chosen!r}" if chosen is not None else "no text column"
    doubt = f" The cells of {listed(header[at] for at in named)} are not comments." if named else ""
    likely = " ".join(header[prose[0]].split()) if len(prose) == 1 else None
    advice = f" Choose with {option('text_column', likely or None)}."
    if chosen is None and any(count_words(header[at]) > 2 and "?" not in header[at] for at in prose):
        advice += f" If that row is data: {add_header.lower()}."
    if chosen is None and len(header) == 1 and (lower := named_for_text(columns[0])):
        advice += f" If the header is further down, add {option('text_column', columns[0][lower[0]])} instead."
    return f"{cause} among {listed(header)}.{doubt}{advice}"
