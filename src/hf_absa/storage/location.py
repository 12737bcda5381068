"""Finding a file that was saved with a model."""

import os
from pathlib import Path
from typing import Protocol, TypeAlias

from transformers import PreTrainedConfig
from transformers.utils import cached_file

from hf_absa.errors import AbsaError
from hf_absa.names import is_repository


class LoadedModel(Protocol):
    @property
    def config(self) -> PreTrainedConfig: ...


# A folder, a name on the Hub, or what `load` returned.
SavedModel: TypeAlias = str | os.PathLike[str] | LoadedModel


def check_not_loaded(model: SavedModel, use: str) -> None:
    """Refuse what `load` returned, for a `use` that would change it or that needs its files."""
    if not isinstance(model, str | os.PathLike):
        raise AbsaError(f"{use} takes a saved model's folder, not {type(model).__name__}")


def local_file(model: SavedModel, name: str) -> Path | None:
    """Return the file of this name in the model's folder, if there is such a folder and such a file."""
    source = _source(model)
    return file if source and (file := Path(source, name)).is_file() else None


def local_or_hub_file(model: SavedModel, name: str) -> Path | None:
    """Return the model's file of this name, if it has one. For a model on the Hub, that is a cached copy."""
    source = _source(model)
    if not is_repository(source):
        return local_file(model, name)
    revision = getattr(getattr(model, "config", None), "_commit_hash", None)
    try:
        return Path(str(cached_file(source, name, revision=revision)))
    except OSError:  # the file is optional, and `load` explains a repository that cannot be reached
        return None


def _source(model: SavedModel) -> str:
    return os.fspath(model) if isinstance(model, str | os.PathLike) else model.config.name_or_path or ""
