"""Choosing the comments that the page holds, and marking their evidence."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from time import monotonic
from typing import Any

from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.evidence import add_evidence
from hf_absa.reporting.tally import Comment, Label, Tally
from hf_absa.tables.writers import chunked

MOST_COMMENTS = 2000
MOST_CHARACTERS = 1000
_SUREST_OF_EACH = 3
_LEAD_IN = 200


class _Best:
    """The comments with the highest keys, each text once."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.comments: dict[str, Comment] = {}
        self._heap: list[tuple[Any, str]] = []

    def offer(self, key: Any, comment: Comment) -> None:
        if comment.text not in self.comments:
            self.comments[comment.text] = comment
            heapq.heappush(self._heap, (key, comment.text))
            if len(self._heap) > self.size:
                del self.comments[heapq.heappop(self._heap)[1]]


class Sample:
    """An even draw from the whole file, plus the surest few of each label, so that rare ones have examples."""

    def __init__(self) -> None:
        self._drawn = _Best(MOST_COMMENTS)
        self._surest: dict[Label, _Best] = defaultdict(lambda: _Best(_SUREST_OF_EACH))

    def add(self, comment: Comment) -> None:
        self._drawn.offer(_lot(comment), comment)
        for label, finding in zip(comment.labels, comment.findings, strict=True):
            self._surest[label].offer(finding["score"], comment)

    def ordered(self, tally: Tally) -> list[Comment]:
        """Return the surest, commonest complaint first, and then the draw: wherever it is cut, it stays fair."""
        labels = sorted(self._surest, key=lambda label: (label[1] not in tally.negative, -tally.total.labels[label]))
        surest = [comment for label in labels for comment in self._surest[label].comments.values()]
        drawn = sorted(self._drawn.comments.values(), key=_lot)
        return list({comment.text: comment for comment in surest + drawn}.values())[:MOST_COMMENTS]


def mark_evidence(comments: Sequence[Comment], analyzer: Analyzer, seconds: float) -> None:
    """Mark evidence from the first comment on, for so long: it costs a forward pass for each word."""
    deadline = monotonic() + seconds
    for some in chunked((comment for comment in comments if comment.findings), 8):
        add_evidence([one.text for one in some], [one.findings for one in some], analyzer.logits, analyzer.config)
        if monotonic() >= deadline:
            return


def as_shown(comment: Comment) -> dict[str, Any]:
    """Return what the page's script draws. A long text is cut to the part that holds its first evidence."""
    spans = [span for finding in comment.findings for span in finding.get("evidence", [])]
    start = max(0, min(spans[0]["start"] - _LEAD_IN, len(comment.text) - MOST_CHARACTERS)) if spans else 0
    end = start + MOST_CHARACTERS
    opening, closing = "…" * (start > 0), "…" * (end < len(comment.text))
    shift = len(opening) - start
    findings = [
        [
            finding["aspect"],
            finding["polarity"],
            round(100 * finding["score"]),
            [[span["start"] + shift, span["end"] + shift] for span in finding.get("evidence", [])],
        ]
        for finding in comment.findings
    ]
    shown = {"text": opening + comment.text[start:end] + closing, "findings": findings, "groups": comment.groups}
    optional = {"row": comment.row, "day": comment.day and comment.day.isoformat(), "truth": comment.truth}
    return shown | {key: value for key, value in optional.items() if value is not None}


def _lot(comment: Comment) -> bytes:
    """A hash, so that each run draws the same comments."""
    return blake2b(comment.text.encode(), digest_size=8).digest()
