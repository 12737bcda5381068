"""From logits to findings."""

from typing import Any, NotRequired, TypedDict

import numpy as np

from hf_absa.models.arrays import Array, to_numpy
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT, label_probabilities


class Span(TypedDict):
    """`text` is the original text's `[start:end]`."""

    start: int
    end: int
    text: str


class Finding(TypedDict):
    """`score` is the label's probability, as the stock pipeline reports it."""

    aspect: str | None
    polarity: str | None
    score: float
    evidence: NotRequired[list[Span]]


class Findings(list[Finding]):
    """One text's findings, the most probable first.

    Attributes:
        unread: The list is empty because the text is blank or the model knows too little of it, and not because
            no aspect fits.
    """

    unread = False


class Answers(list[Findings]):
    """The findings of many texts."""

    with_evidence = False

    def __arrow_array__(self, type: Any = None) -> Any:
        """Tell Arrow the column's type, which `datasets.map` could not guess from a first batch with no findings."""
        import pyarrow as pa  # an export's predictor.py holds this class, and runs without pyarrow

        fields = {"aspect": pa.string(), "polarity": pa.string(), "score": pa.float64()}
        if self.with_evidence:
            fields["evidence"] = pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64(), "text": pa.string()}))
        return pa.array(list(self), type or pa.list_(pa.struct(fields)))


def decode(logits: Array, config: AbsaConfig, threshold: float | None = None) -> list[Findings]:
    """Return each text's findings by the model's own rules.

    `threshold` replaces the config's. At 0, every aspect is listed with its likeliest polarity.
    """
    probabilities = probability_grid(logits, config)
    presence = probabilities.sum(-1)
    is_reported = presence.argmax(-1)[:, None] == np.arange(presence.shape[1])
    if not config.single_label:
        if not config.always_aspect:
            is_reported &= presence >= (np.inf if config.lone_threshold is None else config.lone_threshold)
        is_reported |= presence >= (config.threshold if threshold is None else threshold)
    return list_findings(logits, config, with_likeliest_polarity(is_reported, probabilities))


def decode_above(logits: Array, config: AbsaConfig, threshold: float) -> list[Findings]:
    """Return only the aspects whose probability reaches `threshold`, or in the polarity task, the polarity."""
    probabilities = probability_grid(logits, config)
    presence = probabilities.sum(-1) if config.aspects else probabilities.max(-1)
    return list_findings(logits, config, with_likeliest_polarity(presence >= threshold, probabilities))


def probability_grid(logits: Array, config: AbsaConfig) -> np.ndarray:
    """Return the labels' probabilities as (texts, aspects, polarities)."""
    return label_probabilities(to_numpy(logits), config).reshape(-1, *config.grid)


def with_likeliest_polarity(is_reported: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Given which aspects each text has, return which labels it has."""
    return is_reported[..., None] & (probabilities.argmax(-1)[..., None] == np.arange(probabilities.shape[-1]))


def list_findings(logits: Array, config: AbsaConfig, is_listed: np.ndarray | bool = True) -> list[Findings]:
    """Return a finding for each label that `is_listed`, by default all. An unread text gets none."""
    is_read = to_numpy(logits).max(-1) > UNREADABLE_LOGIT
    probabilities = probability_grid(logits, config)
    cells = np.flatnonzero(np.broadcast_to(is_listed & is_read[:, None, None], probabilities.shape))
    cells = cells[np.argsort(-probabilities.take(cells), kind="stable")]
    labels, findings = config.label_space, [Findings() for _ in range(len(logits))]
    for cell, score in zip(cells.tolist(), probabilities.take(cells).tolist(), strict=True):
        aspect, polarity = labels[cell % len(labels)]
        findings[cell // len(labels)].append({"aspect": aspect, "polarity": polarity, "score": score})
    for row in np.flatnonzero(~is_read):
        findings[row].unread = True
    return findings
