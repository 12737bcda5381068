"""A cell's value as a file can hold it: nested values as JSON, and text that a spreadsheet cannot run."""

import json
import math
import re

_JSON = json.JSONEncoder(ensure_ascii=False, default=str, allow_nan=False)

_FUNCTION_OR_LINK = re.compile(
    r"""(?<!\w)[^\W\d][\w.]*+\s*+\(  # SUM(
      | \|[^|!]*+!                   # program|argument!item, which starts the program
      | ['\]\w]!\s*\$?[A-Za-z]{1,3}\$?\d  # Sheet!A1
      | \]'?![\w$] | '![\w$]         # a name in another file
    """,
    re.VERBOSE,
)
_ARITHMETIC = re.compile(r"""(?=.*[\d"])(?:[A-Za-z]{1,3}\$?(?=\d)|"[^"]*"|[\d\s.,:$%()+*/^&=<>-])++""", re.DOTALL)
_NUMBER_OR_PHONE = re.compile(r"[+-]\s?\$?[.,]?\d[\d.,]*+([eE][+-]?\d+)?%?|\+[\d\s().-]{7,}")


def to_json(value: object) -> str:
    try:
        return _JSON.encode(value)
    except ValueError:
        return _JSON.encode(_without_nan(value))


def flat_cell(cell: object) -> object:
    """Turn a list or a dict into JSON, for the formats whose cells hold one value."""
    return to_json(cell) if isinstance(cell, list | dict) else cell


def csv_cell(cell: object) -> object:
    """Put an apostrophe before a text that a spreadsheet program could run as a formula, and before no other.

    >>> [csv_cell(text) for text in ("=1+1", "-2+3", "@SUM(A1)", "+880 1711-223344", "@karim", "- too slow", "-")]
    ["'=1+1", "'-2+3", "'@SUM(A1)", '+880 1711-223344', '@karim', '- too slow', '-']
    """
    if isinstance(cell, str):
        return f"'{cell}" if _could_run(cell.strip()) else cell
    return flat_cell(cell)


def _could_run(text: str) -> bool:
    if not text.startswith(("+", "-", "@")):
        return text.startswith("=")
    calculates = text[0] != "@" and _ARITHMETIC.fullmatch(text) and not _NUMBER_OR_PHONE.fullmatch(text)
    return bool(calculates or _FUNCTION_OR_LINK.search(text))


def _without_nan(value: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
