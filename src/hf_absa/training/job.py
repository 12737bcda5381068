"""What a model's recipe works with, and the steps that the recipes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from accelerate import Accelerator
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import token_settings
from hf_absa.text.vocabulary import latin_letters, main_scripts
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.examples import Encoded, label_settings, polarity_shifts, with_known_labels
from hf_absa.training.loop import Stage, fit
from hf_absa.training.settings import Settings

AnySettings = TypeVar("AnySettings", bound=Settings)

# Texts up to this quantile of the training lengths are read whole; longer ones by sentence.
_WHOLE_QUANTILE = 0.9
_SHORTEST_WHOLE_LENGTH = 24
# A few borrowed words do not make a script one of the model's own.
_MAIN_SCRIPT_SHARE = 0.05


class Lessons(NamedTuple):
    """A teacher's probabilities for each training text, and their share in its target."""

    probabilities: Tensor
    shares: Tensor


class Tuned(NamedTuple):
    """A model that has only been tuned on the validation texts, and the step that has it learn them too."""

    analyzer: Analyzer
    refit: Callable[[], None]


@dataclass
class Job(Generic[AnySettings]):
    """One model to train. It holds no test text. `details` gathers what the run should record."""

    train: Sequence[Example]
    validation: Sequence[Example]
    settings: AnySettings
    accelerator: Accelerator
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    unlabelled: Sequence[str] = ()
    lessons: Lessons | None = None
    details: dict[str, Any] = field(default_factory=lambda: {"history": {}})

    @property
    def texts(self) -> list[str]:
        """Every text that may be learned from, labelled or not."""
        return [*(example["text"] for example in self.train), *self.unlabelled]

    def shared_config(self, tokenizer: Any, spellings: Sequence[str], window: int | None = None) -> dict[str, Any]:
        """Return the config values that every model has."""
        tokens = encode(tokenizer, self.texts)
        max_length = min(self.settings.max_length, window or self.settings.max_length)
        usual_length = int(np.quantile(tokens.lengths[: len(self.train)], _WHOLE_QUANTILE))
        return {
            "max_length": max_length,
            "whole_length": min(max(usual_length, _SHORTEST_WHOLE_LENGTH), max_length),
            "truncate": self.settings.truncate,
            "scripts": main_scripts(self.texts, _MAIN_SCRIPT_SHARE),
            "latin_letters": latin_letters(self.texts),
            "polarity_shifts": polarity_shifts(self.train, self.settings),
            **label_settings(self.train, self.settings),
            **token_settings(tokenizer, spellings, tokens.ids),
        }

    def encode(self, tokenizer: Any, config: AbsaConfig) -> tuple[Encoded, Encoded]:
        """Return the training and the validation texts."""
        return Encoded.of(self.train, tokenizer, config), Encoded.of(self.validation, tokenizer, config)

    def fit(self, stage: Stage, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        self.details["history"][stage.name] = fit(stage, settings, self.accelerator, self.checkpoints)

    def final_texts(self, config: AbsaConfig) -> list[Example]:
        """Return what the finished model learns from: with `refit`, the validation texts too."""
        return [*self.train, *(with_known_labels(self.validation, config) if self.settings.refit else [])]
