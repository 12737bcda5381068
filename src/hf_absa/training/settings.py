"""What can be set for a training run. Each class's defaults are its model's `fast` preset."""

import math
from dataclasses import dataclass, fields
from types import NoneType
from typing import Any, get_args, get_origin

from hf_absa.errors import AbsaError
from hf_absa.models.tfidf import WEIGHTINGS
from hf_absa.text.stop_words import CLEANINGS

LABSE = "sentence-transformers/LaBSE"

_CHOICES = {
    "task": (None, "joint", "aspect", "polarity"),
    "precision": ("auto", "fp32", "bf16", "fp16"),
    "schedule": ("linear", "constant"),
    "weighting": WEIGHTINGS,
    "cleaning": (None, *CLEANINGS),
    "pooling": ("attention", "first"),
    "fusion_input": ("scores", "class"),
    "input_form": ("vocabulary", "word_order"),
    "activation": ("relu", "sigmoid"),
    "pretraining": ("stacked", "end-to-end", "none"),
}
_SHARES = ("input_dropout", "head_dropout", "linear_share", "token_dropout", "plain_share")
_MAY_BE_ZERO = (
    *_SHARES,
    *("seed", "min_steps", "weight_decay", "trained_layers", "ngram_sizes", "norm_power"),
    *("contraction", "fine_tuning_contraction", "favour_rare"),
)


@dataclass(frozen=True)
class Settings:
    """What all models share. docs/training.md explains each."""

    task: str | None = None
    single_aspect: bool = False
    max_length: int = 64
    truncate: bool = False
    seed: int = 0
    epochs: int = 4
    min_steps: int = 200
    patience: int = 3
    batch_size: int = 16
    gradient_accumulation: int = 1
    learning_rate: float = 2e-4
    weight_decay: float = 0.01
    schedule: str = "linear"
    precision: str = "auto"
    ngram_sizes: tuple[int, ...] = (2, 3, 4, 5)
    max_features: int = 30_000
    min_texts: int = 2
    weighting: str = "smooth"
    norm_power: float = 0.5
    weigh_by_labels: bool = True
    token_dropout: float = 0.0
    plain_share: float = 0.0
    favour_rare: float = 0.3
    refit: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in _CHOICES and value not in _CHOICES[name]:
                raise AbsaError(f"{name} must be one of {', '.join(filter(None, _CHOICES[name]))}, not {value!r}")
            if not _is_a(value, field.type):
                raise AbsaError(f"{name} takes a value such as {field.default!r}, not {value!r}")
            for number in value if isinstance(value, tuple) else [value]:
                if type(number) in (int, float) and not (
                    0 < number < math.inf or (number == 0 and name in _MAY_BE_ZERO)
                ):
                    raise AbsaError(f"{name} must be {'at least' if name in _MAY_BE_ZERO else 'above'} 0, not {value}")
            if (name in _SHARES and value >= 1) or (name == "seed" and value >= 2**32):
                raise AbsaError(f"{name} must be below {1 if name in _SHARES else 2**32}, not {value}")
        if self.max_length < 3:
            raise AbsaError(f"max_length must be at least 3, not {self.max_length}")


@dataclass(frozen=True)
class TRFBertSettings(Settings):
    norm_power: float = 0.0
    token_dropout: float = 0.1
    plain_share: float = 0.3
    encoder: str = LABSE
    encoder_layers: int | None = 6
    trained_layers: int | None = 2
    train_embeddings: bool = False
    head_learning_rate: float = 2e-3
    pooling: str = "attention"
    read_names: bool = True
    use_forest: bool = True
    trees: int = 100
    max_depth: int | None = 48
    min_samples_leaf: int = 2
    balance_polarities: bool = True
    grid_search: bool = False
    linear_share: float = 0.35
    fusion_input: str = "scores"
    fusion_epochs: int | None = None


@dataclass(frozen=True)
class _LightSettings(Settings):
    max_length: int = 128
    batch_size: int = 64
    patience: int = 20
    precision: str = "fp32"
    cleaning: str | None = None


@dataclass(frozen=True)
class StackedCAESettings(_LightSettings):
    epochs: int = 16
    learning_rate: float = 0.02
    input_form: str = "vocabulary"
    input_size: int = 34
    hidden_sizes: tuple[int, ...] = (64, 48)
    activation: str = "relu"
    pretraining: str = "stacked"
    pretraining_epochs: int = 2
    pretraining_learning_rate: float = 1e-3
    contraction: float = 1e-3
    fine_tuning_contraction: float = 2e-3
    input_dropout: float = 0.6
    head_dropout: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.input_form == "word_order" and self.ngram_sizes != (0,):
            raise AbsaError("The word_order input needs whole words as its terms: ngram_sizes=(0,)")


@dataclass(frozen=True)
class CNNAttentionSettings(_LightSettings):
    epochs: int = 12
    batch_size: int = 32
    learning_rate: float = 5e-3
    vectors: str | None = LABSE
    vocabulary_size: int = 24_000
    embedding_size: int = 160
    input_dropout: float = 0.3
    head_dropout: float = 0.3
    tfidf_weights: bool = False
    aspect_attention: bool = True
    linear_share: float = 0.65

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tfidf_weights and (self.ngram_sizes != (0,) or self.cleaning is None):
            raise AbsaError("tfidf_weights needs whole words as tokens and terms: a cleaning, and ngram_sizes=(0,)")
        if self.cleaning and self.vectors:
            raise AbsaError("Pretrained vectors come with their own tokenizer, so they take no cleaning")


def _is_a(value: Any, kind: Any) -> bool:
    if get_origin(kind) is tuple:
        return isinstance(value, tuple) and bool(value) and all(type(item) is int for item in value)
    kinds = get_args(kind) or (kind,)
    if value is None or isinstance(value, bool):
        return (NoneType if value is None else bool) in kinds
    return isinstance(value, kinds) or (float in kinds and isinstance(value, int))
