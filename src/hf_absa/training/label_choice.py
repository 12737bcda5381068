"""Which aspects and polarities a model has."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from hf_absa.data.schema import NEUTRAL, TASK_FIELDS, Example, label_names
from hf_absa.errors import AbsaError
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.starter.name_head import POLARITIES
from hf_absa.training.settings import Settings

# So many opinions with no neutral one show that the labels have no such class.
_OPINIONS_WITHOUT_NEUTRAL = 100
# Most comments are about something, so one with no sure aspect gets its likeliest from this probability on.
_LONE_THRESHOLD = 0.2


class Labels(TypedDict):
    """The config values that say what a model answers."""

    task: str
    aspects: list[str]
    polarities: list[str]
    single_aspect: bool
    lone_threshold: float


def label_settings(
    train: Sequence[Example], settings: Settings, aspects: Iterable[str] = (), polarities: Iterable[str] = ()
) -> Labels:
    """Return the training texts' labels, with these further ones that the model knows without examples."""
    names = {
        "aspect": sorted({*label_names(train, "aspect"), *aspects}),
        "polarity": sorted({*label_names(train, "polarity"), *polarities}),
    }
    task = settings.task or ("joint" if all(names.values()) else "polarity" if names["polarity"] else "aspect")
    names = {field: names[field] if field in TASK_FIELDS[task] else [] for field in names}
    single_aspect = settings.single_aspect and task == "aspect"
    # One aspect is something to learn only if there are texts without it.
    may_be_absent = not single_aspect and not (train and all(example["aspects"] for example in train))
    if max(len(names["aspect"]) + may_be_absent, len(names["polarity"])) < 2:
        found = ", ".join(names["aspect"] + names["polarity"]) or "none"
        raise AbsaError(f"The training texts all have the same label ({found}). Label some that differ.")
    return Labels(
        task=task,
        aspects=names["aspect"],
        polarities=names["polarity"],
        single_aspect=single_aspect,
        lone_threshold=_LONE_THRESHOLD,
    )


def starter_polarities(train: Sequence[Example]) -> list[str] | None:
    """Return the polarities that the starter adds to these labels, or None if they have one that it lacks."""
    found = [opinion["polarity"] for example in train for opinion in example["aspects"]]
    if not {*found} <= {*POLARITIES, None}:
        return None
    if found and not any(found):  # the labels are aspects alone
        return []
    return [name for name in POLARITIES if name != NEUTRAL or len(found) < _OPINIONS_WITHOUT_NEUTRAL]


def with_known_labels(examples: Sequence[Example], config: AbsaConfig) -> list[Example]:
    """Return the examples that a model with this config can learn from."""
    return [
        example
        for example in examples
        if all(one["aspect"] in config.aspects or not config.aspects for one in example["aspects"])
        and all(one["polarity"] in config.polarities or not config.polarities for one in example["aspects"])
    ]
