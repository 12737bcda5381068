"""Checking that a model's files are all there, and whole, before they are pushed."""

import json
import re
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_INDEX_NAME, SAFE_WEIGHTS_NAME

from hf_absa.errors import AbsaError, first_line
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.sidecar import SIDECAR_NAME, Sidecar
from hf_absa.storage.files import GRAPH_FILE, TOKENIZER_FILES, is_public_file


def model_files(folder: Path) -> list[Path]:
    """Return the files to publish, or refuse a model that would not load from them."""
    if not (folder / CONFIG_NAME).is_file():
        raise AbsaError(f"{folder} is not a saved model: expected a folder with a {CONFIG_NAME}")
    config = _read_json(folder / CONFIG_NAME)
    if "format_version" not in config:
        raise AbsaError(f"{folder} holds a model that is not one of hf-absa's")
    names = {file.name for file in folder.iterdir() if file.is_file() and is_public_file(file.name)}
    weights = _weights(folder, names)
    if missing := sorted({*weights, *TOKENIZER_FILES, *_code(folder, config)} - names):
        raise AbsaError(
            f"{folder} is incomplete: it lacks {', '.join(missing)}. Save both the model and its tokenizer there."
        )
    if not config.get("use_forest"):
        names.discard(SIDECAR_NAME)  # left by a model that this one overwrote, and made of its words
    elif weights != {GRAPH_FILE} or SIDECAR_NAME in names:
        _check_forest(folder, config)
    files = [folder / name for name in sorted(names)]
    for file in files:
        _check_whole(file)
    return files


def _weights(folder: Path, names: set[str]) -> set[str]:
    if SAFE_WEIGHTS_NAME not in names:
        if SAFE_WEIGHTS_INDEX_NAME in names:
            return set(_read_json(folder / SAFE_WEIGHTS_INDEX_NAME).get("weight_map", {}).values())
        if GRAPH_FILE in names:
            return {GRAPH_FILE}
    return {SAFE_WEIGHTS_NAME}


def _code(folder: Path, config: dict[str, Any]) -> set[str]:
    """Return the Python files that `trust_remote_code` would import."""
    waiting = [target.partition(".")[0] for target in config.get("auto_map", {}).values() if "--" not in target]
    needed: set[str] = set()
    while waiting:
        file = folder / f"{waiting.pop()}.py"
        if file.name not in needed and file.is_file():
            waiting += re.findall(r"^from \.(\w+) import", file.read_text("utf-8"), re.MULTILINE)
        needed.add(file.name)
    return needed


def _check_forest(folder: Path, config: dict[str, Any]) -> None:
    if not config.get("forest_sha256"):
        raise AbsaError(f"{folder} is incomplete: its forest was never fitted. Train it with `hf-absa train`.")
    try:
        Sidecar.read(str(folder), TRFBertConfig.from_dict(config))
    except OSError as error:
        raise AbsaError(first_line(error)) from error


def _check_whole(file: Path) -> None:
    if file.suffix == ".json":
        _read_json(file)
    elif file.suffix == ".safetensors":
        try:
            safe_open(file, "pt")  # checks the header against the file's length
        except SafetensorError as error:
            raise AbsaError(f"{file} is damaged: {first_line(error)}") from error


def _read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise AbsaError(f"{file} is damaged: {first_line(error)}") from error
