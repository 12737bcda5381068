"""Scores of pooled out-of-fold answers, with bootstrap intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hf_absa.data.schema import Example
from hf_absa.evaluation.measures import levels_of
from hf_absa.evaluation.metric import compute_scores
from hf_absa.text.normalization import group_id

_RESAMPLES = 2000
_CALIBRATION_BINS = 10


def summarise(answers: dict[str, Any], truth: Sequence[Example], ignored_polarity: str | None) -> dict[str, Any]:
    """Return the metric's scores, those on texts of mixed polarity, and the calibration error."""
    references = [example["aspects"] for example in truth]
    findings, polarities = answers["findings"], answers["polarities"]
    scores = compute_scores(findings, references, polarities)
    if ignored_polarity:
        judged = compute_scores(findings, _without(references, ignored_polarity), polarities)
        scores |= {name: value for name, value in judged.items() if name.startswith("polarity")}
    mixed = [row for row, opinions in enumerate(references) if len({one["polarity"] for one in opinions}) > 1]
    if mixed and "pair_f1_micro" in scores:
        found = compute_scores(*([side[row] for row in mixed] for side in (findings, references, polarities)))
        scores["mixed"] = {"texts": len(mixed)} | {name: found[name] for name in ("pair_f1_micro", "polarity_accuracy")}
    return scores | {"calibration_error": _calibration_error(findings, references)}


def resampled(
    answers: dict[str, Any], truth: Sequence[Example], ignored_polarity: str | None, measures: Sequence[str]
) -> dict[str, np.ndarray]:
    """Return each measure on resamples of the texts' groups. All runs get the same ones, which pairs them."""
    groups = np.unique([group_id(example["text"]) for example in truth], return_inverse=True)[1]
    size = groups.max() + 1
    weights = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES).astype(np.float32)
    references = [example["aspects"] for example in truth]
    levels = levels_of(answers["findings"], references, answers["polarities"])
    if ignored_polarity:
        judged = levels_of(answers["findings"], _without(references, ignored_polarity), answers["polarities"])
        levels["polarity"] = judged["polarity"]
    found = {}
    for measure in measures:
        level, kind = measure.split("_", 1)
        rows, true, guessed = levels[level]
        labels = sorted(set().union(*true, *guessed))

        pairs = list(zip(true, guessed, strict=True))
        if kind == "accuracy":
            right, everything = _totals([[one == other, 1] for one, other in pairs], groups[rows], weights).T
            found[measure] = right / everything
            continue
        counts = [[name in side for side in (one & other, one, other) for name in labels] for one, other in pairs]
        hits, support, predicted = np.split(_totals(counts, groups[rows], weights), 3, axis=1)
        f1 = 2 * hits / np.maximum(support + predicted, 1)
        found[measure] = {
            "f1_micro": 2 * hits.sum(1) / np.maximum((support + predicted).sum(1), 1),
            "f1_macro": f1.mean(1),
            "f1_weighted": (f1 * support).sum(1) / np.maximum(support.sum(1), 1),
        }[kind]
    return found


def interval(values: np.ndarray) -> list[float]:
    """Return the middle 95%."""
    return [float(end) for end in np.percentile(values, [2.5, 97.5])]


def _totals(counts: list[Any], groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    by_group = np.zeros((weights.shape[1], len(counts[0])), np.float32)
    np.add.at(by_group, groups, np.array(counts, np.float32))
    return weights @ by_group


def _without(references: Sequence[Any], polarity: str) -> list[Any]:
    return [[one for one in opinions if one["polarity"] != polarity] for opinions in references]


def _calibration_error(findings: Sequence[Any], references: Sequence[Any]) -> float:
    """Return the mean gap between the findings' scores and how often they are right, over bins of like score."""
    judged = [
        (one["score"], any(all(one[key] in (None, true[key]) for key in true) for true in opinions))
        for found, opinions in zip(findings, references, strict=True)
        for one in found
    ]
    if not judged:
        return 0.0
    scores, right = np.array(judged, float).T
    bins = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))
