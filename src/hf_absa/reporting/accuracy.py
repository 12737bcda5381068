"""How well the model agrees with the file's labels, and where it is surest and wrong."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from hf_absa.data.schema import Example, label_names
from hf_absa.evaluation.metric import compute_scores
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding, decode
from hf_absa.reporting.tally import Comment
from hf_absa.reporting.truth import Truth
from hf_absa.storage.folder import seen_groups
from hf_absa.text.normalization import group_id

MOST_SCORED = 10_000
_MOST_MISTAKES = 20
_MOST_CLASSES = 60


@dataclass
class Accuracy:
    """Counts of texts, and the scores. `seen` is None if the model does not say what it was trained on."""

    labelled: int
    seen: int | None
    scored: int
    unknown: list[str] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)
    mistakes: list[Comment] = field(default_factory=list)

    def confusion(self, level: str) -> tuple[list[str], list[list[int]]]:
        """Return the classes that occur, the commonest if there are too many, and their matrix."""
        names, matrix = (self.scores[f"{level}_confusion"][key] for key in ("labels", "matrix"))
        uses = [sum(matrix[at]) + sum(row[at] for row in matrix) for at in range(len(names))]
        kept = sorted(sorted((at for at, count in enumerate(uses) if count), key=lambda at: -uses[at])[:_MOST_CLASSES])
        return [names[at] for at in kept], [[matrix[row][column] for column in kept] for row in kept]


def measure(analyzer: Analyzer, truth: Truth) -> Accuracy | None:
    if not truth.examples:
        return None
    config = analyzer.config
    seen = seen_groups(config.name_or_path or "") or None
    unseen = [example for example in truth.examples if not seen or group_id(example["text"]) not in seen]
    examples = unseen[:: (len(unseen) - 1) // MOST_SCORED + 1 or 1]
    result = Accuracy(len(truth.examples), None if seen is None else len(truth.examples) - len(unseen), len(examples))
    if not examples:
        return result

    exact = analyzer.shared()
    exact.precision = "fp32"  # as in `evaluate`, so that the two agree
    logits = exact.logits([example["text"] for example in examples])
    findings, candidates = decode(logits, config), decode(logits, config, 0)
    references = [example["aspects"] for example in examples]
    if "aspect" in truth.fields:
        result.scores = compute_scores(findings, references, candidates)
    else:
        # With no aspect to go by, the likeliest finding speaks for the whole text.
        findings = [found[:1] for found in candidates]
        result.scores = compute_scores([[{**one, "aspect": None} for one in found] for found in findings], references)
    names = {name for role in truth.fields for name in label_names(examples, role)}
    result.unknown = sorted(names - {*config.aspects, *config.polarities})
    result.mistakes = _mistakes(examples, findings, truth.fields)
    return result


def _mistakes(examples: list[Example], findings: list[list[Finding]], fields: Collection[str]) -> list[Comment]:
    """Rank by the score of the surest wrong finding; a text that only lacks one comes last."""

    def label(opinion: Any) -> tuple[str, ...]:
        return tuple(opinion[role] for role in fields)

    ranked = []
    for example, found in zip(examples, findings, strict=True):
        true = set(map(label, example["aspects"]))
        if true != set(map(label, found)):
            sureness = max((one["score"] for one in found if label(one) not in true), default=0)
            truth = [(one["aspect"], one["polarity"]) for one in example["aspects"]]
            ranked.append((sureness, Comment(example["text"], found, truth=truth)))
    return [comment for _, comment in sorted(ranked, key=lambda pair: -pair[0])[:_MOST_MISTAKES]]
