"""The record of a training run, which is saved as training.json and from which the card is made."""

import hashlib
import json
from typing import Any, NotRequired, TypeAlias, cast

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from hf_absa.errors import AbsaError
from hf_absa.storage.files import RECORD_FILE
from hf_absa.storage.location import SavedModel, local_or_hub_file

# What `score_logits` returns.
Metrics: TypeAlias = dict[str, Any]
# The splits whose texts neither trained nor tuned the model.
FAIR_SPLITS = ("test", "cross_validation")


class DataRecord(TypedDict):
    """The fields of `Provenance`."""

    name: str
    language: list[str]
    labels: str
    license: NotRequired[str | None]
    citation: NotRequired[str]
    translator: NotRequired[str | None]
    hub_id: NotRequired[str | None]
    labelled_by: NotRequired[str]


class ExportRecord(TypedDict):
    """How an export compares with its source model, and the code that runs it without hf-absa."""

    agreement: float
    texts: int
    scripts: list[str]
    vocabulary: int
    snippet: str


class RunRecord(TypedDict):
    """It is pushed with the model, so it holds no training text and no path. Older records lack the optional keys.

    Attributes:
        model: The kind of model, such as `trf-bert`.
        command: The command line that repeats the run.
        texts: The number of labelled texts in each split.
        labels: How often each label occurs in each split.
        history: The epochs of each stage of training.
        scores: By `test`, `cross_validation` and `validation`. It is empty for a model that was never checked.
        baseline: The baseline's scores on the same texts.
        baseline_texts: The size of the sample that the baseline learned, if it did not learn all the texts.
        run: A hash of the data and the options, by which `resume` knows a finished run.
        split: How the texts were divided, in words.
        folds: The number of folds behind the `cross_validation` scores.
        aspects: The aspects that the user named, with their descriptions.
        layout: The options that the data was read with.
        starter: Whether the model began from the starter.
        warnings: What anyone who uses the model should know, such as that it failed to learn a class.
        seen_digest: One hash of all the ids in seen_texts.txt.
        url: Where the model was pushed. `train` returns it, and does not save it.
    """

    model: str
    preset: str
    settings: dict[str, object]
    command: str
    mixed_precision: str
    versions: dict[str, str]
    data: DataRecord
    texts: dict[str, int]
    labels: dict[str, dict[str, int]]
    history: dict[str, list[dict[str, float]]]
    scores: dict[str, Metrics]
    baseline: dict[str, Metrics]
    baseline_texts: NotRequired[int]
    run: NotRequired[str]
    processes: NotRequired[int]
    split: NotRequired[str]
    folds: NotRequired[int]
    aspects: NotRequired[dict[str, str]]
    layout: NotRequired[dict[str, object]]
    starter: NotRequired[bool]
    teacher: NotRequired[str]
    license: NotRequired[str]
    forests: NotRequired[list[dict[str, Any]]]
    warnings: NotRequired[list[str]]
    seen_digest: NotRequired[str]
    export: NotRequired[ExportRecord]
    url: NotRequired[str]


def read_record(model: SavedModel) -> RunRecord:
    """Return the record of the run that made a model. It is empty if the model was saved by other means."""
    if (file := local_or_hub_file(model, RECORD_FILE)) is None:
        return cast(RunRecord, {})
    content = file.read_bytes()
    try:
        TypeAdapter(RunRecord).validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise AbsaError(
            f"{file} is damaged ({cause}). Restore it, or delete it: the model works without it."
        ) from error
    return json.loads(content)  # as it was written, with any keys that a later hf-absa adds


def digest(value: object) -> str:
    """Return a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
