"""Scoring a model's answers against labelled texts."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

from torch import Tensor

from hf_absa.data.schema import Example, label_names
from hf_absa.evaluation.metric import compute_scores
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.storage.held_out import HeldOut
from hf_absa.storage.record import Metrics
from hf_absa.text.normalization import group_id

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
) -> Metrics:
    """Return what `compute_scores` gives for a row of logits for each example, and the number of `texts`."""
    references = [example["aspects"] for example in examples]
    findings, polarities = decode(logits, config, threshold), decode(logits, config, 0)
    return {"texts": len(examples), **compute_scores(findings, references, polarities, intervals=intervals)}


def score_answers(answers: Sequence[HeldOut], intervals: bool = True) -> Metrics:
    """Return what `score_logits` would, for answers that may come from several models."""
    findings, polarities = [one.findings for one in answers], [one.polarities for one in answers]
    scores = compute_scores(findings, [one.opinions for one in answers], polarities, intervals=intervals)
    return {"texts": len(answers), **scores}


def score_cross_validated(held_out: Sequence[HeldOut], examples: Sequence[Example]) -> Metrics | None:
    """Score the answers that cross-validation gave these texts, or return None if it did not answer them all."""
    by_group = defaultdict(list)
    for answer in held_out:
        if answer.split == "cross_validation":
            by_group[answer.group].append(answer)
    groups = [group_id(example["text"]) for example in examples]
    if not by_group.keys() >= set(groups):
        return None
    # Near-identical texts share a group, and take its answers in turn.
    turns = {group: cycle(answers) for group, answers in by_group.items()}
    answers = [next(turns[group]) for group in groups]
    return score_answers(
        [one._replace(opinions=example["aspects"]) for one, example in zip(answers, examples, strict=True)]
    )
