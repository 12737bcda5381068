"""Where a text's sentences and clauses begin and end."""

import re
from math import ceil

SENTENCE_ENDS = ".!?|…।॥؟۔。！？።"
# A danda often has no space after it. A full stop without one is in a number or an address, and "Dr." ends nothing.
_BREAK = re.compile(rf"(?<=[{SENTENCE_ENDS}])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)\s+|(?<=[।॥。！？])(?=\w)|[\n\r]\s*")
# A comma ends a word even with no space after it, except within a number.
_WORD = re.compile(r"(?:[^\s,;]|(?<=\d),(?=\d))+(?:\s*[,;])*")
_CONTRAST = re.compile("but|however|although|though|whereas|কিন্তু|তবে|যদিও|অথচ|বাট|kint[uo]|tobe|jodio|bt|amma", re.I)
_FEWEST_WORDS, _MOST_WORDS = 2, 20


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence.

    >>> sentence_spans("Dr. Rao paid 2.50. Too much!")
    [(0, 18), (19, 28)]
    """
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each clause, which is short enough to have one subject as a rule.

    >>> text = "Sadly, the food was cold but the staff were kind."
    >>> [text[start:end] for start, end in clause_spans(text)]
    ['Sadly, the food was cold', 'but the staff were kind.']
    """
    spans = []
    for sentence in sentence_spans(text):
        clauses: list[list[tuple[int, int]]] = []
        for word in _WORD.finditer(text, *sentence):
            if not clauses or (len(clauses[-1]) >= _FEWEST_WORDS and _opens_clause(text, word, clauses[-1][-1][1])):
                clauses.append([])
            clauses[-1].append(word.span())
        # A stray word at the end, as in "..., too", belongs to the clause before it.
        if len(clauses) > 1 and len(clauses[-1]) < _FEWEST_WORDS:
            clauses[-2:] = [clauses[-2] + clauses[-1]]
        for words in clauses:
            # Many people write with no punctuation at all.
            size = ceil(len(words) / ceil(len(words) / _MOST_WORDS))
            spans += [(words[at][0], words[at : at + size][-1][1]) for at in range(0, len(words), size)]
    return spans


def _opens_clause(text: str, word: re.Match[str], previous_end: int) -> bool:
    return text[previous_end - 1] in ",;" or bool(_CONTRAST.fullmatch(word[0].rstrip(" ,")))
