"""Scores as a table."""

from typing import Any


def score_table(scores: dict[str, Any]) -> str:
    columns = {
        "precision": "precision_micro",
        "recall": "recall_micro",
        "micro F1": "f1_micro",
        "macro F1": "f1_macro",
        "accuracy": "accuracy",
    }
    lines = [f"{scores['texts']} texts".ljust(12) + "".join(f"{title:>11}" for title in columns)]
    for level in ("aspect", "polarity", "pair"):
        if f"{level}_accuracy" in scores:
            lines.append(f"{level:<12}" + "".join(f"{scores[f'{level}_{key}']:>11.3f}" for key in columns.values()))
    return "\n".join(lines)
