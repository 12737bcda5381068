"""Aspect, polarity and pair scores, as an `evaluate.Metric` that works offline."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import datasets
import evaluate
import numpy as np

from hf_absa.data.schema import features
from hf_absa.evaluation.intervals import level_intervals
from hf_absa.evaluation.measures import Label, Level, Opinions, average_measures, class_measures, label_name, levels_of

NOTHING = "(nothing)"


class AbsaMetric(evaluate.Metric):
    """Scores each text's predicted opinions against the true ones. See `compute_scores`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"keep_in_memory": kwargs.get("num_process", 1) == 1, **kwargs})

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Precision, recall and F1 of aspects, polarities and their pairs.",
            citation="",
            inputs_description=compute_scores.__doc__,
            features=datasets.Features(predictions=features()["aspects"], references=features()["aspects"]),
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one text's opinions."""
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add many texts' opinions."""
        super().add_batch(predictions=_labels_only(predictions), references=_labels_only(references), **kwargs)

    def _compute(
        self, predictions: Opinions, references: Opinions, polarities: Opinions | None = None
    ) -> dict[str, Any]:
        return compute_scores(predictions, references, polarities)


def compute_scores(
    predictions: Opinions, references: Opinions, polarities: Opinions | None = None, *, intervals: bool = False
) -> dict[str, Any]:
    """Return the scores of each level (aspect, polarity, pair) that both sides have labels for.

    Args:
        predictions: For each text, a list of `{"aspect": ..., "polarity": ...}`.
        references: The true opinions, in the same form.
        polarities: The model's polarity for every aspect, reported or not, in the same form.
            Polarity is scored on the true aspects; without this, a missed aspect is a missed polarity.
        intervals: Add 95% intervals as `[low, high]`, under `intervals[key]` for each score and under
            `class_intervals[level][label][measure]` for each class.
    """
    levels = levels_of(predictions, references, polarities)
    scores = {f"{name}_{key}": value for name, level in levels.items() for key, value in level_scores(level).items()}
    if intervals:
        found = {name: level_intervals(level) for name, level in levels.items()}
        scores["intervals"] = {f"{name}_{key}": ends for name in found for key, ends in found[name].overall.items()}
        scores["class_intervals"] = {name: one.per_class for name, one in found.items()}
    return scores


def level_scores(level: Level) -> dict[str, Any]:
    """Return one level's averages, `accuracy`, `per_class` scores and `confusion` matrix."""
    labels = level.labels
    position = {label: index for index, label in enumerate([*labels, None])}
    confusion = np.zeros((len(position), len(position)), dtype=int)
    items = list(zip(level.true, level.predicted, strict=True))
    for true, guessed in items:
        for row, column in _match(true, guessed):
            confusion[position[row], position[column]] += 1

    hits, support, predicted = confusion.diagonal()[:-1], confusion.sum(1)[:-1], confusion.sum(0)[:-1]
    names = [label_name(label) for label in labels]
    columns = {"support": support, **class_measures(hits, support, predicted)}
    return {
        **{measure: float(value) for measure, value in average_measures(hits, support, predicted).items()},
        "accuracy": sum(true == guessed for true, guessed in items) / max(len(items), 1),
        "per_class": {name: {key: one[at].item() for key, one in columns.items()} for at, name in enumerate(names)},
        "confusion": {"labels": [*names, NOTHING], "matrix": confusion.tolist()},
    }


def _labels_only(texts: Opinions) -> Opinions:
    """Drop what else a finding holds, such as its score: `evaluate` accepts only the declared keys."""
    return [[{field: one.get(field) for field in ("aspect", "polarity")} for one in opinions] for opinions in texts]


def _match(true: set[Label], guessed: set[Label]) -> Iterator[tuple[Label | None, Label | None]]:
    """Pair off one text's labels: equal ones, then those of one aspect, then the rest in order."""
    yield from ((label, label) for label in true & guessed)
    missed, spurious = [], sorted(guessed - true)
    for label in sorted(true - guessed):
        if twin := next((guess for guess in spurious if guess[0] == label[0]), None):
            spurious.remove(twin)
            yield label, twin
        else:
            missed.append(label)
    yield from zip_longest(missed, spurious)
