"""What labelled tables hold, and what is wrong with them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypedDict

from hf_absa.data.labels import is_labelled, label_fields, rows_by_split, unread_predictions
from hf_absa.data.schema import LabelledRow
from hf_absa.data.spelling import near_identical
from hf_absa.tables.table import Table
from hf_absa.text.normalization import canonical, group_id

# With fewer examples, a label is seldom learned and cannot be measured.
FEW_EXAMPLES = 10


class Disagreement(TypedDict):
    text: str
    aspect: str | None
    rows: list[dict[str, str | None]]


class RowAspects(TypedDict):
    where: str
    aspects: list[str]


class Repeat(TypedDict):
    text: str
    rows: list[RowAspects]


class SplitCounts(TypedDict):
    rows: int
    texts: int
    unlabelled_rows: int
    duplicate_rows: int
    near_duplicate_texts: int
    aspect: dict[str, int]
    polarity: dict[str, int]
    pairs: dict[str, int]
    disagreements: list[Disagreement]
    repeats_with_other_aspects: list[Repeat]


class UnreadColumns(TypedDict):
    columns: list[str]
    option: str


class Inspection(TypedDict):
    splits: dict[str, SplitCounts]
    overlap: dict[str, int]
    near_identical_labels: list[list[str]]
    rare_labels: dict[str, int]
    rare_pairs: dict[str, int]
    unread_predictions: list[UnreadColumns]


def inspect_splits(tables: Mapping[str, Table]) -> Inspection:
    splits = rows_by_split(tables)
    described = {name: _describe(rows) for name, rows in splits.items()}
    groups = {name: {group_id(row.text) for row in rows if row.text.strip()} for name, rows in splits.items()}
    aspects = sum((Counter(one["aspect"]) for one in described.values()), Counter[str]())
    polarities = sum((Counter(one["polarity"]) for one in described.values()), Counter[str]())
    pairs = sum((Counter(one["pairs"]) for one in described.values()), Counter[str]())
    unread = {how: columns for table in tables.values() for columns, how in [unread_predictions(table)] if columns}
    return Inspection(
        splits=described,
        overlap={f"{one} and {other}": len(groups[one] & groups[other]) for one, other in combinations(groups, 2)},
        near_identical_labels=[list(pair) for counts in (aspects, polarities) for pair in near_identical(counts)],
        rare_labels=_rare(aspects) | _rare(polarities),
        rare_pairs=_rare(pairs),
        unread_predictions=[UnreadColumns(columns=columns, option=how) for how, columns in unread.items()],
    )


def _rare(counts: Counter[str]) -> dict[str, int]:
    return {label: count for label, count in counts.most_common() if count < FEW_EXAMPLES}


def _describe(rows: Sequence[LabelledRow]) -> SplitCounts:
    fields = label_fields(rows)
    labelled = [row for row in rows if fields and is_labelled(row, fields)]
    by_aspect = defaultdict(list)
    for row in labelled:
        by_aspect[canonical(row.text), row.aspect].append(row)
    texts = {canonical(row.text) for row in rows} - {""}
    pairs = Counter(f"{row.aspect}:{row.polarity}" for row in labelled if row.aspect and row.polarity)
    return SplitCounts(
        rows=len(rows),
        texts=len(texts),
        unlabelled_rows=len(rows) - len(labelled),
        duplicate_rows=len(labelled) - len({(canonical(row.text), row.aspect, row.polarity) for row in labelled}),
        near_duplicate_texts=len(texts) - len({*map(group_id, texts)}),
        aspect=dict(Counter(row.aspect for row in labelled if row.aspect).most_common()),
        polarity=dict(Counter(row.polarity for row in labelled if row.polarity).most_common()),
        pairs=dict(pairs.most_common()),
        disagreements=[
            Disagreement(
                text=text, aspect=aspect, rows=[{"where": row.where, "polarity": row.polarity} for row in same]
            )
            for (text, aspect), same in by_aspect.items()
            if len({row.polarity for row in same}) > 1
        ],
        repeats_with_other_aspects=_repeats(labelled),
    )


def _repeats(rows: Sequence[LabelledRow]) -> list[Repeat]:
    """Return the texts whose rows give different aspects. Those whose rows lie apart may be slips, and come first."""
    by_text: dict[str, dict[int, RowAspects]] = defaultdict(dict)
    for row in rows:
        if row.aspect:
            own = by_text[canonical(row.text)].setdefault(row.row, RowAspects(where=row.where, aspects=[]))
            own["aspects"].append(row.aspect)
    differing = {
        text: same for text, same in by_text.items() if len({frozenset(one["aspects"]) for one in same.values()}) > 1
    }
    ordered = sorted(differing, key=lambda text: max(differing[text]) - min(differing[text]) < len(differing[text]))
    return [Repeat(text=text, rows=list(differing[text].values())) for text in ordered]
