"""Labels are few and short. What is not is rather a column of ids, scores, terms or remarks."""

import re
from collections import Counter

MAX_LABELS = {"aspect": 200, "polarity": 50}
MAX_LABEL_LENGTH = 80
# With this many labels, and hardly one that occurs twice, there is nothing to learn.
_MANY, _UNREPEATED_SHARE = 20, 0.8
_WRITTEN_OUT = re.compile(r"""[\[{]['"\[{]|['"\]}][\]}]""")


def why_not_labels(counts: Counter[str], field: str, as_typed: bool = False) -> str | None:
    """Return the reason, if there is one. With `as_typed`, only the limits count."""
    examples = ", ".join(repr(label[:30]) for label in list(counts)[:3])
    if len(counts) > MAX_LABELS[field]:
        return f"over {MAX_LABELS[field]} different values, which is the limit, such as {examples}"
    if long := next((label for label in counts if len(label) > MAX_LABEL_LENGTH), None):
        return f"values of over {MAX_LABEL_LENGTH} characters, which is the limit, such as {long[:30] + '…'!r}"
    if nested := next((label for label in counts if _WRITTEN_OUT.search(label)), None):
        return f"lists or objects in a notation that cannot be read, such as {nested!r}"
    if not as_typed and len(counts) >= max(_MANY, _UNREPEATED_SHARE * counts.total()):
        return f"{len(counts)} different values in {counts.total()} cells, such as {examples}"
    return None
