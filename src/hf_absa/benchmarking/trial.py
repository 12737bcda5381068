"""Training one run on one fold, and answering its test texts."""

import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hf_absa.benchmarking.experiment import OWN_FOREST, Experiment, Run, Variant
from hf_absa.benchmarking.folds import cross_validation, with_few_labels
from hf_absa.data.loading import Splits
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError
from hf_absa.evaluation.baseline import ClassicalModel, Classifiers
from hf_absa.evaluation.scoring import score_logits
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT, Scores, to_logits
from hf_absa.training.examples import Encoded, label_settings, steering_f1
from hf_absa.training.features import feature_matrix
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.presets import SETTINGS
from hf_absa.training.recipes import choose_threshold, fit_model
from hf_absa.training.settings import Settings
from hf_absa.training.trf_bert import fit_fusion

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
    job, model = _fit(run, settings, fold)
    seconds = time.perf_counter() - started
    facts = {"seconds": seconds, "chosen": chosen, "search": search}
    results = {run.name: facts | _answers(model.logits(texts), model.config, experiment)}
    if run.variants:
        for name, logits, config, more in _variants(run, job, model, fold):
            results[name] = facts | {"seconds": more} | _answers(logits, config, experiment)
    return results


def _texts(examples: list[Example]) -> list[str]:
    return [example["text"] for example in examples]


def _fit(run: Run, settings: Settings, fold: Splits) -> tuple[Any, Any]:
    if run.model not in SETTINGS:
        return None, ClassicalModel(run.model, fold["train"], label_settings(fold["train"], settings))
    job = Job(fold["train"], fold["validation"], settings, create_accelerator(settings.precision))
    return job, fit_model(job)


def _search(experiment: Experiment, run: Run, fold: Splits, dataset: str) -> list[dict[str, Any]]:
    """Score each candidate without the fold's test texts."""
    inner = [{**fold, "test": fold["validation"]}]
    if run.grid_folds > 1:
        inner = cross_validation(fold["train"] + fold["validation"], run.grid_folds)

    def f1(candidate: dict[str, Any], split: Splits) -> float:
        _, model = _fit(run, experiment.settings(run, candidate, dataset), split)
        return steering_f1(score_logits(model.logits(_texts(split["test"])), split["test"], model.config), model.config)

    return [{"settings": one, "f1": fmean(f1(one, split) for split in inner)} for one in run.candidates()]


def _answers(logits: Tensor, config: AbsaConfig, experiment: Experiment) -> dict[str, Any]:
    """`polarities` has the model's polarity for every aspect, reported or not."""
    ignored = [polarity is not None and polarity == experiment.ignored_polarity for _, polarity in config.label_space]
    allowed = logits.masked_fill(torch.tensor(ignored), UNREADABLE_LOGIT)
    return {"findings": decode(logits, config), "polarities": decode(allowed, config, 0)}


def _variants(
    run: Run, job: Job[Any], analyzer: Analyzer, fold: Splits
) -> Iterator[tuple[str, Tensor, AbsaConfig, float]]:
    """Yield each variant's test logits, and the seconds that it took beyond the encoder's training."""
    model: Any = analyzer.model
    config = model.config
    if model.sidecar is None:
        raise AbsaError(f"{run.name}: variants need use_forest")
    known, *scored = (Encoded.of(fold[name], analyzer.tokenizer, config) for name in ("train", "validation", "test"))
    encoder = [texts.scores(model, model.score_with_encoder) for texts in scored]
    for variant in run.variants:
        started = time.perf_counter()
        scores = encoder if variant.partner is None else _partner_scores(variant, model, known, scored)
        if variant.encoder and variant.partner is not None:
            fusion = fit_fusion(replace(job, details={"history": {}}), config, [encoder[0], scores[0]], scored[0])
            with torch.no_grad():
                scores = [fusion(*pair) for pair in zip(encoder, scores, strict=True)]
        validation, test = (to_logits(one, config).cpu() for one in scores)
        own = AbsaConfig(**label_settings(job.train, job.settings))
        if not own.single_label:
            own.threshold = choose_threshold(validation, fold["validation"], own)
        yield variant.name, test, own, time.perf_counter() - started


def _partner_scores(variant: Variant, model: Any, known: Encoded, scored: list[Encoded]) -> list[Scores]:
    if variant.partner == OWN_FOREST:
        return [texts.scores(model, partial(model.sidecar.score, config=model.config)) for texts in scored]

    @torch.no_grad()
    def features(texts: Encoded) -> Any:
        if variant.features == "tfidf":
            return feature_matrix(model.sidecar.tfidf, texts.tokens)
        input_ids, mask = (part[:, : model.config.max_length] for part in texts.tokens.padded(model.device))
        if variant.features == "token-ids":
            return np.pad(input_ids.cpu().numpy(), ((0, 0), (0, model.config.max_length - input_ids.shape[1])))
        weights = mask / mask.sum(1, keepdim=True)
        table = model.get_input_embeddings().weight
        return torch.nn.functional.embedding_bag(input_ids, table, mode="sum", per_sample_weights=weights).cpu().numpy()

    fitted = Classifiers(str(variant.partner), features(known), known.examples, model.config)
    return [Scores(*(part.clamp(-5, 5).to(model.device) for part in fitted.scores(features(one)))) for one in scored]
