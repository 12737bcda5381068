"""Counting comments as they stream past: in all, by day and by group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from hf_absa.reporting.comments import Comment

# An aspect and a polarity, as the page's menus choose them. Either may be ANY.
Selection = tuple[str, str]
ANY = ""
# Menu entries that are none of a model's labels.
NO_LABEL, UNREAD, ANY_NEGATIVE = "(none)", "(unread)", "(complaints)"


@dataclass
class Counts:
    """How many comments there are, and how many match each selection. A comment counts once in each."""

    comments: int = 0
    matching: Counter[Selection] = field(default_factory=Counter)

    def add(self, comments: int, matching: Iterable[Selection]) -> None:
        self.comments += comments
        self.matching.update(matching)


class Tally:
    """`complaint` is the polarity that selects complaints. It is ANY if the model has no negative one."""

    def __init__(self, negative: Sequence[str]) -> None:
        self.negative = negative
        self.complaint = ANY_NEGATIVE if len(negative) > 1 else next(iter(negative), ANY)
        self.total = Counts()
        self.days: dict[date | None, Counts] = defaultdict(Counts)
        self.groups: dict[tuple[int, int], Counts] = defaultdict(Counts)

    def add(self, comment: Comment) -> None:
        selections = self.selections(comment)
        for counts in (self.total, self.days[comment.day], *(self.groups[key] for key in enumerate(comment.groups))):
            counts.add(1, selections)

    def complains(self, comment: Comment) -> bool:
        return any(polarity in self.negative for _, polarity in comment.labels)

    def selections(self, comment: Comment) -> set[Selection]:
        """Return each selection that the comment matches."""
        found = {(ANY, ANY)}
        if not (labels := comment.labels):
            found.add((UNREAD if comment.unread else NO_LABEL, ANY))
        for aspect, polarity in labels:
            polarities = {ANY, polarity or ANY, self.complaint if polarity in self.negative else ANY}
            found.update((one, other) for one in {ANY, aspect or ANY} for other in polarities)
        return found
