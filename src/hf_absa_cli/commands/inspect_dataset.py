"""`hf-absa data inspect`."""

from typing import TYPE_CHECKING

from hf_absa_cli.options import Commands, add_command, add_data

if TYPE_CHECKING:
    from hf_absa.data.inspection import Inspection, SplitCounts

_SHOWN_CASES, _SHOWN_ROWS = 5, 6


def add(commands: Commands) -> None:
    inspect = add_command(commands, "inspect", "inspect_dataset", "count the labels; find duplicates and misspellings")
    add_data(inspect)
    inspect.add_argument("--json", action="store_true", help="print everything, as JSON")
    inspect.set_defaults(show=_inspection)


def _inspection(found: "Inspection") -> str:
    lines = [line for name, split in found["splits"].items() for line in _split(name, split)]
    lines += [f"texts in both {pair}: {count}" for pair, count in found["overlap"].items()]
    lines += [f"labels that look alike: {one!r} and {other!r}" for one, other in found["near_identical_labels"]]
    if found["rare_labels"]:
        lines.append(f"labels with too few examples to learn well: {_counts(found['rare_labels'])}")
    if found["rare_pairs"]:
        lines.append(f"rare pairs of aspect and polarity: {_counts(found['rare_pairs'])}")
    lines += [
        f"not read as labels, since they are a model's answers: {', '.join(unread['columns'])}. "
        f"If you have checked them, add {unread['option']}"
        for unread in found["unread_predictions"]
    ]
    return "\n".join(lines)


def _split(name: str, split: "SplitCounts") -> list[str]:
    lines = [
        f"{name}: {split['rows']} rows, {split['texts']} texts, {split['unlabelled_rows']} rows not labelled, "
        f"{split['duplicate_rows']} duplicate rows, {split['near_duplicate_texts']} near-duplicate texts"
    ]
    fields = {"aspect": split["aspect"], "polarity": split["polarity"]}
    lines += [f"  {field}: {_counts(counts)}" for field, counts in fields.items() if counts]
    if disagreements := split["disagreements"]:
        lines.append(f"  rows that disagree on the polarity: {len(disagreements)} cases (--json lists all)")
    for case in disagreements[:_SHOWN_CASES]:
        rows = _rows([(str(row["where"]), str(row["polarity"])) for row in case["rows"]])
        lines.append(f"    {case['text'][:40]!r} {case['aspect'] or ''}: {rows}")
    if repeats := split["repeats_with_other_aspects"]:
        lines.append(
            f"  texts that repeat with different aspects, and so have them all: {len(repeats)} (--json lists all)"
        )
    for repeat in repeats[:_SHOWN_CASES]:
        rows = _rows([(row["where"], ", ".join(row["aspects"])) for row in repeat["rows"]])
        lines.append(f"    {repeat['text'][:40]!r}: {rows}")
    return lines


def _rows(labels: list[tuple[str, str]]) -> str:
    """Take each row's place and label. The file is named only if the rows are in several."""
    places = [where.rpartition(", ") for where, _ in labels]
    several = len({file for file, _, _ in places}) > 1
    shown = [f"{where if several else row} {label}" for (where, label), (_, _, row) in zip(labels, places, strict=True)]
    return "; ".join(shown[:_SHOWN_ROWS])


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{label} {count}" for label, count in counts.items())
