"""Markdown in which a user's labels and names stay text."""

import re
from collections.abc import Iterable, Sequence

# Markup, line breaks, an underscore that is not inside a word, and what would become a link.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&!~$#@\x00-\x1f]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def escape(value: object) -> str:
    """Keep a value from being read as Markdown, mathematics or HTML. It must not begin a line."""
    return _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", str(value))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Return a table with every cell escaped."""
    lines = [map(escape, header), ["---"] * len(header), *(map(escape, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def code_block(source: str, language: str) -> str:
    """Return a fenced block that nothing in `source` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}{language}\n{source.strip()}\n{fence}"
