"""`benchmark`: run an experiment fold by fold, and report it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from hf_absa.atomic import check_unused, check_writable
from hf_absa.benchmarking.comparison import run_dataset
from hf_absa.benchmarking.experiment import Experiment, Run, read_experiment
from hf_absa.benchmarking.folds import make_folds
from hf_absa.benchmarking.presentation import Results, describe_method, markdown, write_results
from hf_absa.data.data_names import Data
from hf_absa.data.dataset_loading import load_splits, provenance_of
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_splits
from hf_absa.errors import AbsaError, option
from hf_absa.processes import join_group
from hf_absa.training.registry import MODELS

_TRIALS = "trials"


def benchmark(
    data: Data | None = None,
    *,
    output: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | None = None,
    models: Sequence[str] = (),
    train_texts: Sequence[int] = (),
    preset: str | None = None,
    folds: int | None = None,
    task: str | None = None,
    settings: dict[str, Any] | None = None,
    grid: dict[str, list[Any]] | None = None,
    grid_folds: int = 1,
    **layout: Unpack[Layout],
) -> Results:
    """Compare models with the baseline, and return the results, which are also written as tables and figures.

    Finished folds are kept in `output`. So the same call goes on after an interruption, and an experiment that was run
    in parts is put together by a call for all of it.

    Args:
        data: Anything that `load_dataset` takes. By default, the experiment's datasets.
        output: A new folder, or that of an earlier benchmark.
        experiment: A built-in experiment's name, or a TOML file.
        models: The models to run; by default, our three. With an experiment, only its runs of these models or names.
        train_texts: Run each model with only so many labelled texts, once for each number.
        preset: The models' preset.
        folds: In place of the experiment's, or of 5. 1 is the data's fixed split.
        task: By default, the experiment's, or what the labels allow.
        settings: Changes to the models' preset.
        grid: Values to search for some settings, inside each training fold.
        grid_folds: The folds of that search. 1 is the validation split.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`.

    Example:
        >>> results = hf_absa.benchmark("labelled.csv", output="compared", models=["naive-bayes"], folds=2)
        >>> list(results["datasets"]["labelled.csv"]["runs"])
        ['baseline', 'naive-bayes']
    """
    if join_group():
        raise AbsaError("A benchmark runs in one process. Start it without `accelerate launch`.")
    plan = _plan(experiment, [models] if isinstance(models, str) else models, preset, settings, grid, grid_folds)
    plan = replace(
        plan,
        folds=plan.folds if folds is None else folds,
        task=task or plan.task,
        train_texts=tuple(train_texts) or plan.train_texts,
    )
    if data is None and not plan.data:
        raise AbsaError("Name the data to run on")
    folder = Path(output)
    if not (folder / _TRIALS).is_dir():
        check_unused(folder)
    check_writable(folder)

    # All the data is read first, so that a bad file does not stop the run hours later.
    opened = [open_splits(one, layout) for one in (plan.data if data is None else [data])]
    prepared = [(provenance_of(one), make_folds(load_splits(one, plan.task, layout), plan)) for one in opened]
    (folder / _TRIALS).mkdir(parents=True, exist_ok=True)  # so that another part may start here at once
    results = {
        "title": plan.title,
        "method": describe_method(plan),
        "compared_with": plan.compare_with,
        "version": version("hf-absa"),
        "datasets": {
            source.name: {"labels": source.labels, **run_dataset(plan, splits, source.name, folder / _TRIALS)}
            for source, splits in prepared
        },
    }
    write_results(results, folder)
    return results | {"markdown": markdown(results)}


def _plan(
    experiment: str | os.PathLike[str] | None,
    models: Sequence[str],
    preset: str | None,
    settings: dict[str, Any] | None,
    grid: dict[str, list[Any]] | None,
    grid_folds: int,
) -> Experiment:
    if experiment is None:
        ours: dict[str, Any] = {"preset": preset or "fast", "set": settings or {}, "grid": grid or {}}
        ours["grid_folds"] = grid_folds
        return Experiment(tuple(Run(name, name, **(ours if name in MODELS else {})) for name in models or MODELS))
    if given := [name for name, value in (("preset", preset), ("settings", settings), ("grid", grid)) if value]:
        raise AbsaError(f"An experiment has its own settings, so it takes no {option(given[0])}. Edit a copy of it.")
    plan = read_experiment(experiment)
    return plan.only(models) if models else plan
