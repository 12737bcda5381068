"""The presets, which are nothing but values for the settings."""

import os
from dataclasses import fields
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.training.settings import CNNAttentionSettings, Settings, StackedCAESettings, TRFBertSettings

SETTINGS: dict[str, type[Settings]] = {
    "trf-bert": TRFBertSettings,
    "stacked-cae": StackedCAESettings,
    "cnn-attention": CNNAttentionSettings,
}

_EVERY_PAPER: dict[str, Any] = {
    "task": "aspect",
    "single_aspect": True,
    "truncate": True,
    "min_steps": 0,
    "batch_size": 32,
    "weight_decay": 0.0,
    "schedule": "constant",
    "ngram_sizes": (0,),
    "min_texts": 1,
    "norm_power": 1.0,
    "weigh_by_labels": False,
    "token_dropout": 0.0,
    "plain_share": 0.0,
    "favour_rare": 0.0,
    "refit": False,
}
_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "trf-bert": {
        "fast": {},
        "best": {
            "encoder_layers": None,
            "trained_layers": 8,
            "learning_rate": 6e-5,
            "trees": 200,
        },
        "paper": _EVERY_PAPER
        | {
            "encoder": "google-bert/bert-base-multilingual-cased",
            "encoder_layers": None,
            "trained_layers": None,
            "train_embeddings": True,
            "pooling": "first",
            "read_names": False,
            "epochs": 10,
            "learning_rate": 2e-5,
            "head_learning_rate": 2e-5,
            "max_features": 1000,
            "max_depth": 10,
            "min_samples_leaf": 1,
            "balance_polarities": False,
            "linear_share": 0.0,
            "fusion_input": "class",
            "fusion_epochs": 30,
        },
    },
    "stacked-cae": {
        "fast": {},
        "best": {"hidden_sizes": (128, 96), "epochs": 40, "pretraining_epochs": 5, "max_features": 40_000},
        "paper": _EVERY_PAPER
        | {
            "cleaning": "cae",
            "weighting": "augmented",
            "norm_power": 0.0,
            "input_form": "word_order",
            "hidden_sizes": (30, 15),
            "epochs": 100,
            "patience": 100,
            "pretraining_epochs": 100,
            "learning_rate": 1e-3,
            "contraction": 1e-4,
            "fine_tuning_contraction": 0.0,
            "input_dropout": 0.0,
        },
    },
    "cnn-attention": {
        "fast": {},
        "best": {"embedding_size": 384, "vocabulary_size": 40_000, "epochs": 16},
        "paper": _EVERY_PAPER
        | {
            "cleaning": "cnn",
            "vectors": None,
            "embedding_size": 128,
            "epochs": 30,
            "patience": 5,
            "learning_rate": 1e-3,
            "input_dropout": 0.0,
            "head_dropout": 0.5,
            "tfidf_weights": True,
            "aspect_attention": False,
            "linear_share": 0.0,
        },
    },
}
# The CAE paper sizes its network for each dataset. Other data gets Cricket's sizes.
_PAPER_SIZES = {("stacked-cae", "paper", "restaurant"): {"input_size": 51, "hidden_sizes": (20, 10)}}


def resolve_settings(model: str, preset: str, changes: dict[str, Any], dataset: str = "") -> Settings:
    """Return a preset's values with the user's changes."""
    if model not in _PRESETS:
        raise AbsaError(f"model must be one of {', '.join(_PRESETS)}, not {model!r}")
    if preset not in _PRESETS[model]:
        raise AbsaError(f"preset must be one of {', '.join(_PRESETS[model])}, not {preset!r}")
    defaults = {field.name: field.default for field in fields(SETTINGS[model])}
    if unknown := sorted(set(changes) - set(defaults)):
        raise AbsaError(f"No setting is called {', '.join(unknown)} in {model}. It has: {', '.join(defaults)}.")
    values: dict[str, Any] = _PRESETS[model][preset] | _PAPER_SIZES.get(
        (model, preset, dataset.removesuffix(" in English")), {}
    )
    for name, value in changes.items():
        if isinstance(defaults[name], tuple):
            value = tuple(value) if isinstance(value, list | tuple) else (value,)
        values[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
    if "epochs" in changes and "min_steps" not in changes:
        values["min_steps"] = 0  # a number of epochs that was asked for is not stretched
    return SETTINGS[model](**values)
