"""Learning from a stronger model."""

import logging
from dataclasses import replace

import torch

from hf_absa.errors import AbsaError
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT, label_probabilities
from hf_absa.training.answers import as_example
from hf_absa.training.job import AnySettings, Job, SoftTargets

logger = logging.getLogger(__name__)

# The teacher's share in the target of a text that has labels of its own.
_TEACHER_SHARE = 0.5


def with_teachers_labels(job: Job[AnySettings], teacher: AbsaConfig) -> Job[AnySettings]:
    """Return the job with all the teacher's labels, among which its own must be."""
    job = replace(job, aspects={**dict.fromkeys(teacher.aspects, ""), **job.aspects}, polarities=teacher.polarities)
    for name in ("task", "aspects", "polarities", "single_aspect"):
        theirs, ours = getattr(teacher, name), dict(job.labels)[name]
        if (list(theirs) if isinstance(theirs, tuple) else theirs) != ours:
            raise AbsaError(f"The teacher's {name} must be the student's: it has {theirs}, the student {ours}")
    return job


def with_soft_targets(job: Job[AnySettings], teacher: Analyzer) -> Job[AnySettings]:
    """Return the job with its unlabelled texts labelled by the teacher, and the teacher's probabilities for all."""
    logger.info("Asking the teacher about %d texts", len(job.texts))
    teacher.config.polarity_shifts = ()  # the student adds its own
    logits, labelled = teacher.shared().logits(job.texts), len(job.train)
    is_read = (logits > UNREADABLE_LOGIT).any(1)
    is_labelled = torch.arange(len(logits)) < labelled
    shares = is_read * torch.where(is_labelled, _TEACHER_SHARE, 1.0)
    answers = zip(job.unlabelled, decode(logits[labelled:], teacher.config), is_read[labelled:], strict=True)
    added = [as_example(text, findings) for text, findings, read in answers if read]
    kept = is_read | is_labelled
    soft_targets = SoftTargets(label_probabilities(logits[kept], teacher.config), shares[kept, None])
    return replace(job, train=[*job.train, *added], unlabelled=(), soft_targets=soft_targets)
