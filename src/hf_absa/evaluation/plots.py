"""Pictures of a training run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_PANELS = {"Loss": ("train_loss", "validation_loss"), "F1": ("validation_f1",)}


def plot_learning_curves(stages: Mapping[str, Sequence[Mapping[str, float]]], path: Path) -> None:
    """Draw a row of panels for each stage of training, from its records by epoch."""
    figure = Figure(figsize=(9, 3 * len(stages)), layout="constrained")
    rows = figure.subplots(len(stages), len(_PANELS), squeeze=False)
    for row, (stage, records) in zip(rows, stages.items(), strict=True):
        for axes, (title, curves) in zip(row, _PANELS.items(), strict=True):
            for curve in curves:
                points = [(record["epoch"], record[curve]) for record in records if curve in record]
                axes.plot(*zip(*points, strict=True), marker=".", label=curve.replace("_", " "))
            axes.set(title=f"{stage.capitalize()}: {title}", xlabel="Epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.legend()
    figure.savefig(path, dpi=100)
