"""From texts' token ids to their logits. Saved models and exports differ only in how they read a segment."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array, library_of, like, to_numpy
from .configuration_absa import AbsaConfig
from .scores import UNREADABLE_LOGIT, Scores, concatenate, label_probabilities, to_logits
from .segments import Segments, cut, is_among, length_batches, pool

# A segment's share of the evidence is its probability for the label, against the best segment's, to this power.
_EVIDENCE_POWER = 3


class Reading(NamedTuple):
    """What a model makes of a batch of segments, or of texts.

    Attributes:
        scores: The logits of each aspect and its polarity.
        coverage: (rows, 2): how many of a row's n-grams the model has learned, and how many it needs in order to
            answer. None for a model that does not depend on n-grams.
        support: How much each token speaks for each label, (rows, tokens, labels). None if the model cannot tell.
    """

    scores: Scores
    coverage: Array = None
    support: Array = None

    def converted(self, convert: Callable[[Array], Array]) -> "Reading":
        extras = (None if array is None else convert(array) for array in (self.coverage, self.support))
        return Reading(Scores(*map(convert, self.scores)), *extras)


SegmentReader = Callable[[Array, Array], Reading]


def read_texts(
    input_ids: Array, mask: Array, config: AbsaConfig, reader: SegmentReader, budget: int, with_support: bool = False
) -> Reading:
    """Cut texts of any length into segments, have `reader` read `budget` tokens at a time, and pool the results."""
    segments = cut(input_ids, mask, config)
    if len(segments.lengths) * segments.lengths.max() <= budget:
        batches = [list(range(len(segments.lengths)))]
    else:
        batches = list(length_batches(segments.lengths.tolist(), budget))
    parts, coverage = [], np.zeros((len(input_ids), 2))
    supports: dict[int, np.ndarray] = {}
    for rows in batches:
        reading = reader(*segments.select(rows))
        parts.append(reading.scores)
        if reading.coverage is not None:
            np.add.at(coverage, segments.owner[rows], to_numpy(reading.coverage))
        if with_support:
            supports.update(zip(rows, to_numpy(reading.support), strict=True))
    scores = parts[0]
    if batches[0] != list(range(len(segments.lengths))):
        scores = concatenate(parts).select(like(np.concatenate(batches).argsort(), scores.aspect))
    support = _pool_support(supports, scores, segments, config) if with_support else None
    return Reading(pool(scores, segments, config), coverage, support)


def _pool_support(
    supports: dict[int, np.ndarray], scores: Scores, segments: Segments, config: AbsaConfig
) -> np.ndarray:
    """Put each segment's support at its place among its text's tokens, the special ones not counted."""
    probabilities = to_numpy(label_probabilities(to_logits(scores, config), config))
    best = np.full((segments.owner[-1] + 1, probabilities.shape[1]), 1e-30)
    np.maximum.at(best, segments.owner, probabilities)
    shares = (probabilities / best[segments.owner]) ** _EVIDENCE_POWER
    ends = segments.starts + segments.lengths - 2
    support = np.zeros((len(best), ends.max(), best.shape[1]), np.float32)
    for row, (text, start, end) in enumerate(zip(segments.owner, segments.starts, ends, strict=True)):
        support[text, start:end] += shares[row] * supports[row][1 : 1 + end - start]
    return support


def count_tokens(input_ids: Array, mask: Array, config: AbsaConfig) -> tuple[np.ndarray, np.ndarray]:
    """Return how many of each text's tokens the vocabulary has, punctuation aside, and how many it lacks."""
    input_ids, mask = to_numpy(input_ids), to_numpy(mask)
    unknown = mask & is_among(input_ids, config.unknown_ids)
    known = mask & ~unknown & ~is_among(input_ids, config.silent_ids)
    return known.sum(1), unknown.sum(1)


def is_covered(learned: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Whether enough n-grams are learned. A short text may lack a few by chance, so it is let off a standard error."""
    return learned >= needed - np.minimum(np.sqrt(needed), needed / 2)


def answer_logits(reading: Reading, input_ids: Array, mask: Array, config: AbsaConfig) -> Array:
    """Return a logit for each label. A text that the model knows too little of gets UNREADABLE_LOGIT for all."""
    known, unknown = count_tokens(input_ids, mask, config)
    is_read = (known >= unknown.clip(min=1)) & is_covered(*reading.coverage.T)
    logits = to_logits(reading.scores, config)
    return library_of(logits).where(like(is_read[:, None], logits), logits, UNREADABLE_LOGIT)
