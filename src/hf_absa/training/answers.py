"""A model's answers to labelled texts that it has not learned, and the scores of such answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from hf_absa.data.origins import Origin
from hf_absa.data.schema import Example
from hf_absa.evaluation.metric import compute_scores
from hf_absa.inference.decoding import decode, label_probabilities
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.storage.held_out import HeldOut, HeldOutSplit, Label, ScoredLabel
from hf_absa.storage.record import Scores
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


def score_answers(answers: Sequence[HeldOut], intervals: bool = True) -> Scores:
    """Return what `score_logits` would, for answers that may come from several models."""
    findings, polarities = [one.findings for one in answers], [one.polarities for one in answers]
    scores = compute_scores(findings, [one.opinions for one in answers], polarities, intervals=intervals)
    return {"texts": len(answers), **scores}


def scores_by_split(answers: Iterable[HeldOut]) -> dict[str, Scores]:
    splits: dict[str, list[HeldOut]] = {}
    for answer in answers:
        splits.setdefault(answer.split, []).append(answer)
    return {split: score_answers(same) for split, same in splits.items()}


def texts_of(examples: Iterable[Example]) -> list[str]:
    return [example["text"] for example in examples]


def _label(finding: Label) -> Label:
    return Label(aspect=finding["aspect"], polarity=finding["polarity"])
