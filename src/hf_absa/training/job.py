"""What a model's recipe works with, and the steps that the recipes share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

import numpy as np
from accelerate import Accelerator
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.data.schema import Example
from hf_absa.evaluation.tuning import polarity_shifts
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.starter.adapter import Starter
from hf_absa.storage.record import Metrics
from hf_absa.text.encoding import encode
from hf_absa.text.scripts import latin_letters, main_scripts
from hf_absa.text.tokenizer import token_settings
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.examples import Encoded
from hf_absa.training.label_choice import Labels, label_settings, with_known_labels
from hf_absa.training.loop import Record, Stage, fit
from hf_absa.training.settings import Settings

AnySettings = TypeVar("AnySettings", bound=Settings)

# Texts up to this quantile of the training lengths are read whole; longer ones by sentence.
_WHOLE_QUANTILE = 0.9
_SHORTEST_WHOLE_LENGTH = 24
# A few borrowed words do not make a script one of the model's own.
_MAIN_SCRIPT_SHARE = 0.05


class SoftTargets(NamedTuple):
    """A teacher's probabilities for each training text, and their share in its target."""

    probabilities: Tensor
    shares: Tensor


class Tuned(NamedTuple):
    """A model that has only been tuned on the validation texts, and the step that has it learn them too."""

    analyzer: Analyzer
    refit: Callable[[], None]


class Details(TypedDict):
    """What training adds to the record of a run: each stage's epochs, the scores, and what was chosen."""

    history: dict[str, list[Record]]
    scores: NotRequired[dict[str, Metrics]]
    forests: NotRequired[list[dict[str, int | None]]]
    starter: NotRequired[bool]


@dataclass
class Job(Generic[AnySettings]):
    """One model to train. It holds no test text.

    Attributes:
        unlabelled: Texts with no labels.
        aspects: Aspects that the user named, each with its description. They need no examples.
        polarities: Polarities that need no examples, because the starter or a teacher knows them.
        from_starter: Whether the model begins from the starter.
        copies: How many of the `train` texts, at their end, are romanised copies of the others.
        starters: The starter as it was loaded, by depth. The folds of a cross-validation share it.
    """

    train: Sequence[Example]
    validation: Sequence[Example]
    settings: AnySettings
    accelerator: Accelerator
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    unlabelled: Sequence[str] = ()
    aspects: Mapping[str, str] = field(default_factory=dict)
    polarities: Sequence[str] = ()
    from_starter: bool = False
    copies: int = 0
    soft_targets: SoftTargets | None = None
    starters: dict[int | None, Starter] = field(default_factory=dict)
    details: Details = field(default_factory=lambda: Details(history={}))

    @property
    def texts(self) -> list[str]:
        """Every text that may be learned from, labelled or not."""
        return [*(example["text"] for example in self.train), *self.unlabelled]

    @property
    def originals(self) -> Sequence[Example]:
        return self.train[: len(self.train) - self.copies]

    @property
    def labels(self) -> Labels:
        return label_settings(self.train, self.settings, self.aspects, self.polarities)

    def shared_config(
        self, tokenizer: PreTrainedTokenizerFast, spellings: Sequence[str], window: int | None = None
    ) -> dict[str, Any]:
        """Return the config values that every model has."""
        tokens, labels = encode(tokenizer, self.texts), self.labels
        max_length = min(self.settings.max_length, window or self.settings.max_length)
        lengths = tokens.lengths[: len(self.originals)]
        usual_length = int(np.quantile(lengths, _WHOLE_QUANTILE)) if len(lengths) else 0
        return {
            "max_length": max_length,
            "whole_length": min(max(usual_length, _SHORTEST_WHOLE_LENGTH), max_length),
            "truncate": self.settings.truncate,
            "scripts": main_scripts(self.texts, _MAIN_SCRIPT_SHARE),
            "latin_letters": latin_letters(self.texts),
            "polarity_shifts": polarity_shifts(self.originals, labels["polarities"], self.settings.favour_rare),
            **labels,
            **token_settings(tokenizer, spellings, tokens.ids),
        }

    def encode(self, tokenizer: PreTrainedTokenizerFast, config: AbsaConfig) -> tuple[Encoded, Encoded]:
        """Return the training and the validation texts."""
        return Encoded.of(self.train, tokenizer, config), Encoded.of(self.validation, tokenizer, config)

    def fit(self, stage: Stage, **changes: Any) -> None:
        """Run the training loop, with these changes to the settings."""
        settings = replace(self.settings, **changes)
        self.details["history"][stage.name] = fit(stage, settings, self.accelerator, self.checkpoints)

    def final_texts(self, config: AbsaConfig) -> list[Example]:
        """Return what the finished model learns from: with `refit`, the validation texts too."""
        return [*self.train, *(with_known_labels(self.validation, config) if self.settings.refit else [])]
