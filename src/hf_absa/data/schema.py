"""The one shape of labelled data: a row for each text, with all its opinions."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from hf_absa.data.label_origin import UNKNOWN, Origin
from hf_absa.text.normalization import canonical

if TYPE_CHECKING:
    from datasets import Features

logger = logging.getLogger(__name__)

NO_ASPECT = "none"
NEUTRAL = "neutral"
TASK_FIELDS = {"joint": ("aspect", "polarity"), "aspect": ("aspect",), "polarity": ("polarity",)}
PREDICTED_PREFIX = "predicted_"


class Opinion(TypedDict):
    aspect: str | None
    polarity: str | None


class Example(TypedDict):
    text: str
    aspects: list[Opinion]


class LabelledRow(NamedTuple):
    """One (text, aspect, polarity), with None for a field that the data lacks.

    `where` names its place for a message, and `row` is its number in the table.
    """

    text: str
    aspect: str | None
    polarity: str | None
    where: str = ""
    row: int = 0
    origin: Origin = UNKNOWN


def features() -> "Features":
    """Return the columns of a loaded dataset."""
    from datasets import Features, List, Value  # slow to import, and `predict` does without

    return Features(text=Value("string"), aspects=List({"aspect": Value("string"), "polarity": Value("string")}))


def merge_rows(rows: Sequence[LabelledRow], source: str) -> list[Example]:
    """Gather each text's rows into one example.

    Where rows disagree on an aspect's polarity, the majority wins. A tie is neutral if the data
    has that label; otherwise the text is left out.
    """
    spelling: dict[str, str] = {}
    votes: dict[str, dict[str | None, Counter[str | None]]] = defaultdict(lambda: defaultdict(Counter))
    for text, aspect, polarity, *_ in rows:
        key = canonical(text)
        spelling.setdefault(key, unicodedata.normalize("NFC", text).strip())
        if aspect != NO_ASPECT:
            votes[key][aspect][polarity] += 1

    has_neutral = any(row.polarity == NEUTRAL for row in rows)
    examples = []
    for key, text in spelling.items():
        if has_neutral or not any(map(_is_tie, votes[key].values())):
            opinions = [
                Opinion(aspect=aspect, polarity=NEUTRAL if _is_tie(vote) else vote.most_common(1)[0][0])
                for aspect, vote in sorted(votes[key].items(), key=lambda item: item[0] or "")
            ]
            examples.append(Example(text=text, aspects=opinions))
    if left_out := len(spelling) - len(examples):
        logger.warning("%s: left out %d texts whose rows tie between polarities", source, left_out)
    return examples


def label_names(examples: Sequence[Example], field: str) -> list[str]:
    """Return the sorted values of `aspect` or `polarity`."""
    opinions: list[Any] = [opinion for example in examples for opinion in example["aspects"]]
    return sorted({opinion[field] for opinion in opinions} - {None})


def count_labels(examples: Iterable[Example]) -> dict[str, int]:
    """Return how often each label occurs, by the name that a model gives it."""
    opinions = (opinion for example in examples for opinion in example["aspects"])
    return dict(sorted(Counter(":".join(filter(None, (one["aspect"], one["polarity"]))) for one in opinions).items()))


def _is_tie(vote: Counter[str | None]) -> bool:
    counts = [count for _, count in vote.most_common(2)]
    return len(counts) == 2 and counts[0] == counts[1]
