"""Labels that are one class spelt in two ways."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations

from hf_absa.data.schema import NO_ASPECT, TASK_FIELDS, LabelledRow
from hf_absa.errors import AbsaError, option

logger = logging.getLogger(__name__)

POLARITY_WORDS = ("positive", "negative", "neutral")
_OTHER_WORDS = {"position", "posture", "native", "narrative"}


@lru_cache(4096)
def polarity_word(label: str) -> str | None:
    """Return the usual polarity that a label spells, misspells or abbreviates."""
    letters = label.rstrip(".")
    # A digit or a sign marks a grade, as in `positive 2`, and is no slip.
    if not letters.isalpha() or letters in _OTHER_WORDS:
        return None
    for word in POLARITY_WORDS:
        is_start = letters in (word[:3], word[:4] if word == "neutral" else word, word[:5])
        if is_start or (
            letters[0] == word[0] and abs(len(letters) - len(word)) <= 2 >= _typing_distance(letters, word)
        ):
            return word
    return None


def near_identical(labels: Collection[str]) -> list[tuple[str, str]]:
    """Return the pairs of labels that look like one word."""
    return [(one, other) for one, other in combinations(sorted(labels), 2) if _look_alike(one, other)]


def settle_spellings(splits: Mapping[str, Sequence[LabelledRow]], source: str) -> dict[str, list[LabelledRow]]:
    """Mend the polarities whose meaning is plain. Refuse other look-alikes, which only the user can judge."""
    found = {row.polarity for rows in splits.values() for row in rows if row.polarity}
    mended = {label: word for label in found if (word := polarity_word(label)) and word != label}
    if mended:
        logger.warning("%s: read %s", source, ", ".join(f"{old!r} as {new!r}" for old, new in sorted(mended.items())))
    settled = {
        name: [row._replace(polarity=mended[row.polarity]) if row.polarity in mended else row for row in rows]
        for name, rows in splits.items()
    }
    every_row = [row for rows in settled.values() for row in rows]
    doubts, merges = [], {}
    for field in TASK_FIELDS["joint"]:
        counts = Counter(filter(None, (getattr(row, field) for row in every_row)))
        for pair in near_identical(counts):
            rare, common = sorted(pair, key=lambda label: (label == NO_ASPECT, counts[label]))
            where = next(row.where for row in every_row if getattr(row, field) == rare)
            rows_with = f"{counts[rare]} row{'s' * (counts[rare] > 1)}"
            doubts.append(f"{where}: the {field} {rare!r} ({rows_with}) looks like {common!r} ({counts[common]})")
            merges[rare] = common
    if doubts:
        raise AbsaError(
            ";\n".join(doubts) + f". Merge them with {option('rename_labels', merges)} "
            f"or keep them apart with {option('keep_labels', True)}"
        )
    return settled


def _look_alike(one: str, other: str) -> bool:
    if polarity_word(one) or polarity_word(other):
        return polarity_word(one) == polarity_word(other)
    if re.findall(r"[+-]?\d+", one) != re.findall(r"[+-]?\d+", other):
        return False
    words, other_words = (re.split(r"[\s_./#&-]+", label.strip(" .")) for label in (one, other))
    if "".join(words) == "".join(other_words) != "":
        return True
    differing = [pair for pair in zip(words, other_words, strict=False) if pair[0] != pair[1]]
    if len(words) != len(other_words) or len(differing) != 1:
        return False
    one, other = differing[0]
    return one[:1] == other[:1] and max(len(one), len(other)) >= 4 and _typing_distance(one, other) <= 1


def _typing_distance(one: str, other: str) -> int:
    """Return how many letters were mistyped; two swapped neighbours count as one."""
    swaps = (one[:index] + one[index : index + 2][::-1] + one[index + 2 :] for index in range(len(one) - 1))
    if one != other and other in swaps:
        return 1
    changes = SequenceMatcher(None, one, other).get_opcodes()
    return sum(max(end - start, to - since) for tag, start, end, since, to in changes if tag != "equal")
