"""What labelled tables hold, and what is wrong with them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from hf_absa.data.labels import all_rows, is_labelled, label_fields
from hf_absa.data.schema import TASK_FIELDS, LabelledRow
from hf_absa.data.spelling import near_identical
from hf_absa.tables.table import Table
from hf_absa.text.normalization import canonical, group_id

# With fewer examples, a label is seldom learned and cannot be measured.
FEW_EXAMPLES = 10


def inspect_splits(tables: dict[str, Table]) -> dict[str, Any]:
    """Return the counts of each split, the splits' overlap, and the labels that look alike or are rare."""
    splits = {name: all_rows(table) for name, table in tables.items()}
    described = {name: _describe(rows) for name, rows in splits.items()}
    groups = {name: {group_id(row.text) for row in rows if row.text.strip()} for name, rows in splits.items()}
    totals: list[Counter[str]] = [
        sum((Counter(one[field]) for one in described.values()), Counter()) for field in TASK_FIELDS["joint"]
    ]
    return {
        "splits": described,
        "overlap": {f"{one} and {other}": len(groups[one] & groups[other]) for one, other in combinations(groups, 2)},
        "near_identical_labels": [list(pair) for counts in totals for pair in near_identical(counts)],
        "rare_labels": {label: count for counts in totals for label, count in counts.items() if count < FEW_EXAMPLES},
    }


def _describe(rows: Sequence[LabelledRow]) -> dict[str, Any]:
    fields = label_fields(rows)
    labelled = [row for row in rows if fields and is_labelled(row, fields)]
    by_aspect = defaultdict(list)
    for row in labelled:
        by_aspect[canonical(row.text), row.aspect].append(row)
    texts = {canonical(row.text) for row in rows} - {""}
    return {
        "rows": len(rows),
        "texts": len(texts),
        "unlabelled_rows": len(rows) - len(labelled),
        "duplicate_rows": len(labelled) - len({(canonical(row.text), row.aspect, row.polarity) for row in labelled}),
        "near_duplicate_texts": len(texts) - len({*map(group_id, texts)}),
        "aspect": dict(Counter(row.aspect for row in labelled if row.aspect).most_common()),
        "polarity": dict(Counter(row.polarity for row in labelled if row.polarity).most_common()),
        "disagreements": [
            {"text": text, "aspect": aspect, "rows": [{"where": row.where, "polarity": row.polarity} for row in same]}
            for (text, aspect), same in by_aspect.items()
            if len({row.polarity for row in same}) > 1
        ],
    }
