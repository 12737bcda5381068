"""Scoring a model's logits against labelled texts."""

import logging
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from hf_absa.data.schema import Example, label_names
from hf_absa.evaluation.metric import compute_scores
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig

logger = logging.getLogger(__name__)


def warn_of_unknown_labels(examples: Sequence[Example], config: AbsaConfig) -> None:
    for field, known in (("aspect", config.aspects), ("polarity", config.polarities)):
        if known and (unknown := set(label_names(examples, field)) - {*known}):
            logger.warning("The model has no %s %s; these count as its errors", field, ", ".join(sorted(unknown)))


def score_logits(
    logits: Tensor,
    examples: Sequence[Example],
    config: AbsaConfig,
    threshold: float | None = None,
    *,
    intervals: bool = False,
) -> dict[str, Any]:
    """Return what `compute_scores` gives for a row of logits for each example, and the number of `texts`."""
    references = [example["aspects"] for example in examples]
    findings, polarities = decode(logits, config, threshold), decode(logits, config, 0)
    return {"texts": len(examples), **compute_scores(findings, references, polarities, intervals=intervals)}
