"""From a job to a finished model, in memory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from accelerate.utils import set_seed
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError
from hf_absa.evaluation.scoring import score_logits
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.training.distillation import taught
from hf_absa.training.examples import label_settings
from hf_absa.training.job import Job, Tuned
from hf_absa.training.recipes.cnn_attention import train_cnn_attention
from hf_absa.training.recipes.stacked_cae import train_stacked_cae
from hf_absa.training.recipes.trf_bert import train_trf_bert
from hf_absa.training.settings import CNNAttentionSettings, StackedCAESettings, TRFBertSettings

_RECIPES: dict[type, Callable[[Any], Tuned]] = {
    TRFBertSettings: train_trf_bert,
    StackedCAESettings: train_stacked_cae,
    CNNAttentionSettings: train_cnn_attention,
}
_FEWEST_TEXTS = 10
_THRESHOLDS = np.linspace(0.2, 0.7, 21).round(3)


def fit_model(
    job: Job[Any], teacher: Analyzer | None = None, when_tuned: Callable[[Analyzer], None] | None = None
) -> Analyzer:
    """`when_tuned` gets the model while the validation texts are still new to it."""
    if len(job.train) < _FEWEST_TEXTS or not job.validation:
        raise AbsaError(
            f"Too few labelled texts ({len(job.train)} train, {len(job.validation)} validation). Training needs "
            f"{_FEWEST_TEXTS} to learn from and one to validate on; a useful model needs a few hundred."
        )
    label_settings(job.train, job.settings)  # refuses labels that cannot be learned, before any download
    if teacher is not None:
        job = taught(job, teacher)
    set_seed(job.settings.seed)
    analyzer, refit = _RECIPES[type(job.settings)](job)
    analyzer.model.eval()
    analyzer = analyzer.shared()
    logits = analyzer.logits([example["text"] for example in job.validation])
    if not analyzer.config.single_label:
        analyzer.config.threshold = choose_threshold(logits, job.validation, analyzer.config)
    job.details["scores"] = {"validation": score_logits(logits, job.validation, analyzer.config)}
    if when_tuned is not None:
        when_tuned(analyzer)
    if job.settings.refit:
        refit()
    analyzer.model.requires_grad_().eval()
    return analyzer


def choose_threshold(logits: Tensor, examples: Sequence[Example], config: AbsaConfig) -> float:
    """Return the threshold with the best aspect F1, smoothed because on few texts the curve is jagged."""
    f1 = np.array([score_logits(logits, examples, config, value)["aspect_f1_micro"] for value in _THRESHOLDS])
    nearness = np.exp(-0.5 * np.square((_THRESHOLDS[:, None] - _THRESHOLDS) / 0.075))
    smoothed = nearness @ f1 / nearness.sum(1)
    # The fewer the texts, the more it takes to leave the default.
    doubt = np.square(_THRESHOLDS - config.threshold) * 150 / len(examples)
    return float(_THRESHOLDS[(smoothed - doubt).argmax()])
