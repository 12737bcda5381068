"""What can be set for a training run, and the presets, which are nothing but such values."""

import math
from dataclasses import dataclass, fields
from typing import Any

from hf_absa.errors import AbsaError

_CHOICES = {
    "task": (None, "joint", "aspect", "polarity"),
    "precision": ("auto", "fp32", "bf16", "fp16"),
    "schedule": ("linear", "constant"),
    "pooling": ("attention", "first"),
    "fusion_input": ("scores", "class"),
}
_MAY_BE_ZERO = ("seed", "min_steps", "weight_decay", "trained_layers")


@dataclass(frozen=True)
class Settings:
    """What all models share. The defaults are the `fast` preset; docs/training.md explains each."""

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
    head_learning_rate: float = 2e-3
    weight_decay: float = 0.01
    schedule: str = "linear"
    precision: str = "auto"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in _CHOICES and value not in _CHOICES[name]:
                raise AbsaError(f"{name} must be one of {', '.join(filter(None, _CHOICES[name]))}, not {value!r}")
            if type(value) in (int, float) and not (0 < value < math.inf or (value == 0 and name in _MAY_BE_ZERO)):
                raise AbsaError(f"{name} must be {'at least' if name in _MAY_BE_ZERO else 'above'} 0, not {value}")
        if self.seed >= 2**32:
            raise AbsaError(f"seed must be below {2**32}, not {self.seed}")


@dataclass(frozen=True)
class TRFBertSettings(Settings):
    encoder: str = "sentence-transformers/LaBSE"
    encoder_layers: int | None = 4
    trained_layers: int | None = 2
    train_embeddings: bool = False
    pooling: str = "attention"
    ngram_sizes: tuple[int, ...] = (2, 3, 4, 5)
    max_features: int = 30_000
    trees: int = 100
    max_depth: int | None = 48
    min_samples_leaf: int = 2
    balance_polarities: bool = True
    grid_search: bool = False
    fusion_input: str = "scores"


_SETTINGS = {"trf-bert": TRFBertSettings}
_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "trf-bert": {
        "fast": {},
        "best": {
            "encoder_layers": None,
            "trained_layers": None,
            "learning_rate": 5e-5,
            "trees": 300,
            "grid_search": True,
        },
        "paper": {
            "task": "aspect",
            "single_aspect": True,
            "truncate": True,
            "encoder": "google-bert/bert-base-multilingual-cased",
            "encoder_layers": None,
            "trained_layers": None,
            "train_embeddings": True,
            "pooling": "first",
            "epochs": 10,
            "min_steps": 0,
            "batch_size": 32,
            "learning_rate": 2e-5,
            "head_learning_rate": 2e-5,
            "weight_decay": 0.0,
            "schedule": "constant",
            "ngram_sizes": (0,),
            "max_features": 1000,
            "max_depth": 10,
            "min_samples_leaf": 1,
            "balance_polarities": False,
            "fusion_input": "class",
        },
    }
}


def resolve_settings(model: str, preset: str, changes: dict[str, Any]) -> TRFBertSettings:
    """Return a preset's values with the user's changes."""
    if model not in _PRESETS:
        raise AbsaError(f"model must be one of {', '.join(_PRESETS)}, not {model!r}")
    if preset not in _PRESETS[model]:
        raise AbsaError(f"preset must be one of {', '.join(_PRESETS[model])}, not {preset!r}")
    known = [field.name for field in fields(_SETTINGS[model])]
    if unknown := sorted(set(changes) - set(known)):
        raise AbsaError(f"No setting is called {', '.join(unknown)}. There are: {', '.join(known)}.")
    values = _PRESETS[model][preset] | changes
    if "epochs" in changes and "min_steps" not in changes:
        values["min_steps"] = 0  # a number of epochs that was asked for is not stretched
    if "encoder" in values:
        values["encoder"] = str(values["encoder"])
    return _SETTINGS[model](**values)
