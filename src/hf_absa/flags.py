"""A keyword as it is typed on the command line: for that interface's messages, and for the command in a card."""

import shlex
from collections.abc import Mapping

# A flag that is given once for each item has a name in the singular.
_FLAGS = {"rename_labels": "--rename-label", "models": "--model", "settings": "--set"}


def flag_words(keyword: str, value: object = None) -> list[str]:
    """Return the arguments that pass this value. With no value, return the flag alone."""
    flag = _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    if value is None or isinstance(value, bool):
        return [flag.replace("--", "--no-") if value is False else flag]
    if isinstance(value, list | tuple):
        return [flag, *map(str, value)]
    values = [f"{old}={new}" for old, new in value.items()] if isinstance(value, Mapping) else [str(value)]
    # On its own, a value that starts with a dash would be taken for another flag.
    return [word for one in values for word in ([f"{flag}={one}"] if one.startswith("-") else [flag, one])]


def as_flag(keyword: str, value: object) -> str:
    return shlex.join(flag_words(keyword, value))
