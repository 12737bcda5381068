"""A benchmark's results as files: JSON, Markdown tables, CSV and a figure."""

import json
import warnings
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from hf_absa.atomic import staged_file
from hf_absa.benchmarking.experiment import Experiment
from hf_absa.evaluation.measures import LEVELS
from hf_absa.hub.markdown import escape, table
from hf_absa.tables.table import Table
from hf_absa.tables.writers import write_table

# The contents of results.json, which docs/benchmark.md describes.
Results = dict[str, Any]

_FIGURES = ("results.png", "results.svg", "results.pdf")
_CLASS_MEASURES = ("precision", "recall", "f1")
_CSV_MEASURES = [f"{one}_{mean}" for mean in ("micro", "macro", "weighted") for one in _CLASS_MEASURES] + ["accuracy"]


def write_results(results: Results, folder: Path) -> None:
    texts = {"results.json": json.dumps(results, indent=1, ensure_ascii=False), "results.md": markdown(results)}
    for name, content in texts.items():
        with staged_file(folder / name) as scratch:
            scratch.write_text(content, "utf-8")
    write_table(_spreadsheet(results), folder / "results.csv")
    figure = _figure(results)
    for name in _FIGURES:
        with staged_file(folder / name) as scratch, warnings.catch_warnings(action="ignore"):  # missing glyphs
            figure.savefig(scratch, dpi=80)


def describe_method(plan: Experiment) -> str:
    """Say how the texts were split and scored."""
    if plan.random_rows:
        split = f"{plan.folds} folds of rows drawn at random, **which leaks**: a test text may also be trained on."
    elif plan.folds > 1:
        split = (
            f"{plan.folds}-fold cross-validation, grouped and stratified, with all tuning inside the training folds."
        )
    elif plan.test_share:
        split = f"One grouped, stratified split with about {100 * plan.test_share:g}% for testing."
    else:
        split = "The fixed test split."
    notes = " The data's fixed test split is left out." * plan.development
    notes += " Each (text, label) row is scored alone, against one answer." * plan.single_label
    notes += f" Polarity scores leave out {escape(plan.ignored_polarity)}." * bool(plan.ignored_polarity)
    return f"{split}{notes} In brackets: 95% bootstrap intervals over texts, paired for the difference."


def markdown(results: Results) -> str:
    lines = [f"# {escape(results['title'])}", "", results["method"]]
    for name, dataset in results["datasets"].items():
        tested, texts = dataset["tested_texts"], dataset["texts"]
        rows = f", in {dataset['tested']} rows" * (dataset["tested"] != tested)
        size = f"Tested on {tested} of {texts} texts ({tested / texts:.1%}){rows}."
        lines += ["", f"## {escape(name)}", "", f"{size} {escape(dataset['labels'])}", ""]
        lines += [_main_table(dataset, results["compared_with"]), "", _precision_table(dataset)]
        lines += [
            f"\n{escape(model)} chose {escape(str(run['chosen']))}."
            for model, run in dataset["runs"].items()
            if any(run["chosen"])
        ]
    return "\n".join(lines) + "\n"


def _main_table(dataset: Results, reference: str) -> str:
    measures, runs = dataset["measures"], dataset["runs"]
    mixed = next((run["scores"]["mixed"]["texts"] for run in runs.values() if "mixed" in run["scores"]), 0)
    header = ["Model", *map(_title, measures), f"{_title(measures[-1])} against {reference}", "Calibration error"]
    header += [f"Pair F1, {mixed} mixed texts"] * bool(mixed) + ["Seconds a fold"]
    rows = []
    for model, run in runs.items():
        gain = run["against_baseline"][measures[-1]]
        row = [model, *(_score(run, measure) for measure in measures)]
        row += [_estimate(gain["difference"], gain["interval"], "+"), _score(run, "calibration_error")]
        if mixed:
            row.append(_estimate(run["scores"]["mixed"]["pair_f1_micro"], run["intervals"]["mixed_pair_f1_micro"]))
        rows.append([*row, f"{run['seconds']:.0f}"])
    return table(header, rows)


def _precision_table(dataset: Results) -> str:
    measures = [one for measure in dataset["measures"] for one in _precision_and_recall(measure)]
    rows = [[model, *(_score(run, measure) for measure in measures)] for model, run in dataset["runs"].items()]
    return table(["Model", *map(_title, measures)], rows)


def _spreadsheet(results: Results) -> Table:
    """Return a row for each dataset, model and level, with each score and the ends of its interval."""
    header = ["dataset", "model", "level", "texts"]
    header += [measure + end for measure in _CSV_MEASURES for end in ("", "_low", "_high")]
    rows = []
    for name, dataset in results["datasets"].items():
        for model, run in dataset["runs"].items():
            for level in (level for level in LEVELS if f"{level}_accuracy" in run["scores"]):
                keys = [f"{level}_{measure}" for measure in _CSV_MEASURES]
                values = [value for key in keys for value in (run["scores"][key], *run["intervals"][key])]
                rows.append([name, model, level, dataset["tested_texts"], *values])
    return Table("the results", header, list(enumerate(rows, 2)), {})


def _figure(results: Results) -> Figure:
    """Draw a row of panels for each dataset: each main score with its interval, beside its precision and recall."""
    datasets = results["datasets"]
    heights = [0.4 * len(dataset["runs"]) + 1.4 for dataset in datasets.values()]
    figure = Figure(figsize=(12, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(datasets), squeeze=False, height_ratios=heights)[:, 0]
    for part, (name, dataset) in zip(parts, datasets.items(), strict=True):
        part.suptitle(f"{name}, {dataset['tested_texts']} texts", parse_math=False)
        runs, measures = dataset["runs"], dataset["measures"]
        legend = {}
        for axes, measure in zip(part.subplots(1, len(measures), sharey=True, squeeze=False)[0], measures, strict=True):
            keys = [measure, *_precision_and_recall(measure)]
            for key, offset, marker, label in zip(
                keys, (-0.2, 0.05, 0.25), "osD", ("score", "precision", "recall"), strict=False
            ):
                places = [place + offset for place in range(len(runs))]
                values = [run["scores"][key] for run in runs.values()]
                (legend[label],) = axes.plot(values, places, marker, markersize=6 if key == measure else 3.5)
                ends = zip(*(run["intervals"][key] for run in runs.values()), strict=True)
                axes.hlines(places, *ends, color=legend[label].get_color(), linewidth=1)
            axes.set_yticks(range(len(runs)), list(runs), parse_math=False)
            axes.set(xlabel=_title(measure), ylim=(len(runs) - 0.5, -0.5))
        part.legend(legend.values(), legend, loc="upper right", ncols=len(legend), frameon=False, borderaxespad=0)
    return figure


def _precision_and_recall(measure: str) -> list[str]:
    """Return the two scores that an F1 is made of. Accuracy has none."""
    return [measure.replace("_f1_", f"_{one}_") for one in ("precision", "recall") if "_f1_" in measure]


def _title(measure: str) -> str:
    level, name, *average = measure.replace("f1", "F1").split("_")
    return f"{level.capitalize()} {'-'.join([*average, name])}"


def _score(run: Results, measure: str) -> str:
    return _estimate(run["scores"][measure], run["intervals"][measure])


def _estimate(value: float, ends: list[float], sign: str = "") -> str:
    return f"{value:{sign}.3f} ({ends[0]:{sign}.3f} to {ends[1]:{sign}.3f})"
