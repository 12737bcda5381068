"""Scores of the answers of all folds together, with their intervals."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from hf_absa.data.schema import Example
from hf_absa.evaluation.intervals import bootstrap_totals, difference_intervals, level_intervals, middle
from hf_absa.evaluation.measures import Level, Opinions, levels_of
from hf_absa.evaluation.metric import compute_scores, level_scores
from hf_absa.inference.decoding import Finding
from hf_absa.text.normalization import group_id

_CALIBRATION_BINS = 10
_MIXED_MEASURES = ("pair_f1_micro", "polarity_accuracy")


class Answers(TypedDict):
    """For each text: what the model reports, and its polarity for every aspect, reported or not."""

    findings: Sequence[Sequence[Finding]]
    polarities: Sequence[Sequence[Finding]]


class PooledAnswers:
    """One model's answers to the test texts of every fold. Near-identical texts are resampled together."""

    def __init__(self, folds: Sequence[Answers], truth: Sequence[Example], ignored_polarity: str | None) -> None:
        self._findings = [found for fold in folds for found in fold["findings"]]
        self._polarities = [found for fold in folds for found in fold["polarities"]]
        self._references = [example["aspects"] for example in truth]
        self._groups = [group_id(example["text"]) for example in truth]
        self._levels: dict[str, Level] = levels_of(self._findings, self._references, self._polarities)
        if ignored_polarity and "polarity" in self._levels:
            judged = [[one for one in some if one["polarity"] != ignored_polarity] for some in self._references]
            self._levels["polarity"] = levels_of(self._findings, judged, self._polarities)["polarity"]

    def summary(self) -> dict[str, Any]:
        """Return the `scores` and their `intervals`: the metric's, the calibration error, and those on mixed texts."""
        scores: dict[str, Any] = {}
        intervals: dict[str, list[float]] = {}
        for name, level in self._levels.items():
            scores |= _prefixed(name, level_scores(level))
            intervals |= _prefixed(name, level_intervals(level, self._groups).overall)
        scores["calibration_error"], intervals["calibration_error"] = _calibration(self._findings, self._references)
        mixed = [row for row, some in enumerate(self._references) if len({one["polarity"] for one in some}) > 1]
        if mixed and "pair" in self._levels:
            sides: list[Opinions] = [self._findings, self._references, self._polarities]
            found = compute_scores(*([side[row] for row in mixed] for side in sides), intervals=True)
            scores["mixed"] = {"texts": len(mixed)} | {name: found[name] for name in _MIXED_MEASURES}
            intervals |= _prefixed("mixed", {name: found["intervals"][name] for name in _MIXED_MEASURES})
        return {"scores": scores, "intervals": intervals}

    def against(self, other: "PooledAnswers") -> dict[str, list[float]]:
        """Return an interval for each of our scores minus the other model's."""
        intervals: dict[str, list[float]] = {}
        for name, level in self._levels.items():
            intervals |= _prefixed(name, difference_intervals(level, other._levels[name], self._groups))
        return intervals


def _prefixed(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{key}": value for key, value in values.items()}


def _calibration(findings: Opinions, references: Opinions) -> tuple[float, list[float]]:
    """Return the mean gap between the findings' scores and how often they are right, over bins of like score."""
    # For each text: its gap in each bin, and then its number of findings.
    gaps = np.zeros((len(findings), _CALIBRATION_BINS + 1))
    for row, (found, opinions) in enumerate(zip(findings, references, strict=True)):
        for one in found:
            is_right = any(all(one[key] in (None, true[key]) for key in true) for true in opinions)
            gaps[row, min(int(one["score"] * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)] += one["score"] - is_right
            gaps[row, -1] += 1
    totals = np.vstack([gaps.sum(0), bootstrap_totals(gaps, [1] * len(gaps), np.random.default_rng(0))])
    error, *resampled = np.abs(totals[:, :-1]).sum(1) / np.maximum(totals[:, -1], 1)
    # Resampling adds noise, which can only look like more error, so the interval is moved back onto the estimate.
    return float(error), middle(np.clip(resampled - np.median(resampled) + error, 0, 1))
