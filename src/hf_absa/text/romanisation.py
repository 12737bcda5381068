"""Bangla in Latin letters, spelt as loosely as people type it. Training uses it to make copies of its texts."""

import re
import unicodedata
from random import Random


def _table(entries: str) -> dict[str, list[str]]:
    """Read `letter:spelling,spelling`. A spelling that is listed twice is twice as likely."""
    pairs = (entry.split(":") for entry in unicodedata.normalize("NFC", entries).split())
    return {letter: spellings.split(",") for letter, spellings in pairs}


_CONSONANTS = _table(
    "ক্ষ:kkh,kh জ্ঞ:gg,g ঙ্গ:ng চ্ছ:cch,cc,ss ঞ্চ:nch ঞ্জ:nj ড়:r ঢ়:r য়:y ক:k খ:kh,kh,kh,k গ:g ঘ:gh,g ঙ:ng চ:ch,c "
    "ছ:ch,s,s,c জ:j,j,j,z ঝ:jh,j ঞ:n ট:t ঠ:th,t ড:d ঢ:dh,d ণ:n ত:t থ:th,th,t দ:d ধ:dh,dh,d ন:n প:p ফ:f,f,f,ph "
    "ব:b ভ:v,v,v,bh,b ম:m য:j,j,z র:r ল:l শ:sh,s ষ:sh,s স:s,s,s,sh হ:h"
)
_VOWEL_SIGNS = _table("া:a ি:i ী:i ু:u ূ:u ৃ:ri ে:e ৈ:oi ো:o ৌ:ou")
_OTHERS = _table("অ:o আ:a ই:i ঈ:i উ:u ঊ:u ঋ:ri এ:e,e,a ঐ:oi ও:o ঔ:ou ং:ng ৎ:t ঃ: ঁ: ়: ্:")
_VIRAMA = "্"
# A consonant and the sign after it, or any other letter.
_SYLLABLE = re.compile(f"({'|'.join(_CONSONANTS)})([{''.join(_VOWEL_SIGNS)}{_VIRAMA}]?)|(.)")
_WORD = re.compile("[\u0980-\u09e3\u200c\u200d]+")
_MARKS = str.maketrans("০১২৩৪৫৬৭৮৯।", "0123456789.")
# The endings of verbs, after which the unwritten vowel is often spoken.
_SPOKEN_ENDINGS = "লতবছ"
_SHORTENED_SHARE = 0.06


def has_bangla(text: str) -> bool:
    return bool(_WORD.search(text))


def romanise(text: str, random: Random) -> str:
    """Return one of the ways in which the text might be typed, such as `khub valo` for খুব ভালো."""
    return _WORD.sub(lambda word: _spell(word[0], random), unicodedata.normalize("NFC", text)).translate(_MARKS)


def _spell(word: str, random: Random) -> str:
    parts = _SYLLABLE.findall(word.replace("\u200c", "").replace("\u200d", ""))
    spelt = ""
    for place, (consonant, sign, other) in enumerate(parts):
        if other:
            spelt += random.choice(_OTHERS.get(other, [""]))
            continue
        in_cluster = place > 0 and parts[place - 1][1] == _VIRAMA
        if in_cluster and consonant in "যব" and parts[place - 1][0] not in "রম":
            # These only double the consonant before them, or colour the vowel.
            spelt += spelt[-1:] * (place > 1)
            sign = "ে" if consonant == "য" and place == 1 and sign in ("", "া") and random.random() < 0.6 else sign
        else:
            spelt += random.choice(_CONSONANTS[consonant])
        if sign:
            spelt += _VOWEL_SIGNS.get(sign, [""])[0]
        elif _has_unwritten_vowel(parts, place, in_cluster, random):
            spelt += "o"
    if len(spelt) > 3 and random.random() < _SHORTENED_SHARE:  # as in `vlo` and `onk`
        spelt = spelt[0] + re.sub("[aeo]", "", spelt[1:-1], count=1) + spelt[-1]
    return spelt


def _has_unwritten_vowel(parts: list[tuple[str, str, str]], place: int, in_cluster: bool, random: Random) -> bool:
    if place == 0 or in_cluster:
        return True
    if place == len(parts) - 1:
        return parts[place][0] in _SPOKEN_ENDINGS and random.random() < 0.7
    # It is silent before a syllable with a vowel of its own: আমরা is `amra`.
    return parts[place + 1][1] not in _VOWEL_SIGNS or random.random() < 0.15
