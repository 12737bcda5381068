"""Telling a repository's name from a path."""

import re
from pathlib import Path

_REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+")


def is_repository(name: str) -> bool:
    """OWNER/NAME, unless OWNER is a folder here: a mistyped path is not sent to the Hub."""
    return bool(_REPOSITORY.fullmatch(name)) and not Path(name).parent.exists()
