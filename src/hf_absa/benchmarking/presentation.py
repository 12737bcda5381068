"""A benchmark's results as Markdown tables and a plot."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from hf_absa.hub.markdown import escape, table

_TITLES = {"f1_micro": "micro-F1", "f1_macro": "macro-F1", "f1_weighted": "weighted F1", "accuracy": "accuracy"}


def markdown(results: dict[str, Any]) -> str:
    lines = [f"# {escape(results['title'])}", "", results["method"]]
    for name, dataset in results["datasets"].items():
        measures, runs = dataset["measures"], dataset["runs"]
        mixed = next((run["scores"]["mixed"]["texts"] for run in runs.values() if "mixed" in run["scores"]), 0)
        header = ["Model", *map(_title, measures), f"{_title(measures[-1])} against the baseline", "Calibration error"]
        header += [f"Pair F1, {mixed} mixed texts"] * bool(mixed) + ["Seconds a fold"]
        rows = []
        for model, run in runs.items():
            scores, gain = run["scores"], run["against_baseline"][measures[-1]]
            row = [model, *(_estimate(scores[one], run["intervals"][one]) for one in measures)]
            row += [_estimate(gain["difference"], gain["interval"], "+"), f"{scores['calibration_error']:.3f}"]
            rows.append(
                row + ([f"{scores['mixed']['pair_f1_micro']:.3f}"] if mixed else []) + [f"{run['seconds']:.0f}"]
            )
        lines += ["", f"## {escape(name)}", "", f"{dataset['tested']} test items. {escape(dataset['labels'])}", ""]
        lines.append(table(header, rows))
        lines += [
            f"\n{escape(model)} chose {escape(str(run['chosen']))}."
            for model, run in runs.items()
            if any(run["chosen"])
        ]
    return "\n".join(lines) + "\n"


def plot(results: dict[str, Any], path: Path) -> None:
    """Draw each score with its interval: a row of panels for each dataset."""
    datasets = results["datasets"]
    rows = sum(len(dataset["runs"]) + 4 for dataset in datasets.values())
    figure = Figure(figsize=(12, 0.25 * rows + 0.3), layout="constrained")
    for part, (name, dataset) in zip(
        figure.subfigures(len(datasets), squeeze=False)[:, 0], datasets.items(), strict=True
    ):
        part.suptitle(name, parse_math=False)
        runs, measures = dataset["runs"], dataset["measures"]
        for axes, measure in zip(part.subplots(1, len(measures), sharey=True, squeeze=False)[0], measures, strict=True):
            places = range(len(runs), 0, -1)
            axes.hlines(places, *zip(*(run["intervals"][measure] for run in runs.values()), strict=True))
            axes.plot([run["scores"][measure] for run in runs.values()], places, "o")
            axes.set_yticks(places, list(runs), parse_math=False)
            axes.set(xlabel=_title(measure), ylim=(0.5, len(runs) + 0.5))
    figure.savefig(path, dpi=80)


def _title(measure: str) -> str:
    level, kind = measure.split("_", 1)
    return f"{level.capitalize()} {_TITLES[kind]}"


def _estimate(value: float, ends: list[float], sign: str = "") -> str:
    return f"{value:{sign}.3f} ({ends[0]:{sign}.3f} to {ends[1]:{sign}.3f})"
