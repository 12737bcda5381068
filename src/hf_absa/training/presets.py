"""From a preset's name and a user's changes to checked settings."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, Literal, get_args, get_origin

from huggingface_hub.errors import StrictDataclassFieldValidationError

from hf_absa.errors import AbsaError
from hf_absa.training.registry import MODELS
from hf_absa.training.settings import Settings


def resolve_settings(model: str, preset: str, changes: Mapping[str, object], dataset: str = "") -> Settings:
    """Return a preset's values with the user's changes."""
    if model not in MODELS:
        raise AbsaError(f"model must be one of {', '.join(MODELS)}, not {model!r}")
    kind = MODELS[model]
    if preset not in kind.presets:
        raise AbsaError(f"preset must be one of {', '.join(kind.presets)} for {model}, not {preset!r}")
    known = {field.name: field for field in fields(kind.settings)}
    if unknown := sorted(set(changes) - set(known)):
        raise AbsaError(f"No setting is called {', '.join(unknown)} in {model}. It has: {', '.join(known)}.")
    values: dict[str, Any] = kind.defaults | kind.presets[preset]
    if preset == "paper":
        values |= kind.paper_datasets.get(dataset.removesuffix(" in English"), {})
    if "epochs" in changes:
        values["min_steps"] = 0  # a number of epochs that was asked for is not stretched
    settings = kind.settings(**values)
    for name, value in changes.items():
        default = known[name].default
        try:
            setattr(settings, name, _like(default, value))
        except StrictDataclassFieldValidationError as error:
            broken = error.__cause__
            rule = broken if isinstance(broken, ValueError) else _type_rule(known[name].type, default)
            raise AbsaError(f"{name} {rule}, not {value!r}") from error
    return replace(settings)  # which checks that the values agree with each other


def _like(default: object, value: object) -> object:
    """Take a list or one number for a tuple, a whole number for a float, and a path for a name."""
    if isinstance(default, tuple):
        return tuple(value) if isinstance(value, list | tuple) else (value,)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _type_rule(annotation: object, default: object) -> str:
    kinds = [annotation] if get_origin(annotation) is Literal else get_args(annotation)
    if kinds and get_origin(kinds[0]) is Literal:
        return f"must be one of {', '.join(get_args(kinds[0]))}"
    return f"takes a value such as {1 if int in kinds else default!r}"
