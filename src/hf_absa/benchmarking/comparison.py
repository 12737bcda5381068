"""Running an experiment on one dataset: each trial once, kept on disk, and then the scores."""

import json
import logging
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

from hf_absa.atomic import staged_file
from hf_absa.benchmarking.experiment import Experiment, Run
from hf_absa.benchmarking.statistics import PooledAnswers
from hf_absa.benchmarking.trial import Trial, run_trial
from hf_absa.data.dataset_loading import Splits
from hf_absa.storage.record import digest

logger = logging.getLogger(__name__)

# Raised when a kept trial would no longer be what a new run gives.
_TRIAL_FORMAT = 2


def run_dataset(plan: Experiment, folds: list[Splits], dataset: str, folder: Path) -> dict[str, Any]:
    """Return one dataset's part of results.json. A trial that is already in `folder` is not run again."""
    trials: dict[str, list[Trial]] = {}
    references: dict[str, str] = {}
    for run in plan.all_runs():
        for number in range(len(folds)):
            for name, trial in _kept_trials(plan, run, folds, number, dataset, folder).items():
                trials.setdefault(name, []).append(trial)
                references[name] = plan.reference(run)

    truth = [example for fold in folds for example in fold["test"]]
    pooled = {
        name: PooledAnswers([trial["answers"] for trial in some], truth, plan.ignored_polarity)
        for name, some in trials.items()
    }
    runs = {name: answers.summary() for name, answers in pooled.items()}
    for name, reference in references.items():
        ours, theirs = runs[name]["scores"], runs[reference]["scores"]
        runs[name] |= {
            "compared_with": reference,
            "against_baseline": {
                measure: {"difference": ours[measure] - theirs[measure], "interval": interval}
                for measure, interval in pooled[name].against(pooled[reference]).items()
            },
            "seconds": fmean(trial["seconds"] for trial in trials[name]),
            "chosen": [trial["chosen"] for trial in trials[name]],
            "search": [trial["search"] for trial in trials[name]],
        }
    texts = {name: {example["text"] for example in examples} for name, examples in folds[0].items()}
    return {
        "texts": len(set().union(*texts.values())),
        "tested_texts": len({example["text"] for example in truth}),
        "tested": len(truth),
        "measures": _main_measures(next(iter(runs.values()))["scores"], plan),
        "runs": runs,
    }


def _kept_trials(
    plan: Experiment, run: Run, folds: list[Splits], number: int, dataset: str, folder: Path
) -> dict[str, Trial]:
    settings = [asdict(plan.settings(run, candidate, dataset)) for candidate in run.candidates()]
    key = digest([asdict(run), settings, folds[number], plan.ignored_polarity, version("hf-absa"), _TRIAL_FORMAT])
    file = folder / f"{key}.json"
    if not file.is_file():
        logger.info("%s: %s, fold %d of %d", dataset, run.name, number + 1, len(folds))
        trials = run_trial(plan, run, folds[number], dataset)
        with staged_file(file) as scratch:
            scratch.write_text(json.dumps(trials), "utf-8")
    return dict(json.loads(file.read_text("utf-8")))


def _main_measures(scores: dict[str, Any], plan: Experiment) -> list[str]:
    """Return what the first table shows. The last is compared with the baseline's."""
    if "pair_f1_micro" in scores:
        polarity = "polarity_accuracy" if plan.ignored_polarity else "polarity_f1_macro"
        return ["aspect_f1_micro", polarity, "pair_f1_micro"]
    if "polarity_accuracy" in scores:
        return ["polarity_accuracy", "polarity_f1_weighted", "polarity_f1_macro"]
    return ["aspect_f1_macro", "aspect_accuracy" if plan.single_label else "aspect_f1_micro"]
