"""Learning from a stronger model."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import label_probabilities
from hf_absa.models.scores import UNREADABLE_LOGIT
from hf_absa.training.examples import Encoded

logger = logging.getLogger(__name__)

# The teacher's share in the target of a text that has labels of its own.
_TEACHER_SHARE = 0.5


def check_teacher(teacher: Analyzer, labels: dict[str, Any]) -> None:
    for name in ("task", "aspects", "polarities", "single_aspect"):
        theirs, ours = getattr(teacher.config, name), labels[name]
        if (list(theirs) if isinstance(theirs, tuple) else theirs) != ours:
            raise AbsaError(f"The teacher's {name} must be the student's: it has {theirs}, the student {ours}")


def taught(known: Encoded, unlabelled: Sequence[str], teacher: Analyzer, tokenizer: Any) -> Encoded:
    """Return the labelled and the unlabelled texts, with the teacher's probabilities in their targets."""
    examples = [*known.examples, *(Example(text=text, aspects=[]) for text in unlabelled)]
    logger.info("Asking the teacher about %d texts", len(examples))
    logits = teacher.shared().logits([example["text"] for example in examples])
    targets, labelled = label_probabilities(logits, known.config), len(known.examples)
    is_read = (logits > UNREADABLE_LOGIT).any(1)
    gold = (
        known.targets / known.targets.sum(1, keepdim=True).clamp(min=1) if known.config.single_label else known.targets
    )
    targets[:labelled] = torch.lerp(gold, targets[:labelled], _TEACHER_SHARE * is_read[:labelled, None])
    is_read[:labelled] = True
    everything = replace(Encoded.of(examples, tokenizer, known.config), targets=targets)
    return everything.select(is_read.nonzero()[:, 0].tolist())
