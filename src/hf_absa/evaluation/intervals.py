"""95% intervals for scores, by the Bayesian bootstrap over texts.

A plain bootstrap of eleven right answers gives 1.0 to 1.0. So the lower end allows for one more text that is answered
wrongly, and the upper end for one more that is answered rightly. For a share, that is Clopper and Pearson's interval.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hf_absa.evaluation.measures import Level, average_measures, class_measures, label_name, ratio

_RESAMPLES = 2000
_RESAMPLES_AT_ONCE = 100
_TAILS = (2.5, 97.5)


class Totals(NamedTuple):
    """A row for each resample. The first three have a column for each class, and the last two count items."""

    hits: np.ndarray
    support: np.ndarray
    predicted: np.ndarray
    right: np.ndarray
    items: np.ndarray

    def measures(self) -> dict[str, np.ndarray]:
        return average_measures(self.hits, self.support, self.predicted) | {"accuracy": ratio(self.right, self.items)}

    def with_one_more(self, weights: np.ndarray, is_right: bool) -> "Totals":
        """Add an item, which has these weights in the classes."""
        weight = weights.sum(-1)
        return Totals(
            self.hits + weights * is_right,
            self.support + weights,
            self.predicted + weights,
            self.right + weight * is_right,
            self.items + weight,
        )


class Intervals(NamedTuple):
    """`[low, high]` for each of a level's scores, and for each class's precision, recall and F1."""

    overall: dict[str, list[float]]
    per_class: dict[str, dict[str, list[float]]]


def level_intervals(level: Level, groups: Sequence[Hashable] | None = None) -> Intervals:
    """Return a level's intervals. Texts that share one of `groups` are drawn together. Row order does not matter."""
    random = np.random.default_rng(0)
    # Groups with the same outcome need only one weight between them, so a million texts cost little.
    alike = sorted(Counter(_outcomes(level, groups).values()).items())
    names = [label_name(label) for label in level.labels]
    totals = _resample([outcome for outcome, _ in alike], [count for _, count in alike], len(names), random)

    spread = random.standard_gamma(1 / max(len(names), 1), totals.hits.shape)
    each = random.standard_exponential(totals.hits.shape)
    found = Intervals(defaultdict(list), {name: defaultdict(list) for name in names})
    for tail, is_right in zip(_TAILS, (False, True), strict=True):
        for measure, values in totals.with_one_more(spread, is_right).measures().items():
            found.overall[measure].append(float(np.percentile(values, tail)))
        for measure, values in class_measures(*totals.with_one_more(each, is_right)[:3]).items():
            for name, end in zip(names, np.percentile(values, tail, axis=0).tolist(), strict=True):
                found.per_class[name][measure].append(end)
    return Intervals(dict(found.overall), {name: dict(ends) for name, ends in found.per_class.items()})


def difference_intervals(level: Level, other: Level, groups: Sequence[Hashable]) -> dict[str, list[float]]:
    """Return intervals for one model's scores minus another's. Both get the same resamples of the same texts."""

    def resampled(one: Level) -> dict[str, np.ndarray]:
        outcomes = list(_outcomes(one, groups).values())
        return _resample(outcomes, [1] * len(outcomes), len(one.labels), np.random.default_rng(0)).measures()

    ours, theirs = resampled(level), resampled(other)
    return {measure: middle(ours[measure] - theirs[measure]) for measure in ours}


def bootstrap_totals(
    rows: np.ndarray | sparse.csr_matrix, repeats: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    """Sum the rows with random weights, once for each resample. Each row stands for so many `repeats` of itself."""
    blocks = range(_RESAMPLES // _RESAMPLES_AT_ONCE)
    return np.vstack([random.standard_gamma(repeats, (_RESAMPLES_AT_ONCE, len(repeats))) @ rows for _ in blocks])


def middle(values: np.ndarray) -> list[float]:
    """Return the ends of the middle 95%."""
    return [float(end) for end in np.percentile(values, _TAILS)]


def _outcomes(level: Level, groups: Sequence[Hashable] | None) -> dict[Hashable, tuple[int, ...]]:
    """For each group of texts, list the columns of `Totals`, laid side by side, that it adds one to."""
    position = {label: index for index, label in enumerate(level.labels)}
    classes = len(position)
    columns: dict[Hashable, list[int]] = defaultdict(list)
    for row, true, predicted in zip(*level, strict=True):
        added = columns[row if groups is None else groups[row]]
        for part, labels in enumerate((true & predicted, true, predicted)):
            added += [part * classes + position[label] for label in labels]
        added += [3 * classes] * (true == predicted) + [3 * classes + 1]
    return {group: tuple(sorted(added)) for group, added in columns.items()}


def _resample(outcomes: list[tuple[int, ...]], repeats: list[int], classes: int, random: np.random.Generator) -> Totals:
    rows = [row for row, outcome in enumerate(outcomes) for _ in outcome]
    columns = [column for outcome in outcomes for column in outcome]
    counts = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (len(outcomes), 3 * classes + 2))
    totals = bootstrap_totals(counts, repeats, random)
    hits, support, predicted = (totals[:, part * classes : (part + 1) * classes] for part in range(3))
    return Totals(hits, support, predicted, totals[:, -2], totals[:, -1])
