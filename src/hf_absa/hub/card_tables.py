"""A card's tables, from the record of a run."""

from collections.abc import Mapping, Sequence

from hf_absa.evaluation.measures import LEVELS
from hf_absa.hub.markdown import table
from hf_absa.storage.record import Metrics

_MEASURES = {"f1_micro": "micro-F1", "f1_macro": "macro-F1", "accuracy": "accuracy"}


def headlines(scores: Metrics) -> dict[str, str]:
    """Return the key and the name of each overall score that the task has."""
    names = {f"{level}_{key}": f"{level.capitalize()} {name}" for level in LEVELS for key, name in _MEASURES.items()}
    return {key: name for key, name in names.items() if key in scores}


def overall_table(scores: Metrics, baseline: Metrics) -> str:
    rows = [
        [name, *(_figure(side.get(key), side.get("intervals", {}).get(key)) for side in (scores, baseline))]
        for key, name in headlines(scores).items()
    ]
    return table([f"Score on {scores['texts']} texts", "This model", "Baseline"], rows)


def class_table(level: str, scores: Metrics, baseline: Metrics) -> str:
    """Number the classes as the confusion matrix does, whose font may lack their letters."""

    def figure(side: Metrics, label: str, measure: str) -> str:
        score = side.get(f"{level}_per_class", {}).get(label, {}).get(measure)
        return _figure(score, side.get("class_intervals", {}).get(level, {}).get(label, {}).get(measure))

    rows = [
        [
            number,
            label,
            ours["support"],
            *(figure(scores, label, measure) for measure in ("precision", "recall", "f1")),
            figure(baseline, label, "f1"),
        ]
        for number, (label, ours) in enumerate(scores[f"{level}_per_class"].items(), 1)
    ]
    return table(["No.", level.capitalize(), "Support", "Precision", "Recall", "F1", "Baseline F1"], rows)


def counts_table(texts: Mapping[str, int], labels: Mapping[str, Mapping[str, int]]) -> str:
    """Return the number of texts, and of each label, in each split."""
    names = sorted(set().union(*labels.values()))
    rows = [[name, *(labels[split].get(name, 0) for split in texts)] for name in names]
    return table(["", *texts], [["Texts", *texts.values()], *rows])


def settings_table(settings: Mapping[str, object]) -> str:
    rows = [
        [name, ", ".join(map(str, value)) if isinstance(value, list | tuple) else value]
        for name, value in settings.items()
    ]
    return table(["Setting", "Value"], rows)


def _figure(score: float | None, interval: Sequence[float] | None) -> str:
    """A baseline may lack a score, and an older record has no intervals."""
    if score is None:
        return "-"
    return f"{score:.3f}" + (" ({:.2f}-{:.2f})".format(*interval) if interval else "")
