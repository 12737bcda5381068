"""Where a text's sentences begin and end."""

import re

SENTENCE_ENDS = ".!?|…।॥؟۔。！？።"
# A danda often has no space after it. A full stop without one is in a number or an address, and "Dr." ends nothing.
_BREAK = re.compile(rf"(?<=[{SENTENCE_ENDS}])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)\s+|(?<=[।॥。！？])(?=\w)|[\n\r]\s*")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence.

    >>> sentence_spans("Dr. Rao paid 2.50. Too much!")
    [(0, 18), (19, 28)]
    """
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]
