"""Checking that a model's files are all there, and whole, before they are pushed."""

import json
import re
from pathlib import Path
from typing import Any, cast

from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError, safe_open
from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME

from hf_absa.errors import AbsaError, first_line
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.kinds import MODEL_CLASSES
from hf_absa.storage.files import TOKENIZER_FILES, is_public_file


def model_files(folder: Path) -> list[Path]:
    """Return the files to publish, or refuse a model that would not load from them."""
    config = _read_config(folder)
    model_class = MODEL_CLASSES[config.model_type]
    required = model_class.required_files(config)
    names = {file.name for file in folder.iterdir() if file.is_file() and is_public_file(file.name)}
    # The model cannot use the others. They were left by one that it overwrote, and are made of that one's words.
    names -= set(model_class.own_files) - required
    try:
        model_class.check_files(folder, config)
    except OSError as error:
        raise AbsaError(first_line(error)) from error
    weights = set() if config.exported else _weights(folder, names)
    if missing := sorted({*weights, *required, *TOKENIZER_FILES, *_code(folder, config)} - names):
        raise AbsaError(
            f"{folder} is incomplete: it lacks {', '.join(missing)}. Save both the model and its tokenizer there."
        )
    files = [folder / name for name in sorted(names)]
    for file in files:
        _check_whole(file)
    return files


def _read_config(folder: Path) -> AbsaConfig:
    if not (folder / CONFIG_NAME).is_file():
        raise AbsaError(f"{folder} is not a saved model: expected a folder with a {CONFIG_NAME}")
    values = _read_json(folder / CONFIG_NAME)
    if values.get("model_type") not in MODEL_CLASSES:
        raise AbsaError(f"{folder} holds a model that is not one of hf-absa's")
    try:
        return cast(type[AbsaConfig], MODEL_CLASSES[values["model_type"]].config_class).from_dict(values)
    except (ValueError, StrictDataclassError) as error:
        raise AbsaError(f"{folder / CONFIG_NAME} cannot be used: {first_line(error)}") from error


def _weights(folder: Path, names: set[str]) -> set[str]:
    if SAFE_WEIGHTS_NAME not in names and SAFE_WEIGHTS_INDEX_NAME in names:
        return set(_read_json(folder / SAFE_WEIGHTS_INDEX_NAME).get("weight_map", {}).values())
    return {SAFE_WEIGHTS_NAME}


def _code(folder: Path, config: AbsaConfig) -> set[str]:
    """Return the Python files that `trust_remote_code` would import."""
    targets = getattr(config, "auto_map", {}).values()
    waiting = [target.partition(".")[0] for target in targets if "--" not in target]
    needed: set[str] = set()
    while waiting:
        file = folder / f"{waiting.pop()}.py"
        if file.name not in needed and file.is_file():
            waiting += re.findall(r"^from \.(\w+) import", file.read_text("utf-8"), re.MULTILINE)
        needed.add(file.name)
    return needed


def _check_whole(file: Path) -> None:
    if file.suffix == ".json":
        _read_json(file)
    elif file.suffix == ".safetensors":
        try:
            safe_open(file, "pt")  # checks the header against the file's length
        except SafetensorError as error:
            raise AbsaError(f"{file} is damaged: {first_line(error)}") from error


def _read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError) as error:
        raise AbsaError(f"{file} is damaged: {first_line(error)}") from error
