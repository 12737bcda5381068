"""A comment with the model's findings and, where a person gave them, its labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from hf_absa.data.schema import Opinion
from hf_absa.inference.decoding import Finding, Findings

# (aspect, polarity), with None for the half that a model's task lacks.
Label = tuple[str | None, str | None]


@dataclass
class Comment:
    """One row of the data that has a text.

    Attributes:
        text: The text, as it is in the data.
        findings: The model's answer.
        row: The row's number in the table.
        own_labels: What a person labelled it with, if anyone did. An empty list says that it has no aspect.
        overruled: Whether `own_labels` are of the model's kind, and so count in place of the findings.
        day: Its date.
        groups: Its group in each breakdown.
        themes: The numbers of the themes that it belongs to.
    """

    text: str
    findings: list[Finding]
    row: int = 0
    own_labels: list[Label] | None = None
    overruled: bool = False
    day: date | None = None
    groups: list[int] = field(default_factory=list)
    themes: list[int] = field(default_factory=list)

    @property
    def labels(self) -> list[Label]:
        """The labels that the comment is counted under."""
        return (self.own_labels or []) if self.overruled else labels_of(self.findings)

    @property
    def unread(self) -> bool:
        """Whether it has no labels because the model could not read it."""
        return isinstance(self.findings, Findings) and self.findings.unread and not self.overruled


def labels_of(opinions: Iterable[Opinion]) -> list[Label]:
    """Return the labels of a text's findings, or of its true opinions."""
    return [(one["aspect"], one["polarity"]) for one in opinions]
