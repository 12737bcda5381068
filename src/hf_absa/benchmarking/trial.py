"""Training one run on one fold, and answering its test texts."""

import time
from collections.abc import Callable
from statistics import fmean
from typing import Any, TypedDict

import torch
from torch import Tensor

from hf_absa.benchmarking.experiment import Experiment, Run
from hf_absa.benchmarking.folds import cross_validation, with_few_labels
from hf_absa.benchmarking.statistics import Answers
from hf_absa.benchmarking.variants import Variants
from hf_absa.data.dataset_loading import Splits
from hf_absa.data.splits import VALIDATION_PATTERN, split_examples
from hf_absa.evaluation.baseline import ClassicalModel
from hf_absa.evaluation.scoring import score_logits
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT
from hf_absa.training.answers import texts_of
from hf_absa.training.examples import tuning_f1
from hf_absa.training.fitting import fit_model
from hf_absa.training.job import Job
from hf_absa.training.label_choice import label_settings
from hf_absa.training.loop import create_accelerator
from hf_absa.training.registry import MODELS
from hf_absa.training.settings import Settings


class Candidate(TypedDict):
    """One point of a grid, and its score inside the training fold."""

    settings: dict[str, Any]
    f1: float


class Trial(TypedDict):
    """What is kept of one model on one fold. `chosen` holds the settings that won the `search`."""

    answers: Answers
    seconds: float
    chosen: dict[str, Any]
    search: list[Candidate]


def run_trial(experiment: Experiment, run: Run, fold: Splits, dataset: str) -> dict[str, Trial]:
    """Return the answers of the run and of each of its variants, by name."""
    if run.train_texts:
        fold = with_few_labels(fold, run.train_texts)
    texts = texts_of(fold["test"])
    started = time.perf_counter()
    search = _search(experiment, run, fold, dataset) if run.grid else []
    chosen = max(search, key=lambda entry: entry["f1"])["settings"] if search else {}
    settings = experiment.settings(run, chosen, dataset)
    variants = Variants(run.variants, fold, settings)
    model = _fit(run, settings, fold, variants.tune if run.variants else None)
    seconds = time.perf_counter() - started - sum(variants.seconds.values())

    def trial(logits: Tensor, config: AbsaConfig, seconds: float) -> Trial:
        return Trial(answers=_answers(logits, config, experiment), seconds=seconds, chosen=chosen, search=search)

    trials = {run.name: trial(model.logits(texts), model.config, seconds)}
    if run.variants and isinstance(model, Analyzer):
        for name, logits, config in list(variants.test(model)):
            trials[name] = trial(logits, config, variants.seconds[name])
    return trials


def _fit(
    run: Run, settings: Settings, fold: Splits, when_tuned: Callable[[Analyzer], None] | None = None
) -> Analyzer | ClassicalModel:
    if run.model not in MODELS:
        labels = label_settings(fold["train"] + fold["validation"], settings)
        return ClassicalModel(run.model, fold["train"], labels, fold["validation"], settings.favour_rare)
    job = Job(fold["train"], fold["validation"], settings, create_accelerator(settings.precision))
    return fit_model(job, when_tuned=when_tuned)


def _search(experiment: Experiment, run: Run, fold: Splits, dataset: str) -> list[Candidate]:
    """Score each candidate without the fold's test texts."""
    # The inner test texts must be new to the model, which also learns from its validation texts.
    inner = [split_examples(fold["train"], VALIDATION_PATTERN) | {"test": fold["validation"]}]
    if run.grid_folds > 1:
        inner = cross_validation(fold["train"] + fold["validation"], run.grid_folds)

    def f1(candidate: dict[str, Any], split: Splits) -> float:
        model = _fit(run, experiment.settings(run, candidate, dataset), split)
        return tuning_f1(score_logits(model.logits(texts_of(split["test"])), split["test"], model.config), model.config)

    return [{"settings": one, "f1": fmean(f1(one, split) for split in inner)} for one in run.candidates()]


def _answers(logits: Tensor, config: AbsaConfig, experiment: Experiment) -> Answers:
    ignored = [polarity is not None and polarity == experiment.ignored_polarity for _, polarity in config.label_space]
    allowed = logits.masked_fill(torch.tensor(ignored), UNREADABLE_LOGIT)
    return {"findings": decode(logits, config), "polarities": decode(allowed, config, 0)}
