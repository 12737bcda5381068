"""A card's tables, from the record of a run."""

from collections.abc import Mapping
from typing import Any

from hf_absa.hub.markdown import table

Scores = Mapping[str, Any]

LEVELS = ("aspect", "polarity", "pair")
_MEASURES = {"f1_micro": "micro-F1", "f1_macro": "macro-F1", "accuracy": "accuracy"}


def headlines(scores: Scores) -> dict[str, str]:
    """Return the key and the name of each overall score that the task has."""
    names = {f"{level}_{key}": f"{level.capitalize()} {name}" for level in LEVELS for key, name in _MEASURES.items()}
    return {key: name for key, name in names.items() if key in scores}


def overall_table(scores: Scores, baseline: Scores) -> str:
    rows = [[name, _figure(scores[key]), _figure(baseline.get(key))] for key, name in headlines(scores).items()]
    return table(["Score", "This model", "Baseline"], rows)


def class_table(level: str, scores: Scores, baseline: Scores) -> str:
    """Number the classes as the confusion matrix does, whose font may lack their letters."""
    theirs = baseline.get(f"{level}_per_class", {})
    rows = [
        [
            number,
            label,
            ours["support"],
            *(_figure(ours[measure]) for measure in ("precision", "recall", "f1")),
            _figure(theirs.get(label, {}).get("f1")),
        ]
        for number, (label, ours) in enumerate(scores[f"{level}_per_class"].items(), 1)
    ]
    return table(["No.", level.capitalize(), "Support", "Precision", "Recall", "F1", "Baseline F1"], rows)


def counts_table(texts: Mapping[str, int], labels: Mapping[str, Mapping[str, int]]) -> str:
    """Return the number of texts, and of each label, in each split."""
    names = sorted(set().union(*labels.values()))
    rows = [[name, *(labels[split].get(name, 0) for split in texts)] for name in names]
    return table(["", *texts], [["Texts", *texts.values()], *rows])


def settings_table(settings: Mapping[str, Any]) -> str:
    rows = [
        [name, ", ".join(map(str, value)) if isinstance(value, list | tuple) else value]
        for name, value in settings.items()
    ]
    return table(["Setting", "Value"], rows)


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"
