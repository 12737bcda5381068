"""The aspects in order of their complaints, and which of them share first place."""

from dataclasses import dataclass

from hf_absa.evaluation.counts import Count
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.reporting.comments import Label
from hf_absa.reporting.summary import Summary


@dataclass(frozen=True)
class AspectCounts:
    """One aspect's estimates. For a model with no negative polarity, `complaints` are all of its mentions."""

    aspect: str | None
    mentions: Count
    complaints: Count
    polarities: dict[str | None, Count]


@dataclass(frozen=True)
class Ranking:
    """The estimates that the page shows.

    Attributes:
        aspects: Those that are mentioned or may be, the most complained about first.
        leaders: The first, and those that cannot be told apart from it. Empty if there are no complaints.
        complaints: The comments that complain about anything.
    """

    aspects: list[AspectCounts]
    leaders: list[AspectCounts]
    complaints: Count


def rank_aspects(summary: Summary, config: AbsaConfig, negative: list[str]) -> Ranking:
    def labels(aspect: str | None, polarities: list[str]) -> list[Label]:
        return [label for label in config.label_space if label[0] == aspect and label[1] in (polarities or label[1:])]

    def counts(aspect: str | None) -> AspectCounts:
        each = {polarity: summary.estimate([(aspect, polarity)]) for _, polarity in labels(aspect, [])}
        return AspectCounts(
            aspect, summary.estimate(labels(aspect, [])), summary.estimate(labels(aspect, negative)), each
        )

    def ties(first: AspectCounts, other: AspectCounts) -> bool:
        if not summary.is_checked:
            return first.complaints.count == other.complaints.count
        return other is first or not summary.differ(labels(first.aspect, negative), labels(other.aspect, negative))

    names = list(dict.fromkeys(aspect for aspect, _ in config.label_space))
    aspects = sorted(map(counts, names), key=lambda one: (-one.complaints.count, -one.mentions.count))
    leaders = [one for one in aspects if ties(aspects[0], one)] if round(aspects[0].complaints.count) else []
    complaints = summary.estimate([label for name in names for label in labels(name, negative)])
    return Ranking([one for one in aspects if one.mentions.count or one.mentions.high], leaders, complaints)
