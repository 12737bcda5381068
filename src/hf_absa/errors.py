"""The one error that means "your input needs a change", as opposed to a bug."""


class AbsaError(ValueError):
    """A problem with the user's data, options or files. The message names the cause."""


def first_line(error: BaseException) -> str:
    """Return the gist of a library's error."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
