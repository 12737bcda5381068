"""What the user asked of a run, checked before any data is read."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from hf_absa.data.data_names import Data
from hf_absa.data.layout import Layout
from hf_absa.errors import AbsaError, option
from hf_absa.names import public_values
from hf_absa.storage.location import check_not_loaded
from hf_absa.training.presets import resolve_settings
from hf_absa.training.registry import MODELS, ModelKind
from hf_absa.training.settings import Settings


@dataclass(frozen=True)
class Plan:
    """`train`'s arguments, as far as they shape the model or its record.

    Attributes:
        changes: The settings that the user gave, in place of the preset's.
        aspects: The aspects that the user named, each with its description.
        folds: The number of folds for cross-validation, 0 for none, or None to let the number of texts decide.
    """

    model: str
    preset: str
    settings: Settings
    changes: Mapping[str, object]
    layout: Layout
    aspects: dict[str, str]
    folds: int | None
    teacher: str | os.PathLike[str] | None
    unlabelled: Data | None
    languages: tuple[str, ...]
    license: str | None

    def __post_init__(self) -> None:
        if self.folds is not None and (type(self.folds) is not int or self.folds < 0 or self.folds == 1):
            raise AbsaError(f"{option('folds', self.folds)}: cross-validation needs at least 2 folds, or 0 for none")
        if self.teacher is not None:
            check_not_loaded(self.teacher, option("teacher"))
        if self.unlabelled is not None and self.teacher is None and not self.kind.pretrains:
            raise AbsaError(f"{self.model} learns from unlabelled texts only through a teacher: {option('teacher')}")
        if self.aspects and self.settings.task == "polarity":
            raise AbsaError(f"{option('task', 'polarity')} has no aspects, so it takes no {option('aspects')}")

    def for_dataset(self, name: str) -> "Plan":
        """A paper may have other settings for each of its datasets."""
        return replace(self, settings=resolve_settings(self.model, self.preset, self.changes, name))

    @property
    def kind(self) -> ModelKind:
        return MODELS[self.model]

    @property
    def public_settings(self) -> dict[str, object]:
        """The settings with no local path, as they may be shared."""
        return public_values(asdict(self.settings))
