"""`benchmark`: run an experiment fold by fold, and report it."""

import json
import logging
import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from hf_absa.atomic import check_unused, check_writable, staged_file
from hf_absa.benchmarking.experiment import Experiment, Run, read_experiment
from hf_absa.benchmarking.folds import make_folds
from hf_absa.benchmarking.presentation import markdown, plot
from hf_absa.benchmarking.statistics import interval, resampled, summarise
from hf_absa.benchmarking.trial import run_trial
from hf_absa.data.dataset_loading import Splits, load_splits, provenance_of
from hf_absa.data.opening import Data
from hf_absa.errors import AbsaError
from hf_absa.evaluation.baseline import BASELINE
from hf_absa.processes import join_group
from hf_absa.storage.folder import digest
from hf_absa.tables.table import Layout
from hf_absa.training.presets import SETTINGS

logger = logging.getLogger(__name__)

_TRIALS = "trials"


def benchmark(
    data: Data | None = None,
    *,
    output: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | None = None,
    models: Sequence[str] = (),
    preset: str | None = None,
    folds: int | None = None,
    task: str | None = None,
    settings: dict[str, Any] | None = None,
    grid: dict[str, list[Any]] | None = None,
    grid_folds: int = 1,
    **layout: Unpack[Layout],
) -> dict[str, Any]:
    """Compare models with the baseline, write results.json, results.md and results.png, and return the results.

    Finished folds are kept in `output`, so the same call goes on after an interruption.

    Args:
        data: Anything that `load_dataset` takes. By default, the experiment's datasets.
        output: A new folder, or that of an earlier benchmark.
        experiment: A built-in experiment's name, or a TOML file.
        models: Without an experiment, the models to run. By default, our three.
        preset: Their preset.
        folds: In place of the experiment's, or of 5. 1 is the data's fixed split.
        task: By default, the experiment's, or what the labels allow.
        settings: Changes to the models' preset.
        grid: Values to search for some settings, inside each training fold.
        grid_folds: The folds of that search. 1 is the validation split.
        **layout: How to read data that does not explain itself.
    """
    if join_group():
        raise AbsaError("A benchmark runs in one process. Start it without `accelerate launch`.")
    if experiment is None:
        ours: dict[str, Any] = {
            "preset": preset or "fast",
            "set": settings or {},
            "grid": grid or {},
            "grid_folds": grid_folds,
        }
        plan = Experiment(tuple(Run(name, name, **(ours if name in SETTINGS else {})) for name in models or SETTINGS))
    elif models or preset or settings or grid:
        raise AbsaError("An experiment names its own models and settings. Copy its file to change them.")
    else:
        plan = read_experiment(experiment)
    baseline = [] if any(run.name == BASELINE for run in plan.runs) else [Run(BASELINE, BASELINE)]
    plan = replace(
        plan, runs=(*baseline, *plan.runs), folds=plan.folds if folds is None else folds, task=task or plan.task
    )
    if data is None and not plan.data:
        raise AbsaError("Name the data to run on")
    folder = Path(output)
    if not (folder / _TRIALS).is_dir():
        check_unused(folder)
    check_writable(folder)

    results: dict[str, Any] = {
        "title": plan.title,
        "method": _method(plan),
        "version": version("hf-absa"),
        "datasets": {},
    }
    prepared = [
        (provenance_of(one), make_folds(load_splits(one, plan.task, layout), plan))
        for one in (plan.data if data is None else [data])
    ]
    for provenance, splits in prepared:
        found = _run_dataset(plan, splits, provenance.name, folder / _TRIALS)
        results["datasets"][provenance.name] = {"labels": provenance.labels, **found}
    for name, content in (
        ("results.json", json.dumps(results, indent=1, ensure_ascii=False)),
        ("results.md", markdown(results)),
    ):
        with staged_file(folder / name) as scratch:
            scratch.write_text(content, "utf-8")
    with staged_file(folder / "results.png") as scratch, warnings.catch_warnings(action="ignore"):  # missing glyphs
        plot(results, scratch)
    return results | {"markdown": markdown(results)}


def _run_dataset(plan: Experiment, folds: list[Splits], dataset: str, folder: Path) -> dict[str, Any]:
    trials: dict[str, list[dict[str, Any]]] = {}
    for run in plan.runs:
        for number, fold in enumerate(folds, 1):
            settings = [asdict(plan.settings(run, candidate, dataset)) for candidate in run.candidates()]
            file = folder / f"{digest([asdict(run), settings, fold, plan.ignored_polarity, version('hf-absa')])}.json"
            if not file.is_file():
                logger.info("%s: %s, fold %d of %d", dataset, run.name, number, len(folds))
                trial = run_trial(plan, run, fold, dataset)
                with staged_file(file) as scratch:
                    scratch.write_text(json.dumps(trial), "utf-8")
            for name, answers in json.loads(file.read_text("utf-8")).items():
                trials.setdefault(name, []).append(answers)

    truth = [example for fold in folds for example in fold["test"]]
    pooled = {
        name: {key: [answer for trial in some for answer in trial[key]] for key in ("findings", "polarities")}
        for name, some in trials.items()
    }
    scores = {name: summarise(answers, truth, plan.ignored_polarity) for name, answers in pooled.items()}
    measures = _measures(scores[BASELINE], plan)
    samples = {name: resampled(answers, truth, plan.ignored_polarity, measures) for name, answers in pooled.items()}
    runs = {
        name: {
            "scores": scores[name],
            "intervals": {measure: interval(values) for measure, values in samples[name].items()},
            "against_baseline": {
                measure: {
                    "difference": scores[name][measure] - scores[BASELINE][measure],
                    "interval": interval(values - samples[BASELINE][measure]),
                }
                for measure, values in samples[name].items()
            },
            "seconds": fmean(trial["seconds"] for trial in some),
            **{key: [trial[key] for trial in some] for key in ("chosen", "search")},
        }
        for name, some in trials.items()
    }
    return {"tested": len(truth), "measures": measures, "runs": runs}


def _measures(scores: dict[str, Any], plan: Experiment) -> list[str]:
    """Return what the tables show. The last is compared with the baseline's."""
    if "pair_f1_micro" in scores:
        return [
            "aspect_f1_micro",
            "polarity_accuracy" if plan.ignored_polarity else "polarity_f1_macro",
            "pair_f1_micro",
        ]
    if "polarity_accuracy" in scores:
        return ["polarity_accuracy", "polarity_f1_weighted", "polarity_f1_macro"]
    return ["aspect_f1_macro", "aspect_accuracy" if plan.single_label else "aspect_f1_micro"]


def _method(plan: Experiment) -> str:
    if plan.random_rows:
        split = f"{plan.folds} folds of rows drawn at random, **which leaks**: a test text may also be trained on."
    elif plan.folds > 1:
        split = (
            f"{plan.folds}-fold cross-validation, grouped and stratified, with all tuning inside the training folds."
        )
    else:
        split = (
            f"One grouped, stratified split with {plan.test_share:.0%} for testing."
            if plan.test_share
            else "The fixed test split."
        )
    notes = " Each (text, label) row is scored alone, against one answer." * plan.single_label
    notes += f" Polarity scores leave out `{plan.ignored_polarity}`." * bool(plan.ignored_polarity)
    return f"{split}{notes} In brackets: 95% bootstrap intervals over texts, paired for the difference."
