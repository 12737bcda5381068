"""How well the model agrees with the labels, and where it is surest and wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hf_absa.evaluation.metric import compute_scores
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding, decode
from hf_absa.reporting.comments import Comment, labels_of
from hf_absa.reporting.known_labels import KnownLabels, LabelledText
from hf_absa.storage.record import Metrics

MOST_SCORED = 10_000
_MOST_MISTAKES = 20
_MOST_CLASSES = 60

# Which labels the scores are on, from the most telling to the least.
Basis = Literal["random", "not random", "perhaps learned", "other comments"]


@dataclass
class Accuracy:
    """The scores, and what they rest on.

    Attributes:
        labelled: How many of the data's texts have labels.
        learned: How many of those are left out because the model was trained or tuned on them.
        basis: Which labels are scored.
        scored: How many texts are scored.
        held_out: How many of those are scored on what the model answered before learning them.
        by_model: How many of those were labelled by a model.
        fields: The halves of a label that are scored.
        unknown: Aspects and polarities in the labels that the model lacks.
        scores: What `compute_scores` gives, with intervals.
        mistakes: The surest wrong answers. Each comment's `own_labels` are the right ones.
    """

    labelled: int
    learned: int
    basis: Basis = "random"
    scored: int = 0
    held_out: int = 0
    by_model: int = 0
    fields: Sequence[str] = ()
    unknown: list[str] = field(default_factory=list)
    scores: Metrics = field(default_factory=dict)
    mistakes: list[Comment] = field(default_factory=list)

    def confusion(self, level: str) -> tuple[list[str], list[list[int]]]:
        """Return the classes that occur, the commonest if there are too many, and their matrix."""
        names, matrix = (self.scores[f"{level}_confusion"][key] for key in ("labels", "matrix"))
        uses = [sum(matrix[at]) + sum(row[at] for row in matrix) for at in range(len(names))]
        kept = sorted(sorted((at for at, count in enumerate(uses) if count), key=lambda at: -uses[at])[:_MOST_CLASSES])
        return [names[at] for at in kept], [[matrix[row][column] for column in kept] for row in kept]


def measure(analyzer: Analyzer, labels: KnownLabels) -> Accuracy | None:
    """Score the model, once `labels` has been shown every comment. Return None if there are no labels at all."""
    present = labels.present()
    result = Accuracy(len(present), sum(one.learned is True and not _is_fair(one) for one in present))
    result.basis, texts = _choose(present, labels)
    if not texts:
        return result if present else None
    texts = texts[:: (len(texts) - 1) // MOST_SCORED + 1]
    result.scored = len(texts)
    result.held_out = sum(one.held_out is not None for one in texts)
    result.by_model = sum(one.by_model for one in texts)
    result.fields = labels.fields if texts[0].complete else labels.in_file.fields

    findings, candidates = _answers(analyzer, texts)
    references = [one.opinions for one in texts]
    if "aspect" in result.fields:
        result.scores = compute_scores(findings, references, candidates, intervals=True)
    else:
        # With no aspect to go by, the likeliest finding speaks for the whole text.
        findings = [(found or others)[:1] for found, others in zip(findings, candidates, strict=True)]
        whole = [[{**one, "aspect": None} for one in found] for found in findings]
        result.scores = compute_scores(whole, references, intervals=True)
    opinions: list[Mapping[str, Any]] = [one for some in references for one in some]
    names = {one[role] for role in result.fields for one in opinions}
    result.unknown = sorted(names - {None, *analyzer.config.aspects, *analyzer.config.polarities})
    if result.basis != "other comments":
        result.mistakes = _mistakes(texts, findings, result.fields)
    return result


def _is_fair(text: LabelledText) -> bool:
    """As in `evaluate`, the texts that tuned the model do not score it."""
    return text.held_out.split != "validation" if text.held_out else text.learned is False


def _choose(present: list[LabelledText], labels: KnownLabels) -> tuple[Basis, list[LabelledText]]:
    fair = list(filter(_is_fair, present))
    choices: list[tuple[Basis, list[LabelledText]]] = [
        ("random", [one for one in fair if one.is_random]),
        ("not random", fair),
        ("perhaps learned", [one for one in present if one.learned is None and not one.held_out]),
        ("other comments", [one for one in labels.texts.values() if one.held_out and _is_fair(one)]),
    ]
    basis, texts = next((choice for choice in choices if choice[1]), choices[0])
    return basis, [one for one in texts if one.complete] or texts


def _answers(analyzer: Analyzer, texts: list[LabelledText]) -> tuple[list[Any], list[Any]]:
    """Return each text's findings, and its likeliest polarity for every aspect."""
    at_hand = list(map(_answer_at_hand, texts))
    exact = analyzer.shared().exact()  # as in `evaluate`, so that the two agree
    logits = exact.logits(
        [one.comment.text for one, known in zip(texts, at_hand, strict=True) if one.comment and not known]
    )
    fresh = zip(decode(logits, analyzer.config), decode(logits, analyzer.config, 0), strict=True)
    answers = [known or next(fresh) for known in at_hand]
    return [findings for findings, _ in answers], [candidates for _, candidates in answers]


def _answer_at_hand(text: LabelledText) -> tuple[list[Any], list[Any]] | None:
    if text.held_out:
        return text.held_out.findings, text.held_out.polarities
    # Half a label needs no polarities of unreported aspects, which spares reading a whole rated export twice.
    if text.comment and text.comment.findings and not text.complete:
        return text.comment.findings, text.comment.findings
    return None


def _mistakes(texts: list[LabelledText], findings: list[list[Finding]], fields: Sequence[str]) -> list[Comment]:
    """Rank by the score of the surest wrong finding; a text that only lacks one comes last."""

    def label(opinion: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(opinion[role] for role in fields)

    ranked = []
    for text, found in zip(texts, findings, strict=True):
        true = set(map(label, text.opinions))
        if text.comment and true != set(map(label, found)):
            confidence = max((one.get("score", 0) for one in found if label(one) not in true), default=0)
            ranked.append((confidence, replace(text.comment, findings=found, own_labels=labels_of(text.opinions))))
    return [comment for _, comment in sorted(ranked, key=lambda pair: -pair[0])[:_MOST_MISTAKES]]
