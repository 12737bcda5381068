"""What is scored at each level (aspect, polarity, pair), and the arithmetic of precision, recall and F1."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

# For each text, a list of {"aspect": ..., "polarity": ...}. A finding's other keys are ignored.
Opinions = Sequence[Sequence[Mapping[str, Any]]]
# ("food",), ("positive",) or ("food", "positive").
Label = tuple[str, ...]

LEVELS = ("aspect", "polarity", "pair")


class Level(NamedTuple):
    """The items of one level. An item is a text, or for polarity one true opinion of a text.

    Attributes:
        rows: The position of each item's text.
        true: Each item's true labels.
        predicted: Each item's predicted labels.
    """

    rows: list[int]
    true: list[set[Label]]
    predicted: list[set[Label]]

    @property
    def labels(self) -> list[Label]:
        return sorted(set().union(*self.true, *self.predicted))


def levels_of(predictions: Opinions, references: Opinions, polarities: Opinions | None = None) -> dict[str, Level]:
    """Return each level that both sides have labels for. `compute_scores` explains the arguments."""
    polarities = predictions if polarities is None else polarities
    has_aspect, has_polarity = (_has(field, references, predictions, polarities) for field in ("aspect", "polarity"))

    def by_text(*fields: str) -> Level:
        return Level(list(range(len(references))), _labels(references, fields), _labels(predictions, fields))

    levels = {}
    if has_aspect:
        levels["aspect"] = by_text("aspect")
    if has_polarity:
        levels["polarity"] = _polarity_level(references, polarities)
    if has_aspect and has_polarity:
        levels["pair"] = by_text("aspect", "polarity")
    return levels


def class_measures(hits: np.ndarray, support: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Return precision, recall and F1, from how often a class is rightly given, true, and given at all."""
    return {
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, support),
        "f1": ratio(2 * hits, support + predicted),
    }


def average_measures(hits: np.ndarray, support: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Return `f1_micro` and the like. The last axis is the classes; any other, such as resamples, is kept."""
    pooled = class_measures(hits.sum(-1), support.sum(-1), predicted.sum(-1))
    averages = {}
    for measure, values in class_measures(hits, support, predicted).items():
        averages[f"{measure}_micro"] = pooled[measure]
        averages[f"{measure}_macro"] = values.sum(-1) / max(values.shape[-1], 1)
        averages[f"{measure}_weighted"] = ratio((values * support).sum(-1), support.sum(-1))
    return averages


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, with 0 for 0/0, as scikit-learn's scores do."""
    return part / np.where(whole > 0, whole, 1)


def label_name(label: Label) -> str:
    return ":".join(label)


def _polarity_level(references: Opinions, polarities: Opinions) -> Level:
    level = Level([], [], [])
    for row, (opinions, candidates) in enumerate(zip(references, polarities, strict=True)):
        by_aspect = {opinion.get("aspect"): opinion["polarity"] for opinion in candidates}
        for opinion in opinions:
            guess = by_aspect.get(opinion.get("aspect"), by_aspect.get(None))
            level.rows.append(row)
            level.true.append({(opinion["polarity"],)})
            level.predicted.append({(guess,)} if guess else set())
    return level


def _has(field: str, *sides: Opinions) -> bool:
    return all(opinion.get(field) is not None for side in sides for opinions in side for opinion in opinions)


def _labels(texts: Opinions, fields: Sequence[str]) -> list[set[Label]]:
    return [{tuple(opinion[field] for field in fields) for opinion in opinions} for opinions in texts]
