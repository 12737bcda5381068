"""The one error that means "your input needs a change", as opposed to a bug, and how messages name an option."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Spelling = Callable[[str, object], str]


class AbsaError(ValueError):
    """A problem with the user's data, options or files. The message names the cause."""


def first_line(error: BaseException) -> str:
    """Return the gist of a library's error."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def option(keyword: str, value: object = None) -> str:
    """Name an option in a message as its reader would type it: a keyword in Python, a flag on the command line.

    >>> option("text_column"), option("overwrite", True)
    ('text_column=', 'overwrite=True')
    """
    return _spellings[-1](keyword, value)


def check_count(keyword: str, value: object) -> None:
    """Refuse an option that is not a whole number from 1 up."""
    if not isinstance(value, int) or value < 1:
        raise AbsaError(f"{option(keyword)} must be a whole number of at least 1, not {value!r}")


@contextmanager
def options_spelt_by(spelling: Spelling) -> Iterator[None]:
    """Have `option` use another spelling, in every thread, while the block runs."""
    _spellings.append(spelling)
    try:
        yield
    finally:
        _spellings.pop()


def _as_keyword(keyword: str, value: object) -> str:
    return f"{keyword}={'' if value is None else repr(value)}"


_spellings: list[Spelling] = [_as_keyword]
