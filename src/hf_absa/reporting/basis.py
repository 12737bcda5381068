"""Saying what the counts rest on, for the page, the summary sheet and the log alike."""

from collections import Counter
from collections.abc import Sequence

from hf_absa.reporting.comments import Label
from hf_absa.reporting.known_labels import KnownLabels, LabelledText
from hf_absa.tables.cells import listed

_FEWEST_TO_NOTICE = 3


def explain_counts(
    labels: KnownLabels, sample: Sequence[tuple[set[Label], set[Label]]], labelled: int, total: int
) -> list[str]:
    """Return the sentences.

    Args:
        labels: The labels that bear on the comments.
        sample: The model's answer and the person's label, for each text of the random sample.
        labelled: How many comments a person labelled.
        total: How many comments there are.
    """
    if not total:
        return []
    if labelled == total:
        return ["Every comment is labelled, so the counts are those of the labels.", *_assumed(labels.present())]
    if sample:
        first = (
            "The counts are estimates with 95% margins: the model's counts, corrected by its errors on "
            f"{len(sample):,} labelled text{'s' * (len(sample) != 1)} that it answered without having learned them."
        )
    else:
        first = (
            "The counts are unchecked: they are the model's own, have no margins, and may be far off. "
            "Label 100 or more comments, picked at random, to correct them. On the labelling page, only those shown "
            "with no suggestion count, which are 3 in 10."
        )
    own = [f"Labelled comments ({labelled:,}) count as they were labelled."] if labelled else []
    return [first, *_assumed(labels.random_sample()), *_never_labelled(sample), *_unused(labels.present()), *own]


def _assumed(texts: Sequence[LabelledText]) -> list[str]:
    unknown = sum(not one.is_known for one in texts)
    return [f"Labels of unknown origin ({unknown:,}) are taken as a random sample."] if unknown else []


def _never_labelled(sample: Sequence[tuple[set[Label], set[Label]]]) -> list[str]:
    """Labels from before an aspect was added say, wrongly, that no comment has it."""
    found = Counter(aspect for answer, _ in sample for aspect, _ in answer)
    given = {aspect for _, true in sample for aspect, _ in true}
    names = [aspect for aspect, count in found.items() if aspect and aspect not in given and count >= _FEWEST_TO_NOTICE]
    if not names:
        return []
    return [
        f"None of those labels names {listed(names)}, which the model finds among them. "
        "The count of an aspect that was not looked for is too low."
    ]


def _unused(texts: Sequence[LabelledText]) -> list[str]:
    reasons = Counter(filter(None, map(_why_unused, texts)))
    counted = "; ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return [f"Labels that cannot check the model: {counted}."] if reasons else []


def _why_unused(text: LabelledText) -> str | None:
    if text.by_model:
        return "given by a model"
    if not text.is_random:
        return "searched for or given after a suggestion"
    if not text.complete:
        return "lacking an aspect or a polarity"
    if text.has_fair_answer:
        return None
    return "learned by the model" if text.learned else "perhaps learned, as the model does not list its training texts"
