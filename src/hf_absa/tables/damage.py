"""Texts that cannot be used: too long, or already destroyed by a spreadsheet program."""

import logging
import re
from collections.abc import Iterable, Iterator

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000
_LOST_WORDS = re.compile(r"(?<![^\W\d])\?{2,}\W*\s\W*\?{2,}")
_MISREAD_BANGLA = re.compile("(?:à[¦§].?){2}")
_CAUSES = {
    "lost": "are mostly '????'. Excel does this to Bangla when it saves as plain 'CSV', and the letters are gone. "
    "Save the original again as 'CSV UTF-8' or xlsx.",
    "misread": "hold runs such as 'à¦®à¦¾'. This is Bangla in UTF-8 that was opened as a Western encoding and saved "
    "again. Go back to the original file.",
}
_REFUSED_SHARE = 0.1


def check_length(text: object, source: str, number: int) -> None:
    if not isinstance(text, str):
        raise AbsaError(f"{source}, row {number}: {text!r} is not a string")
    if len(text) > MAX_CHARACTERS:
        raise _too_long(source, {number: len(text)})


def checked_for_damage(texts: Iterable[tuple[int, str]], source: str) -> Iterator[tuple[int, str]]:
    """Pass numbered texts through. At their end, refuse a damaged file, or warn of a few damaged rows."""
    total, counts = 0, dict.fromkeys(_CAUSES, 0)
    first_rows: dict[str, int] = {}
    lengths = {}
    for number, text in texts:
        if len(text) > MAX_CHARACTERS:
            lengths[number] = len(text)
            continue
        total += bool(text)
        lost = "??" in text and 3 * text.count("?") > len(text) and _LOST_WORDS.search(text)
        if kind := "lost" if lost else "misread" if "à" in text and _MISREAD_BANGLA.search(text) else None:
            counts[kind] += 1
            first_rows.setdefault(kind, number)
        yield number, text
    if lengths:
        raise _too_long(source, lengths)
    for kind, row in first_rows.items():
        message = f"{source}, from row {row}: {counts[kind]} of {total} texts {_CAUSES[kind]}"
        if counts[kind] > _REFUSED_SHARE * total:
            raise AbsaError(message)
        logger.warning(message)


def _too_long(source: str, lengths: dict[int, int]) -> AbsaError:
    problems = [(number, f"a text of {length:,} characters") for number, length in lengths.items()]
    return AbsaError(bad_rows(source, problems, f"The limit is {MAX_CHARACTERS:,}. Split it."))
