"""The names that columns of aspects and of polarities go by."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hf_absa.tables.cells import fold, name_words

# A name in an earlier group wins over a later one.
_NAMES = {
    "aspect": (
        ("aspectcategory", "aspectcategories"),
        ("aspect",),
        ("aspectwords", "aspects", "opinions"),
        ("category", "categories"),
    ),
    "polarity": (("polarity",), ("sentiment", "sentimentpolarity", "polarities", "sentiments"), ("label", "labels")),
}
# A longer name counts if it ends so, such as `annotated_aspect` or `class_label`.
_LAST_WORDS = {
    "aspect": {"aspect", "aspects", "annotations", "triplets", "quads"},
    "polarity": {"polarity", "polarities", "sentiment", "sentiments", "label", "labels", "class", "target"},
}
# Exports use these names for other things too.
_EVERYDAY = {"category", "categories", "label", "labels", "opinions"}
_NUMBERING = re.compile(r"\d+(st|nd|rd|th)?|first|second|third|fourth|fifth|primary|secondary|[a-e]")


class NameRank(NamedTuple):
    """The lower, the surer."""

    is_partial: bool
    group: int


def name_rank(name: str, field: str) -> NameRank | None:
    """Return how surely a name says that its column holds this field, or None if it does not."""
    for group, names in enumerate(_NAMES[field]):
        if base_name(name) in names:
            return NameRank(False, group)
    words = _words(name)[0]
    return NameRank(True, 0) if words and words[-1] in _LAST_WORDS[field] else None


def is_everyday(name: str) -> bool:
    return base_name(name) in _EVERYDAY


def base_name(name: str) -> str:
    """Return a name without its number.

    >>> base_name("Aspect 2"), base_name("1st aspect"), base_name("aspect.1")
    ('aspect', 'aspect', 'aspect')
    """
    return fold("".join(_words(name)[0]))


def pair_up(
    names: Sequence[str], aspects: Sequence[int], polarities: Sequence[int]
) -> list[tuple[int | None, int | None]] | None:
    """Give each aspect column its polarity column: by number, by order, or one for all. None if none of that fits."""
    if len(polarities) <= 1:
        polarity = polarities[0] if polarities else None
        return [(aspect, polarity) for aspect in aspects] or [(None, at) for at in polarities]
    numbers = {at: _words(names[at])[1] for at in (*aspects, *polarities)}
    by_number = {numbers[at]: at for at in polarities}
    if aspects and len(by_number) == len(polarities) and all(numbers[at] in by_number for at in aspects):
        return [(at, by_number[numbers[at]]) for at in aspects]
    return list(zip(aspects, polarities, strict=True)) if len(aspects) == len(polarities) else None


def _words(name: str) -> tuple[list[str], str]:
    """Return a name's words, and apart from them its numbering. A remark in brackets is neither."""
    words = name_words(re.sub(r"\(\D*[^\d)].*\)", "", name))
    return [word for word in words if not _NUMBERING.fullmatch(word)], "".join(filter(_NUMBERING.fullmatch, words))
