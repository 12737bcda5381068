"""Training one run on one fold, and answering its test texts."""

import logging
import time
from collections.abc import Callable
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from hf_absa.benchmarking.experiment import Experiment, Run
from hf_absa.benchmarking.folds import cross_validation, with_few_labels
from hf_absa.benchmarking.variants import Variants
from hf_absa.data.dataset_loading import Splits
from hf_absa.data.schema import Example
from hf_absa.data.splits import VALIDATION_DEAL, split_examples
from hf_absa.evaluation.baseline import ClassicalModel
from hf_absa.evaluation.scoring import score_logits
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT
from hf_absa.training.examples import label_settings, steering_f1
from hf_absa.training.fitting import fit_model
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.presets import SETTINGS
from hf_absa.training.settings import Settings

logger = logging.getLogger(__name__)


def run_trial(experiment: Experiment, run: Run, fold: Splits, dataset: str) -> dict[str, dict[str, Any]]:
    """Return the answers of the run and of each of its variants, by name."""
    if run.train_texts:
        fold = with_few_labels(fold, run.train_texts)
    texts = _texts(fold["test"])
    started = time.perf_counter()
    search = _search(experiment, run, fold, dataset) if run.grid else []
    chosen = max(search, key=lambda entry: entry["f1"])["settings"] if search else {}
    settings = experiment.settings(run, chosen, dataset)
    variants = Variants(run.variants, fold, settings)
    model = _fit(run, settings, fold, variants.tune if run.variants else None)
    seconds = time.perf_counter() - started - sum(variants.seconds.values())
    facts = {"seconds": seconds, "chosen": chosen, "search": search}
    results = {run.name: facts | _answers(model.logits(texts), model.config, experiment)}
    for name, logits, config in list(variants.test(model)) if run.variants else []:
        results[name] = facts | {"seconds": variants.seconds[name]} | _answers(logits, config, experiment)
    return results


def _texts(examples: list[Example]) -> list[str]:
    return [example["text"] for example in examples]


def _fit(run: Run, settings: Settings, fold: Splits, when_tuned: Callable[[Analyzer], None] | None = None) -> Any:
    if run.model not in SETTINGS:  # nothing to tune, so no text is held out
        texts = fold["train"] + fold["validation"]
        return ClassicalModel(run.model, texts, label_settings(texts, settings))
    job = Job(fold["train"], fold["validation"], settings, create_accelerator(settings.precision))
    return fit_model(job, when_tuned=when_tuned)


def _search(experiment: Experiment, run: Run, fold: Splits, dataset: str) -> list[dict[str, Any]]:
    """Score each candidate without the fold's test texts."""
    # The inner test texts must be new to the model, which also learns from its validation texts.
    inner = [split_examples(fold["train"], VALIDATION_DEAL) | {"test": fold["validation"]}]
    if run.grid_folds > 1:
        inner = cross_validation(fold["train"] + fold["validation"], run.grid_folds)

    def f1(candidate: dict[str, Any], split: Splits) -> float:
        model = _fit(run, experiment.settings(run, candidate, dataset), split)
        return steering_f1(score_logits(model.logits(_texts(split["test"])), split["test"], model.config), model.config)

    return [{"settings": one, "f1": fmean(f1(one, split) for split in inner)} for one in run.candidates()]


def _answers(logits: Tensor, config: AbsaConfig, experiment: Experiment) -> dict[str, Any]:
    """`polarities` has the model's polarity for every aspect, reported or not."""
    ignored = [polarity is not None and polarity == experiment.ignored_polarity for _, polarity in config.label_space]
    allowed = logits.masked_fill(torch.tensor(ignored), UNREADABLE_LOGIT)
    return {"findings": decode(logits, config), "polarities": decode(allowed, config, 0)}
