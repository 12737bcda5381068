"""Choosing the comments that the page holds, and marking their evidence."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from time import monotonic

from hf_absa.inference.analyzer import Analyzer
from hf_absa.reporting.comments import Comment, Label, labels_of
from hf_absa.reporting.tally import Tally
from hf_absa.tables.writers import chunked

MOST_COMMENTS = 10_000
_SUREST_OF_EACH = 3


class Sample:
    """An even draw from the whole file, plus the surest few of each label, so that rare ones have examples."""

    def __init__(self) -> None:
        self._drawn: list[tuple[float, int, Comment]] = []
        self._surest: dict[Label, list[tuple[float, int, Comment]]] = defaultdict(list)

    def add(self, comment: Comment) -> None:
        _keep_highest(self._drawn, MOST_COMMENTS, _random_key(comment), comment)
        scores = dict(zip(labels_of(comment.findings), (one["score"] for one in comment.findings), strict=True))
        for label in comment.labels:
            if all(comment.text != other.text for *_, other in self._surest[label]):
                _keep_highest(self._surest[label], _SUREST_OF_EACH, scores.get(label, 0), comment)

    def ordered(self, tally: Tally) -> list[Comment]:
        """Return the surest, commonest complaint first, and then the draw: wherever it is cut, it stays fair."""

        def order(label: Label) -> tuple[bool, int]:
            return label[1] not in tally.negative, -tally.total.matching[label[0] or "", label[1] or ""]

        heaps = [*(self._surest[label] for label in sorted(self._surest, key=order)), self._drawn]
        comments = {comment.row: comment for heap in heaps for *_, comment in sorted(heap, reverse=True)}
        return list(comments.values())[:MOST_COMMENTS]


def mark_evidence(comments: Sequence[Comment], analyzer: Analyzer, seconds: float) -> None:
    """Add the evidence that is missing, from the first comment on, for so long: it may cost a pass for each word."""
    deadline = monotonic() + seconds
    lacking = (comment for comment in comments if any("evidence" not in one for one in comment.findings))
    for some in chunked(lacking, 32):
        for comment, again in zip(some, analyzer([one.text for one in some], evidence=True), strict=True):
            evidence = {label: one["evidence"] for label, one in zip(labels_of(again), again, strict=True)}
            for label, finding in zip(labels_of(comment.findings), comment.findings, strict=True):
                finding["evidence"] = evidence.get(label, [])
        if monotonic() >= deadline:
            return


def _keep_highest(heap: list[tuple[float, int, Comment]], size: int, key: float, comment: Comment) -> None:
    (heapq.heappush if len(heap) < size else heapq.heappushpop)(heap, (key, -comment.row, comment))


def _random_key(comment: Comment) -> int:
    """A hash, so that each run draws the same comments."""
    return int.from_bytes(blake2b(f"{comment.row} {comment.text}".encode(), digest_size=8).digest())
