"""Writing files and folders so that a failure never leaves half of one, and nothing of the user's is replaced."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from hf_absa.errors import AbsaError, first_line, option

# No leading dot: what a killed run leaves behind must not be hidden from its owner.
STAGING_PREFIX = "hf-absa-partial-"


def check_unused(folder: Path) -> None:
    """Refuse a path that holds anything."""
    if folder.exists() and (
        not folder.is_dir() or any(not entry.name.startswith(STAGING_PREFIX) for entry in folder.iterdir())
    ):
        raise AbsaError(f"{folder} already exists and is not an empty folder. Choose another {option('output')}.")


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if nothing can be written at `path`."""
    target = path.resolve()
    nearest = next(place for place in (target, *target.parents) if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != target and not nearest.is_dir()):
        raise AbsaError(f"Cannot write {path}: {nearest} is not a writable {'file' if target.is_file() else 'folder'}")


def check_output_file(output: Path, suffixes: Collection[str], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse an output that is of another kind, is an input, cannot be written, or exists without `overwrite`."""
    if output.suffix.lower() not in suffixes or output.is_dir():
        raise AbsaError(f"{output}: the output must be a file that ends in one of {', '.join(suffixes)}")
    if output.exists():
        if any(output.samefile(file) for file in inputs):
            raise AbsaError(f"{output} is the input file. Choose another {option('output')}.")
        if not overwrite:
            raise AbsaError(
                f"{output} already exists. Choose another {option('output')}, "
                f"or replace it with {option('overwrite', True)}."
            )
    check_writable(output)


@contextmanager
def output_file(path: Path, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """Yield a file for a command's result, which appears at `path` if the block succeeds.

    Until then the file has no name, so the system deletes it even if the process is killed. If `path` cannot
    be replaced in the end, as when Excel has it open on Windows, the result is kept beside it and the error says where.
    """
    try:
        folder = path.resolve().parent
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, prefix=STAGING_PREFIX) as unnamed:
            yield unnamed
            unnamed.seek(0)
            with _scratch(folder) as scratch:
                with (scratch / path.name).open("wb") as named:
                    shutil.copyfileobj(unnamed, named)
                _publish(scratch / path.name, path, overwrite)
    except OSError as error:
        raise AbsaError(
            f"Could not write {path}: {error.strerror or first_line(error)}. No file has changed."
        ) from error


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds. For a user's results, see `output_file`."""
    with _scratch(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def staged_folder(folder: Path, last: str) -> Iterator[Path]:
    """Yield a scratch folder whose files land in `folder` if the block succeeds.

    An existing folder may be a mount point or hold the user's own files, so it is filled, not
    replaced. The file named `last` marks a whole folder: it is absent while the others move.
    """
    exists = folder.exists()
    with _scratch(folder if exists else folder.parent) as scratch:
        staging = scratch / "content"
        staging.mkdir()
        yield staging
        if not exists:
            staging.rename(folder)
            return
        (folder / last).unlink(missing_ok=True)
        for file in sorted(staging.iterdir(), key=lambda file: file.name == last):
            file.replace(folder / file.name)


def _publish(finished: Path, path: Path, overwrite: bool) -> None:
    if path.exists():
        finished.chmod(path.stat().st_mode)  # a private file stays private
    if path.exists() and not overwrite:
        cause = "appeared while this ran"
    else:
        try:
            finished.replace(path.resolve())
            return
        except PermissionError:
            cause = "could not be replaced: it may be open in Excel or another program"
    spare = next(name for number in count(2) if not (name := path.with_stem(f"{path.stem}-{number}")).exists())
    shutil.move(finished, spare)
    raise AbsaError(f"{path} {cause}. It is unchanged, and the result is in {spare}.")


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=parent) as scratch:
        yield Path(scratch)
