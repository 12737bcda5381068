"""Pictures of a training run."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator

_PANELS = {"Loss": ("train_loss", "validation_loss"), "F1": ("validation_f1",)}
_LONGEST_LABEL = 24
_CELL_INCHES = 0.32
_MARGIN_INCHES = 2.5


def plot_learning_curves(stages: Mapping[str, Sequence[Mapping[str, float]]], path: Path) -> None:
    """Draw a row of panels for each stage of training, from its records by epoch."""
    figure = Figure(figsize=(9, 3 * max(len(stages), 1)), layout="constrained")
    for row, (stage, records) in enumerate(stages.items()):
        for column, (title, curves) in enumerate(_PANELS.items()):
            recorded = [curve for curve in curves if any(curve in record for record in records)]
            if not recorded:  # pre-training has no F1
                continue
            axes = figure.add_subplot(len(stages), len(_PANELS), row * len(_PANELS) + column + 1)
            for curve in recorded:
                points = [(record["epoch"], record[curve]) for record in records if curve in record]
                axes.plot(*zip(*points, strict=True), marker=".", label=curve.replace("_", " "))
            for record in records:
                if record.get("kept"):
                    axes.axvline(record["epoch"], color="grey", linestyle=":", label="epoch kept")
            axes.set(title=f"{stage.capitalize()}: {title}", xlabel="Epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axes.legend()
    figure.savefig(path, dpi=100)


def plot_confusion(confusions: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Draw the metric's confusion matrices, one below another. The picture grows with their labels."""
    sides = [max(len(one["labels"]), 7) * _CELL_INCHES + _MARGIN_INCHES for one in confusions.values()]
    figure = Figure(figsize=(max(sides), sum(sides)), layout="constrained")
    panels = figure.subplots(len(sides), squeeze=False, height_ratios=sides)[:, 0]
    for axes, (level, confusion) in zip(panels, confusions.items(), strict=True):
        _draw_matrix(axes, np.array(confusion["matrix"]), confusion["labels"])
        axes.set(title=level.capitalize(), xlabel="Predicted", ylabel="True")
    figure.savefig(path, dpi=100)


def _draw_matrix(axes: Axes, counts: np.ndarray, labels: Sequence[str]) -> None:
    *classes, nothing = labels
    names = [_tick(number, label) for number, label in enumerate(classes, 1)]
    if counts[-1].any() or counts[:, -1].any() or not names:
        names.append(nothing)
    counts = counts[: len(names), : len(names)]
    # Shaded by row, or one common class would wash out the rest.
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=90, parse_math=False, usetex=False)
    axes.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], color=colour, size=8, ha="center", va="center", in_layout=False)


def _tick(number: int, label: str) -> str:
    """Return a label with its number, or the number alone if the font would garble it, as it would Bangla."""
    glyphs = get_font(findfont(FontProperties())).get_charmap()
    if any(ord(letter) not in glyphs or unicodedata.bidirectional(letter) in ("R", "AL") for letter in label):
        return str(number)
    return f"{number}. {label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + '...'}"
