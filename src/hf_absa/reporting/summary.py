"""How many comments have each aspect and polarity, with margins where labels allow. docs/report.md has the rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypedDict

import numpy as np

from hf_absa.evaluation.counts import Count, Observations, counts_differ, estimate_count
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding
from hf_absa.reporting.basis import explain_counts
from hf_absa.reporting.comments import Comment, Label, labels_of
from hf_absa.reporting.known_labels import KnownLabels
from hf_absa.tables.cells import cell_text
from hf_absa.tables.table import Row, Table


class CountRow(TypedDict):
    """`low` and `high` bound `count` at 95%. They are None where no labels allow a bound."""

    aspect: str | None
    polarity: str | None
    count: float
    low: float | None
    high: float | None


class _Outcome(NamedTuple):
    """All that counting needs of a comment. `true` is None unless a person labelled it."""

    found: frozenset[Label]
    true: frozenset[Label] | None
    is_random: bool


class Summary:
    """The counts of one table. Pass its rows through `comments`, and then ask.

    Attributes:
        labels: The labels that bear on the table.
        total: The number of comments.
        blank: The number of rows with no text.
    """

    def __init__(self, analyzer: Analyzer, table: Table) -> None:
        self.labels = KnownLabels(analyzer, table)
        self.total = self.blank = 0
        self._label_space = analyzer.config.label_space
        self._table = table
        self._outcomes: Counter[_Outcome] = Counter()

    def comments(self, analysed: Iterable[tuple[Row, list[Finding]]]) -> Iterator[tuple[Comment, Row]]:
        """Count the rows that are comments, and yield each with a person's labels attached."""
        column = self._table.text_position or 0
        for row, findings in analysed:
            number, text = row[0], cell_text(row[1][column])
            if not text.strip():
                self.blank += 1
            elif number not in self.labels.in_file.extra_rows:
                comment = Comment(text, findings, number)
                labelled = self.labels.attach(comment)
                true = frozenset(comment.labels) if comment.overruled else None
                self._outcomes[
                    _Outcome(frozenset(labels_of(findings)), true, bool(labelled and labelled.is_random))
                ] += 1
                self.total += 1
                yield comment, row

    @property
    def labelled(self) -> int:
        """The number of comments that a person labelled."""
        return sum(count for outcome, count in self._outcomes.items() if outcome.true is not None)

    @property
    def is_exact(self) -> bool:
        return self.labelled == self.total

    @property
    def is_checked(self) -> bool:
        """Whether the counts have bounds."""
        return self.is_exact or bool(self._sample)

    def rows(self) -> list[CountRow]:
        """Return a row for each of the model's labels, in the model's order."""
        counts = ((label, self.estimate([label])) for label in self._label_space)
        return [
            CountRow(aspect=aspect, polarity=polarity, count=one.count, low=one.low, high=one.high)
            for (aspect, polarity), one in counts
        ]

    def estimate(self, labels: Collection[Label]) -> Count:
        """Estimate how many comments have at least one of these labels."""
        # Labels that are not random cannot correct the model, but the count cannot contradict them.
        least = sum(count for one, count in self._outcomes.items() if one.true and not one.true.isdisjoint(labels))
        most = least + self.total - self.labelled

        def possible(value: float) -> float:
            return float(min(max(value, least), most))

        count, low, high = estimate_count(*self._observations(labels))
        if low is None or high is None:
            return Count(possible(count), None, None)
        return Count(possible(count), possible(low), possible(high))

    def differ(self, first: Collection[Label], second: Collection[Label]) -> bool:
        """Whether the labels show that two counts are not the same."""
        return counts_differ(self._observations(first), self._observations(second))

    def basis(self) -> list[str]:
        """Return sentences that say what the counts rest on, the most important first."""
        return explain_counts(self.labels, self._sample, self.labelled, self.total)

    @cached_property
    def _sample(self) -> list[tuple[set[Label], set[Label]]]:
        """The model's answer and the person's label, for each text of the random sample."""
        return [
            (set(labels_of(answer.findings)), set(self.labels.true_labels(one)))
            for one in self.labels.random_sample()
            if (answer := one.held_out or one.comment)
        ]

    def _observations(self, labels: Collection[Label]) -> Observations:
        # To take the searched comments out of those that the sample stands for would count their kind twice.
        only_random = bool(self._sample) and not self.is_exact
        found = [not one.found.isdisjoint(labels) for one in self._outcomes]
        known = [
            np.nan if one.true is None or (only_random and not one.is_random) else not one.true.isdisjoint(labels)
            for one in self._outcomes
        ]
        repeats = np.array(list(self._outcomes.values()), int)
        return Observations(
            np.repeat(found, repeats),
            [not answer.isdisjoint(labels) for answer, _ in self._sample],
            [not true.isdisjoint(labels) for _, true in self._sample],
            np.repeat(known, repeats),
        )


def summarize_rows(analyzer: Analyzer, table: Table, analysed: Iterable[tuple[Row, list[Finding]]]) -> Summary:
    """Return the summary of a table, given each of its rows with the model's findings."""
    summary = Summary(analyzer, table)
    for _ in summary.comments(analysed):
        pass
    return summary
