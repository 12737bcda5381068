"""When two spellings count as the same text."""

import hashlib
import re
import unicodedata

_APOSTROPHES = "'\u2018\u2019\u02bc"
# Typing habits that NFC leaves apart, as (regular expression, replacement).
SPELLING_VARIANTS = (
    ("[\u00ad\u200b-\u200f\u2060\ufeff]", ""),  # soft hyphen, joiners and other invisible marks
    ("\u0985\u09be", "\u0986"),  # অ + া typed for আ
    (f"[{_APOSTROPHES[1:]}]", "'"),  # Hausa's apostrophe
)


def canonical(text: str) -> str:
    """Return the text in NFC with single spaces. Rows with equal results are one text."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def group_id(text: str) -> str:
    """Return an id shared by texts that differ only in case, spacing, punctuation or Unicode form."""
    for pattern, replacement in SPELLING_VARIANTS:
        text = re.sub(pattern, replacement, text)
    folded = unicodedata.normalize("NFKC", text).casefold()
    return hashlib.sha256("".join(filter(_is_content, folded)).encode()).hexdigest()[:16]


def plain(text: str) -> str:
    """Return the text as a hurried writer would type it: in lower case, with no punctuation or emoji."""
    kept = (one if unicodedata.category(one)[0] not in "PS" or one in _APOSTROPHES else " " for one in text.lower())
    return canonical("".join(kept)) or text


def _is_content(character: str) -> bool:
    # Emoji carry meaning and stay; ASCII symbols such as | are typed as punctuation.
    if character.isascii():
        return character.isalnum()
    category = unicodedata.category(character)
    return category[0] not in "PZ" and category not in ("Cc", "Cf")
