"""Romanised spellings of the encoder's Bangla words. As new tokens, they begin with those words' vectors."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from comments import Domain

from hf_absa.text.romanisation import has_bangla, romanise

_DRAWS, _MOST_SPELLINGS = 200, 4
# A shorter token would too often begin an unrelated word.
_SHORTEST, _SHORTEST_IN_CORPUS = 4, 3


def find_aliases(vocabulary: Mapping[str, int], domains: Sequence[Domain]) -> dict[str, int]:
    """Return each new spelling with its word's id: the likeliest few, and any other that the corpus uses."""
    random = Random(0)
    romanised = (one.text.lower() for domain in domains for one in domain.comments if one.language == "bl")
    typed = set(re.findall("[a-z]+", " ".join(romanised)))
    candidates = []
    for word, token in sorted(vocabulary.items(), key=lambda item: item[1]):
        if len(word) > 1 and has_bangla(word) and not word.startswith("##"):
            spellings = Counter(romanise(word, random) for _ in range(_DRAWS)).most_common()
            for rank, (spelling, _) in enumerate(spellings):
                is_typed = spelling in typed and len(spelling) >= _SHORTEST_IN_CORPUS
                if is_typed or (rank < _MOST_SPELLINGS and len(spelling) >= _SHORTEST):
                    forms = [spelling, spelling.capitalize()] if is_typed or rank == 0 else [spelling]
                    candidates += [(rank, token, form) for form in forms if form not in vocabulary]
    aliases: dict[str, int] = {}
    for _, token, form in sorted(candidates):  # where two words share a spelling, the likelier has it
        aliases.setdefault(form, token)
    return aliases
