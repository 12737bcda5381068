"""A model's answers to labelled texts that it has not learned, and the scores of such answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from hf_absa.data.label_origin import Origin
from hf_absa.data.schema import Example
from hf_absa.evaluation.scoring import score_answers
from hf_absa.inference.decoding import Finding, decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import label_probabilities
from hf_absa.storage.held_out import HeldOut, HeldOutSplit, Label, ScoredLabel
from hf_absa.storage.record import Metrics
from hf_absa.text.normalization import group_id

_DIGITS = 5


@dataclass(frozen=True)
class AnswerWriter:
    """Turns logits into `HeldOut` answers.

    Attributes:
        labels: The saved model's labels. A fold's model may lack a rare one, whose probability is then 0.
        origins: The origin of each labelled text, by its group id.
    """

    labels: Sequence[tuple[str | None, str | None]]
    origins: Mapping[str, Origin]

    def __call__(
        self, examples: Sequence[Example], logits: Tensor, config: AbsaConfig, split: HeldOutSplit
    ) -> list[HeldOut]:
        """`config` belongs to the model that gave the logits."""
        own_labels, answers = config.label_space, []
        rows = label_probabilities(logits, config).tolist()
        decoded = zip(examples, decode(logits, config), decode(logits, config, 0), rows, strict=True)
        for example, findings, polarities, row in decoded:
            group, probabilities = group_id(example["text"]), dict(zip(own_labels, row, strict=True))
            origin = self.origins.get(group, Origin())
            answers.append(
                HeldOut(
                    group=group,
                    opinions=example["aspects"],
                    findings=[ScoredLabel(**_label(one), score=round(one["score"], _DIGITS)) for one in findings],
                    polarities=list(map(_label, polarities)),
                    probabilities=[round(probabilities.get(label, 0.0), _DIGITS) for label in self.labels],
                    is_random=origin.is_random,
                    is_known=origin.is_known,
                    split=split,
                    by_model=origin.model is not None,
                )
            )
        return answers


def scores_by_split(answers: Iterable[HeldOut]) -> dict[str, Metrics]:
    splits: dict[str, list[HeldOut]] = {}
    for answer in answers:
        splits.setdefault(answer.split, []).append(answer)
    return {split: score_answers(same) for split, same in splits.items()}


def texts_of(examples: Iterable[Example]) -> list[str]:
    return [example["text"] for example in examples]


def as_example(text: str, findings: Iterable[Finding]) -> Example:
    """Take a model's findings as a text's labels."""
    return Example(text=text, aspects=[_label(finding) for finding in findings])


def _label(finding: Label) -> Label:
    return Label(aspect=finding["aspect"], polarity=finding["polarity"])
