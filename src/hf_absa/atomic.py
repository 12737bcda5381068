"""Writing files and folders so that a failure never leaves half of one."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from hf_absa.errors import AbsaError

STAGING_PREFIX = ".hf-absa-partial-"


def check_unused(folder: Path) -> None:
    """Refuse a path that holds anything."""
    if folder.exists() and (
        not folder.is_dir() or any(not entry.name.startswith(STAGING_PREFIX) for entry in folder.iterdir())
    ):
        raise AbsaError(f"{folder} already exists and is not an empty folder. Choose another --output.")


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if nothing can be written at `path`."""
    nearest = next(place for place in (path.resolve(), *path.resolve().parents) if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path.resolve() and not nearest.is_dir()):
        raise AbsaError(f"Cannot write {path}: {nearest} is not a writable folder")


def check_output_file(output: Path, suffixes: Collection[str], source: object = None) -> None:
    """Refuse an output that is of another kind, is the input, or cannot be written."""
    if output.suffix.lower() not in suffixes or output.is_dir():
        raise AbsaError(f"{output}: the output must be a file that ends in one of {', '.join(suffixes)}")
    if isinstance(source, str | os.PathLike) and output.exists() and Path(source).exists():
        inputs = Path(source).iterdir() if Path(source).is_dir() else [Path(source)]
        if any(file.exists() and output.samefile(file) for file in inputs):
            raise AbsaError(f"{output} is the input file. Choose another --output.")
    check_writable(output)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds."""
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


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=parent) as scratch:
        yield Path(scratch)
