"""Aspect, polarity and pair scores, as an `evaluate.Metric` that works offline."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import datasets
import evaluate
import numpy as np

from hf_absa.data.schema import features

Opinions = Sequence[Sequence[Mapping[str, Any]]]
_Label = tuple[str, ...]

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


def compute_scores(predictions: Opinions, references: Opinions, polarities: Opinions | None = None) -> dict[str, Any]:
    """Return the scores of each level (aspect, polarity, pair) that both sides have labels for.

    Args:
        predictions: For each text, a list of `{"aspect": ..., "polarity": ...}`.
        references: The true opinions, in the same form.
        polarities: The model's polarity for every aspect, reported or not, in the same form.
            Polarity is scored on the true aspects; without this, a missed aspect is a missed polarity.
    """
    levels = label_sets(predictions, references, polarities)
    return {key: value for name, (_, *sides) in levels.items() for key, value in _level(name, *sides).items()}


def label_sets(
    predictions: Opinions, references: Opinions, polarities: Opinions | None
) -> dict[str, tuple[Any, Any, Any]]:
    """For each level, return the text that each scored item is of, its true labels, and its predicted ones."""
    polarities = predictions if polarities is None else polarities
    has_aspect, has_polarity = (
        _has(field, references, [*predictions, *polarities]) for field in ("aspect", "polarity")
    )
    texts = list(range(len(references)))
    levels: dict[str, tuple[Any, Any, Any]] = {}
    if has_aspect:
        levels["aspect"] = texts, _labels(references, "aspect"), _labels(predictions, "aspect")
    if has_polarity:
        levels["polarity"] = [], [], []
        rows, truth, guesses = levels["polarity"]
        for row, opinions, candidates in zip(texts, references, polarities, strict=True):
            by_aspect = {opinion.get("aspect"): opinion["polarity"] for opinion in candidates}
            for opinion in opinions:
                guess = by_aspect.get(opinion.get("aspect"), by_aspect.get(None))
                rows.append(row)
                truth.append({(opinion["polarity"],)})
                guesses.append({(guess,)} if guess else set())
    if has_aspect and has_polarity:
        levels["pair"] = texts, _labels(references, "aspect", "polarity"), _labels(predictions, "aspect", "polarity")
    return levels


def _labels_only(texts: Opinions) -> Opinions:
    """Drop what else a finding holds, such as its score: `evaluate` accepts only the declared keys."""
    return [[{field: one.get(field) for field in ("aspect", "polarity")} for one in opinions] for opinions in texts]


def _has(field: str, *sides: Opinions) -> bool:
    return all(opinion.get(field) is not None for side in sides for opinions in side for opinion in opinions)


def _labels(texts: Opinions, *fields: str) -> list[set[_Label]]:
    return [{tuple(opinion[field] for field in fields) for opinion in opinions} for opinions in texts]


def _level(name: str, truth: Sequence[set[_Label]], guesses: Sequence[set[_Label]]) -> dict[str, Any]:
    labels = sorted(set().union(*truth, *guesses))
    position = {label: index for index, label in enumerate([*labels, None])}
    confusion = np.zeros((len(position), len(position)), dtype=int)
    for true, guessed in zip(truth, guesses, strict=True):
        for row, column in _match(true, guessed):
            confusion[position[row], position[column]] += 1

    hits, support, predicted = confusion.diagonal()[:-1], confusion.sum(1)[:-1], confusion.sum(0)[:-1]
    fractions = {"precision": (hits, predicted), "recall": (hits, support), "f1": (2 * hits, support + predicted)}
    names = [":".join(label) for label in labels]
    per_class: dict[str, dict[str, float]] = {
        label: {"support": int(count)} for label, count in zip(names, support, strict=True)
    }
    scores: dict[str, Any] = {}
    for measure, (above, below) in fractions.items():
        values = above / np.maximum(below, 1)
        scores[f"{measure}_micro"] = float(above.sum() / max(below.sum(), 1))
        scores[f"{measure}_macro"] = float(values.sum() / max(len(labels), 1))
        scores[f"{measure}_weighted"] = float(values @ support / max(support.sum(), 1))
        for label, value in zip(names, values.tolist(), strict=True):
            per_class[label][measure] = value
    scores["accuracy"] = sum(true == guessed for true, guessed in zip(truth, guesses, strict=True)) / max(len(truth), 1)
    scores["per_class"] = per_class
    scores["confusion"] = {"labels": [*names, NOTHING], "matrix": confusion.tolist()}
    return {f"{name}_{key}": value for key, value in scores.items()}


def _match(true: set[_Label], guessed: set[_Label]) -> Iterator[tuple[_Label | None, _Label | None]]:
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
