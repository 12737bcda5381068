"""A model's folder: writing it whole or not at all, and reading what it remembers."""

import json
import logging
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError
from transformers.utils import CONFIG_NAME

from hf_absa.atomic import STAGING_PREFIX, check_unused, check_writable, staged_folder
from hf_absa.errors import AbsaError, first_line, option
from hf_absa.storage.files import RECORD_FILE, SEEN_FILE, is_saved_file
from hf_absa.storage.held_out import HeldOut, write_held_out
from hf_absa.storage.location import SavedModel, local_file
from hf_absa.storage.record import RunRecord, read_record

logger = logging.getLogger(__name__)

_LOCK_FILE = f"{STAGING_PREFIX}lock"


def holds_model(folder: Path) -> bool:
    return (folder / CONFIG_NAME).is_file() and b'"format_version"' in (folder / CONFIG_NAME).read_bytes()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system frees the lock of a run that is killed."""
    if not folder.is_dir():
        check_unused(folder)
    check_writable(folder)
    created = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise AbsaError(
            f"Another run is writing to {folder}. Wait for it to end, or choose another {option('output')}."
        ) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows keeps an open file, which filelock then deletes
            (folder / _LOCK_FILE).unlink()
        lock.release()
        with suppress(OSError):  # only a folder that is still empty goes
            for place in created:
                place.rmdir()


def save_model(
    folder: Path,
    write: Callable[[Path], None],
    record: RunRecord,
    seen: Collection[str] | None,
    held_out: Sequence[HeldOut] = (),
) -> None:
    """Save a model, and delete whatever is left of the one that it replaces.

    Args:
        folder: Where it goes. The user's own files there are kept.
        write: Puts the model, its tokenizer and its card in the folder that it is given.
        record: The record of its run, or an empty one.
        seen: The group ids of the texts that it learned, or None if they are not all known.
        held_out: Its answers to labelled texts, from before it learned them.
    """
    try:
        with staged_folder(folder, last=CONFIG_NAME) as staging:
            write(staging)
            for weights in staging.glob("*.safetensors"):  # written for their owner's eyes only
                shutil.copymode(staging / CONFIG_NAME, weights)
            if seen is not None:
                (staging / SEEN_FILE).write_text("\n".join(sorted(seen)), "utf-8")
            if held_out:
                write_held_out(staging, held_out)
            if record:
                (staging / RECORD_FILE).write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")
            _remove_stale_files(folder, staging)
    except (OSError, SafetensorError) as error:
        raise AbsaError(f"Could not save the model in {folder}: {first_line(error)}") from error
    logger.info("Saved the model in %s", folder)


def read_seen(model: SavedModel) -> set[str] | None:
    """Return the group ids of the texts that a model was trained or tuned on, or None if it does not list them."""
    file = local_file(model, SEEN_FILE)
    return None if file is None else set(file.read_text("ascii", errors="replace").split())


def remembered_layout(model: SavedModel) -> dict[str, object]:
    """Return the options that a model's training data was read with, if its record has them."""
    try:
        return read_record(model).get("layout", {})
    except AbsaError as error:
        logger.warning("%s The options that its data was read with are not applied.", error)
        return {}


def _remove_stale_files(folder: Path, staging: Path) -> None:
    (folder / CONFIG_NAME).unlink(missing_ok=True)  # first, so that what remains never passes for a whole model
    for file in folder.glob("*"):
        if is_saved_file(file.name) and not (staging / file.name).exists():
            file.unlink()
