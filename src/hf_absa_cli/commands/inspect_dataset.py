"""`hf-absa data inspect`."""

from typing import Any

from hf_absa_cli.options import Commands, add_command, add_data

_SHOWN_DISAGREEMENTS = 5


def add(commands: Commands) -> None:
    inspect = add_command(commands, "inspect", "inspect_dataset", "count the labels; find duplicates and misspellings")
    add_data(inspect)
    inspect.add_argument("--json", action="store_true", help="print everything, as JSON")
    inspect.set_defaults(show=_inspection)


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
