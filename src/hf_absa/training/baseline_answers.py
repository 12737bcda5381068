"""The baseline's answers to the texts that a model is scored on."""

import logging
from collections.abc import Mapping, Sequence
from random import Random

from hf_absa.data.schema import Example
from hf_absa.evaluation.baseline import BASELINE, ClassicalModel
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.storage.held_out import HeldOut, HeldOutSplit
from hf_absa.training.answers import AnswerWriter, texts_of
from hf_absa.training.job import AnySettings, Job
from hf_absa.training.label_choice import label_settings

logger = logging.getLogger(__name__)

# With more training texts than this, the baseline learns a sample: it is only there for comparison.
MOST_BASELINE_TEXTS = 20_000


def baseline_answers(
    job: Job[AnySettings], config: AbsaConfig, scored: Mapping[HeldOutSplit, Sequence[Example]], write: AnswerWriter
) -> list[HeldOut]:
    """Fit the baseline on the job's labelled texts, with the labels in `config`, and answer the `scored` texts."""
    train, validation = job.train, job.validation
    if is_sampled := len(train) > MOST_BASELINE_TEXTS:
        sample = Random(job.settings.seed).sample(list(train), MOST_BASELINE_TEXTS)
        train, validation = sample[len(sample) // 10 :], sample[: len(sample) // 10]
    logger.info("Fitting the baseline on %d texts", len(train) + len(validation))
    labels = label_settings(train, job.settings, config.aspects, config.polarities)
    baseline = ClassicalModel(BASELINE, train, labels, validation, job.settings.favour_rare)
    answers = []
    for split, examples in scored.items():
        if is_sampled:
            logger.info("Scoring the baseline on %d %s texts", len(examples), split)
        # It has learned its validation texts by now, and kept its answers from before.
        logits = baseline.validation_logits if split == "validation" and not is_sampled else None
        logits = baseline.logits(texts_of(examples)) if logits is None else logits
        answers += write(examples, logits, baseline.config, split)
    return answers
