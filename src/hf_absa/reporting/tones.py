"""Which of a model's polarities are complaints, whatever they are called."""

import re
from collections.abc import Sequence

from hf_absa.data.spelling import polarity_word

# In the order in which bars are stacked.
TONES = ("negative", "neutral", "other", "positive")
_SYNONYMS = {
    "negative": "bad poor angry unhappy dissatisfied dislike complaint নেতিবাচক নেগেটিভ খারাপ korau mummuna muni",
    "neutral": "ok okay নিরপেক্ষ tsaka-tsaki",
    "positive": "good happy satisfied like praise ইতিবাচক পজিটিভ ভালো ভাল tabbatacce kyau kyakkyawa",
}
_DEGREE = re.compile(r"^(very|strongly|somewhat|slightly|mildly|খুব|mai)[ _-]")


def tones_of(polarities: Sequence[str]) -> dict[str, str]:
    """Return each polarity's tone, complaints first. Numbers have one only on a scale that goes below zero."""
    signed = any(re.fullmatch(r"-\d+", polarity) for polarity in polarities)
    tones = {polarity: _tone(polarity, signed) for polarity in polarities}
    return dict(sorted(tones.items(), key=lambda item: TONES.index(item[1])))


def _tone(polarity: str, signed: bool) -> str:
    if signed and re.fullmatch(r"[+-]?\d+", polarity):
        return "negative" if int(polarity) < 0 else "positive" if int(polarity) else "neutral"
    word = _DEGREE.sub("", polarity.lower())
    return polarity_word(word) or next((tone for tone, words in _SYNONYMS.items() if word in words.split()), "other")
