"""Scores as tables, each with its 95% interval and the number of texts behind it."""

import unicodedata
from collections.abc import Sequence
from typing import Any

# What `hf_absa.evaluate` returns.
Scores = dict[str, Any]

_LEVELS = ("aspect", "polarity", "pair")
_AVERAGES = {
    "precision": "precision_micro",
    "recall": "recall_micro",
    "micro F1": "f1_micro",
    "macro F1": "f1_macro",
    "accuracy": "accuracy",
}
_CLASS_MEASURES = {"precision": "precision", "recall": "recall", "F1": "f1"}


def score_table(scores: Scores) -> str:
    """Return a row for each level, below any warning or note that the scores carry."""
    intervals = scores.get("intervals", {})
    rows = [[f"{scores['texts']} text{'s' * (scores['texts'] != 1)}", *_AVERAGES]]
    for level in _LEVELS:
        if f"{level}_accuracy" in scores:
            keys = [f"{level}_{measure}" for measure in _AVERAGES.values()]
            rows.append([level, *(with_interval(scores[key], intervals.get(key)) for key in keys)])
    lines = [f"{kind.capitalize()}: {scores[kind]}" for kind in ("warning", "note") if kind in scores]
    lines += [_aligned(rows), *(["In brackets: 95% intervals."] if intervals else [])]
    return "\n".join(lines)


def class_tables(scores: Scores) -> str:
    """Return a table for each level, with a row for each class. `support` is how often the class is true."""
    tables = []
    for level, intervals in scores["class_intervals"].items():
        rows = [[level, "support", *_CLASS_MEASURES]]
        for label, found in scores[f"{level}_per_class"].items():
            cells = [with_interval(found[key], intervals[label][key]) for key in _CLASS_MEASURES.values()]
            rows.append([label, str(found["support"]), *cells])
        tables.append(_aligned(rows))
    return "\n\n".join(tables)


def with_interval(score: float, interval: Sequence[float] | None) -> str:
    return f"{score:.3f}" + (f" ({interval[0]:.2f}-{interval[1]:.2f})" if interval else "")


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def _width(text: str) -> int:
    """Many of Bangla's vowel signs take no room of their own."""
    return sum(unicodedata.category(character) not in ("Mn", "Cf") for character in text)
