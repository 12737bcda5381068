"""Telling a repository's name from a path, and keeping paths out of what is shared."""

import os
import re
from pathlib import Path
from typing import Any

_REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+")


def is_repository(name: str) -> bool:
    """OWNER/NAME, unless OWNER is a folder here: a mistyped path is not sent to the Hub."""
    return bool(_REPOSITORY.fullmatch(name)) and not Path(name).parent.exists()


def public_name(name: str | os.PathLike[str] | None) -> Any:
    """A local path has no place in a model that gets shared."""
    return name and (Path(name).resolve().name if Path(name).exists() else str(name))
