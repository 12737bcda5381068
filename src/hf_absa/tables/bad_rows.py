"""One message for all of a file's bad rows, so that they can be mended in one go."""

from collections.abc import Sequence

_EXPLAINED, _NUMBERED = 20, 1000


def bad_rows(source: str, problems: Sequence[tuple[int, str]], advice: str = "", unit: str = "row") -> str:
    """Take each row's number and what is wrong with it.

    >>> print(bad_rows("a.csv", [(2, "too long"), (5, "empty")], "Mend them."))
    a.csv, row 2: too long;
      row 5: empty. Mend them.
    """
    lines = [f"{unit} {number}: {cause}" for number, cause in problems[:_EXPLAINED]]
    if others := [str(number) for number, _ in problems[_EXPLAINED:_NUMBERED]]:
        beyond = f", and {len(problems) - _NUMBERED:,} more" if len(problems) > _NUMBERED else ""
        lines.append(f"also {unit}s {', '.join(others)}{beyond}")
    body = ";\n  ".join(lines)
    return f"{source}, {body}. {advice}".strip()
