"""Telling a repository's name from a path, and keeping paths out of what is shared."""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from huggingface_hub.utils import validate_repo_id

# How a path begins on any system. A record may have been written on another machine.
_PATH_START = re.compile(r"[/\\]|~[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]")


def is_hub_name(name: str, needs_owner: bool = True) -> bool:
    """Whether the Hub would take this as OWNER/NAME or, unless it `needs_owner`, as a NAME alone."""
    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return name.isascii() and ("/" in name or not needs_owner)


def is_repository(name: str) -> bool:
    """OWNER/NAME, unless OWNER is a folder here: a mistyped path is not sent to the Hub."""
    return is_hub_name(name) and not Path(name).parent.exists()


def public_name(name: str | os.PathLike[str]) -> str:
    """Cut a path down to its last part, as the folders above it name people and projects. Any other name is kept.

    >>> public_name("/home/amina/teacher"), public_name("C:\\\\Users\\\\amina\\\\teacher"), public_name("amina/teacher")
    ('teacher', 'teacher', 'amina/teacher')
    """
    name = os.fspath(name)
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises for a name that is too long to be a path)
        return Path(name).resolve().name
    return PureWindowsPath(name).name if _PATH_START.match(name) else name  # this kind splits at both slashes


def public_values(values: Mapping[str, object]) -> dict[str, object]:
    """Return settings as they may be shared: with each path among them cut down by `public_name`."""
    return {key: public_name(value) if isinstance(value, str) else value for key, value in values.items()}
