"""A model's folder: what it holds beside the model, and writing it whole or not at all."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers.utils import CONFIG_NAME

from hf_absa.atomic import staged_folder
from hf_absa.errors import AbsaError, first_line

logger = logging.getLogger(__name__)

RECORD_FILE = "training.json"
# The group id of each text that the model learned from or was tuned on, one to a line.
SEEN_FILE = "seen_texts.txt"
GRAPH_FILE = "model.onnx"
CODE_FILES = frozenset(file.name for file in (Path(__file__).parents[1] / "models").glob("[!_]*.py"))
# What only some kinds of model have, and so may be left from the one that is replaced.
_OPTIONAL_FILES = (GRAPH_FILE, "model.safetensors", "forest.safetensors")


def holds_model(folder: Path) -> bool:
    return (folder / CONFIG_NAME).is_file() and b'"format_version"' in (folder / CONFIG_NAME).read_bytes()


def read_record(folder: Path) -> dict[str, Any]:
    """Return the record of the run that made a model; a model saved by other means has none."""
    return dict(json.loads((folder / RECORD_FILE).read_text("utf-8"))) if (folder / RECORD_FILE).is_file() else {}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def save_model(folder: Path, write: Callable[[Path], None], record: dict[str, Any], seen: Collection[str]) -> None:
    """`write` puts the model, its tokenizer and its card in the folder that it is given."""
    try:
        with staged_folder(folder, last=CONFIG_NAME) as staging:
            write(staging)
            for weights in staging.glob("*.safetensors"):  # written for their owner's eyes only
                shutil.copymode(staging / CONFIG_NAME, weights)
            (staging / SEEN_FILE).write_text("\n".join(sorted(seen)), "utf-8")
            if record:
                (staging / RECORD_FILE).write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")
            written = {file.name for file in staging.iterdir()}
    except (OSError, SafetensorError) as error:
        raise AbsaError(f"Could not save the model in {folder}: {first_line(error)}") from error
    for stale in {*_OPTIONAL_FILES, *CODE_FILES} - written:
        (folder / stale).unlink(missing_ok=True)
    logger.info("Saved the model in %s", folder)


def seen_groups(model: str | os.PathLike[str]) -> set[str]:
    """Return the group ids of the texts that a model was trained or tuned on. A pushed model does not list them."""
    file = Path(model, SEEN_FILE)
    return set(file.read_text("utf-8").split()) if file.is_file() else set()
