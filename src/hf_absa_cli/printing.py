"""Each command's result as text."""

import json
from typing import Any

_SHOWN_DISAGREEMENTS = 5


def describe(function: str, result: Any, as_json: bool) -> str:
    if as_json:
        return json.dumps(result, ensure_ascii=False)
    if function == "evaluate":
        return _score_table(result)
    if function == "train":
        table = _score_table(result["scores"]["test"]) if "test" in result["scores"] else ""
        return f"{table}\n{result.get('url', '')}".strip("\n")
    if function == "benchmark":
        return str(result["markdown"])
    if function == "inspect_dataset":
        return _inspection(result)
    return "" if result is None else str(result)


def _score_table(scores: dict[str, Any]) -> str:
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


def _inspection(found: dict[str, Any]) -> str:
    lines = []
    for name, split in found["splits"].items():
        lines.append(
            f"{name}: {split['rows']} rows, {split['texts']} texts, {split['unlabelled_rows']} rows not labelled, "
            f"{split['duplicate_rows']} duplicate rows, {split['near_duplicate_texts']} near-duplicate texts"
        )
        lines += [f"  {field}: {_counts(split[field])}" for field in ("aspect", "polarity") if split[field]]
        if disagreements := split["disagreements"]:
            lines.append(f"  rows that disagree on the polarity: {len(disagreements)} cases (--json lists all)")
        for case in disagreements[:_SHOWN_DISAGREEMENTS]:
            rows = "; ".join(f"{row['where'].rpartition(', ')[2]} {row['polarity']}" for row in case["rows"][:6])
            lines.append(f"    {case['text'][:40]!r} {case['aspect'] or ''}: {rows}")
    lines += [f"texts in both {pair}: {count}" for pair, count in found["overlap"].items()]
    lines += [f"labels that look alike: {one!r} and {other!r}" for one, other in found["near_identical_labels"]]
    if found["rare_labels"]:
        lines.append(f"labels with too few examples to learn well: {_counts(found['rare_labels'])}")
    return "\n".join(lines)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{label} {count}" for label, count in counts.items())
