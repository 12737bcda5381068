"""Which writing systems a text or a token uses."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

# Those of Bangla, Hausa and English, which a cut vocabulary always keeps.
HOME_SCRIPTS = ("BENGALI", "LATIN")
# A script with a smaller share of the training letters was met too seldom to be learned.
_LEAST_SCRIPT_SHARE = 0.01


@cache
def script_of(character: str) -> str | None:
    """Return a letter's script, such as BENGALI; None for what all scripts share."""
    name = unicodedata.name(character, "").partition(" ")[0]
    return name if unicodedata.category(character)[0] in "LM" and name not in ("COMBINING", "VARIATION") else None


def main_scripts(texts: Iterable[str], least_share: float = _LEAST_SCRIPT_SHARE) -> list[str]:
    counts: Counter[str] = Counter()
    for character, count in Counter("".join(texts)).items():
        if script := script_of(character):
            counts[script] += count
    return sorted(script for script, count in counts.items() if count >= least_share * counts.total())


def latin_letters(texts: Iterable[str]) -> str:
    """Return the Latin letters beyond a-z that the texts use."""
    return "".join(
        sorted(one for one in set("".join(texts).lower()) if script_of(one) == "LATIN" and not one.isascii())
    )


def ranks_within_scripts(tokens: Iterable[str]) -> Iterator[int]:
    """Number each script's tokens by themselves, or Latin's many languages would crowd the others out."""
    met: Counter[str | None] = Counter()
    for token in tokens:
        met[script := script_of(token[0]) if token else None] += 1
        yield met[script]
