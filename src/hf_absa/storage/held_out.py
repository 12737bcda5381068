"""A model's answers to labelled texts, from before it learned them. Honest counts are corrected by these."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from hf_absa.errors import AbsaError
from hf_absa.storage.files import HELD_OUT_FILE
from hf_absa.storage.location import SavedModel, local_file

HeldOutSplit = Literal["test", "validation", "cross_validation"]


class Label(TypedDict):
    aspect: str | None
    polarity: str | None


class ScoredLabel(Label):
    score: float


class HeldOut(NamedTuple):
    """The answer to one text. The text itself is not kept.

    Attributes:
        group: The text's `group_id`.
        opinions: Its true labels.
        findings: What the model reported.
        polarities: The model's polarity for every aspect, reported or not, as `compute_scores` takes them.
        probabilities: One for each of the saved model's labels, in the order of `config.label_space`.
        is_random: `Origin.is_random` of its labels.
        is_known: `Origin.is_known` of its labels.
        split: How it was held out. The `validation` texts had tuned the model, though it had not learned them.
        by_model: Whether a model gave its true labels.
    """

    group: str
    opinions: list[Label]
    findings: list[ScoredLabel]
    polarities: list[Label]
    probabilities: list[float]
    is_random: bool
    is_known: bool
    split: HeldOutSplit
    by_model: bool = False


def read_held_out(model: SavedModel) -> list[HeldOut]:
    """Return the answers in a model's folder. A pushed model has none, and nor has one from an earlier hf-absa."""
    if (file := local_file(model, HELD_OUT_FILE)) is None:
        return []
    reader, answers = TypeAdapter(HeldOut), []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            answers.append(reader.validate_json(line))
        except ValidationError as error:
            raise AbsaError(
                f"{file} is damaged in line {number}. Restore it, or delete it: the model works without it."
            ) from error
    return answers


def write_held_out(folder: Path, answers: Iterable[HeldOut]) -> None:
    with (folder / HELD_OUT_FILE).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(answer._asdict()) + "\n" for answer in answers)
