"""How many comments truly have a label: the model's count, corrected by its errors on a random sample.

The estimate is prediction-powered inference with power tuning (Angelopoulos, Duchi and Zrnic, "PPI++", 2023).
Labelled comments are counted as they are, so only the others are uncertain. The usual normal interval fails for rare
labels, so this one is binomial, with the sample size that the model's help is worth. docs/scores.md has the simulation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

_TAIL = 0.025
# Before any label, the model is trusted by half, with the weight of three comments that have the label.
_PRIOR_TRUST, _PRIOR_WEIGHT = 0.5, 3.0
# A small sample may hold none of the model's errors by luck, so allow for this many more.
_UNSEEN_ERRORS = 1.0


class Count(NamedTuple):
    """The best estimate and its 95% bounds, which are None with no sample."""

    count: float  # type: ignore[assignment]  # it hides tuple.count
    low: float | None
    high: float | None


class Observations(NamedTuple):
    """`estimate_count`'s arguments for one label."""

    predicted_all: ArrayLike
    predicted_labelled: ArrayLike
    true_labelled: ArrayLike
    known: ArrayLike | None = None


def estimate_count(
    predicted_all: ArrayLike, predicted_labelled: ArrayLike, true_labelled: ArrayLike, known: ArrayLike | None = None
) -> Count:
    """Estimate how many comments have one label, such as price:negative.

    Args:
        predicted_all: For each comment, the model's probability of the label, or its answer as 0 or 1.
        predicted_labelled: The same for a random sample of comments, from a model that had not learned them.
        true_labelled: The sample's labels, as 0 or 1.
        known: For each comment, its label as 0 or 1 if it is in the sample, and otherwise None. With this, some or all
            of the sample may be other comments of the same kind. Without it, the sample is among the comments, with
            the same predictions in both arguments. Leave out labels that were searched for, unless there is no sample:
            the sample already stands for such comments, which would be counted twice.

    Example:
        >>> estimate_count([1] * 100 + [0] * 900, [1] * 10 + [0] * 90, [1] * 8 + [0] * 92)
        Count(count=80.0, low=55.0, high=113.0)
    """
    observations = Observations(predicted_all, predicted_labelled, true_labelled, known)
    proven, unlabelled, predicted_total = _unlabelled_part(observations)
    predicted, true = np.asarray(predicted_labelled, float), np.asarray(true_labelled, float)
    if not unlabelled:
        return Count(proven, proven, proven)
    if not len(true):
        return Count(proven + predicted_total, None, None)

    trust, errors = _regression(predicted, true)
    share = float(np.clip(true.mean() + trust * (predicted_total / unlabelled - predicted.mean()), 0, 1))
    unexplained = (errors @ errors + _UNSEEN_ERRORS) / (len(true) * true.var() + _UNSEEN_ERRORS)
    # Chance acts on the sample and on the unlabelled comments alike: this is the finite population correction.
    size = 1 / (1 / len(true) + 1 / unlabelled) / min(unexplained, 1)
    low, high = _lower_bound(share, size), 1 - _lower_bound(1 - share, size)
    count = proven + unlabelled * share
    return Count(count, proven + math.floor(unlabelled * low), proven + math.ceil(unlabelled * high))


def counts_differ(first: Observations, second: Observations) -> bool:
    """Whether two labels' counts in the same comments can be told apart at 95%. With no sample, they cannot.

    The two intervals are combined by Newcombe's method for paired shares, so they may overlap a little and yet differ.
    """
    smaller, larger = sorted((estimate_count(*first), estimate_count(*second)), key=lambda one: one.count)
    if larger.low is None or smaller.high is None:
        return False
    one, other = (_regression(np.asarray(side[1], float), np.asarray(side[2], float))[1] for side in (first, second))
    lengths = np.linalg.norm(one) * np.linalg.norm(other)
    correlation = float(one @ other / (lengths + _UNSEEN_ERRORS))
    down, up = larger.count - larger.low, smaller.high - smaller.count
    return larger.count - smaller.count > math.sqrt(down**2 + up**2 - 2 * correlation * down * up)


def _unlabelled_part(observations: Observations) -> tuple[float, int, float]:
    """Return the count that labels prove, the number of comments with no label, and the model's count among those."""
    everything = np.asarray(observations.predicted_all, float)
    if observations.known is not None:
        known = np.asarray(observations.known, float)
        is_open = np.isnan(known)
        return float(known[~is_open].sum()), int(is_open.sum()), float(everything[is_open].sum())
    predicted, true = np.asarray(observations.predicted_labelled, float), np.asarray(observations.true_labelled, float)
    if len(true) > len(everything):
        raise ValueError("The sample is larger than the data. If it comes from other comments, pass `known`.")
    return float(true.sum()), len(everything) - len(true), float(everything.sum() - predicted.sum())


def _regression(predicted: np.ndarray, true: np.ndarray) -> tuple[float, np.ndarray]:
    """Return how far to trust the model, from 0 to 1 (PPI++'s lambda), and the errors that are left."""
    if not len(true):
        return _PRIOR_TRUST, true
    predicted, true = predicted - predicted.mean(), true - true.mean()
    slope = (predicted @ true + _PRIOR_WEIGHT * _PRIOR_TRUST) / (predicted @ predicted + _PRIOR_WEIGHT)
    trust = float(np.clip(slope, 0, 1))
    return trust, true - trust * predicted


def _lower_bound(share: float, size: float) -> float:
    """Return the mid-p lower bound of a binomial share, which holds for counts near zero as well."""
    hits, misses = share * size, (1 - share) * size

    def excess(candidate: float) -> float:
        as_many = special.betainc(hits, misses + 1, candidate)
        more = special.betainc(hits + 1, misses, candidate) if misses else 0.0
        return float((as_many + more) / 2 - _TAIL)

    return min(share, optimize.brentq(excess, 0, 1)) if hits else 0.0
