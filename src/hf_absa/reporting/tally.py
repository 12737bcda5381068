"""Counting findings as they stream past: in all, by day and by group."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date

from hf_absa.inference.decoding import Finding

Label = tuple[str | None, str | None]


@dataclass
class Comment:
    """`groups` holds its group in each breakdown; `truth`, its labels where the model got them wrong."""

    text: str
    findings: list[Finding]
    row: int | None = None
    day: date | None = None
    groups: list[int] = field(default_factory=list)
    truth: list[Label] | None = None

    @property
    def labels(self) -> list[Label]:
        return [(finding["aspect"], finding["polarity"]) for finding in self.findings]


@dataclass
class Counts:
    """`complaints` counts comments, and `labels` findings, of which a comment may have several."""

    comments: int = 0
    complaints: int = 0
    labels: Counter[Label] = field(default_factory=Counter)

    def add(self, comments: int, complaints: int, labels: Iterable[Label]) -> None:
        self.comments += comments
        self.complaints += complaints
        self.labels.update(labels)

    def aspects(self, polarities: Collection[str] = ()) -> Counter[str | None]:
        """Count each aspect's findings: all, or those of some polarities."""
        found: Counter[str | None] = Counter()
        for (aspect, polarity), count in self.labels.items():
            if not polarities or polarity in polarities:
                found[aspect] += count
        return found

    def polarities(self, aspect: str | None = None) -> Counter[str | None]:
        """Count each polarity's findings: all, or those of one aspect."""
        found: Counter[str | None] = Counter()
        for label, count in self.labels.items():
            if aspect in (None, label[0]):
                found[label[1]] += count
        return found


class Tally:
    def __init__(self, negative: Collection[str]) -> None:
        self.negative = negative
        self.total = Counts()
        self.without_findings = 0
        self.days: dict[date | None, Counts] = defaultdict(Counts)
        self.groups: dict[tuple[int, int], Counts] = defaultdict(Counts)

    def add(self, comment: Comment) -> None:
        labels = comment.labels
        complains = any(polarity in self.negative for _, polarity in labels)
        self.without_findings += not labels
        for counts in (self.total, self.days[comment.day], *(self.groups[key] for key in enumerate(comment.groups))):
            counts.add(1, complains, labels)
