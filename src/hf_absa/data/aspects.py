"""The aspects that a user names, with or without descriptions."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from hf_absa.data.schema import NO_ASPECT
from hf_absa.errors import AbsaError, option

# Each is `name` or `name=description`; or a dict from name to description.
Aspects: TypeAlias = Iterable[str] | Mapping[str, str | None]


def described_aspects(aspects: Aspects) -> dict[str, str]:
    """Return each name, spelt as a label in a file would be read, with its description.

    >>> described_aspects(["Price", "delivery = speed of the parcel"])
    {'price': '', 'delivery': 'speed of the parcel'}
    """
    typed = [aspects] if isinstance(aspects, str) else aspects
    pairs = typed.items() if isinstance(typed, Mapping) else [str(one).partition("=")[::2] for one in typed]
    described: dict[str, str] = {}
    for typed_name, description in pairs:
        name = " ".join(unicodedata.normalize("NFKC", str(typed_name)).lower().split())
        if not name or name == NO_ASPECT or name in described:
            cause = "is given twice" if name in described else "cannot be an aspect's name"
            raise AbsaError(f"{name!r} {cause}. Name each aspect once, as in {_example()}")
        if "," in name or ";" in name:
            raise AbsaError(f"{name!r} looks like several aspects. Give each on its own, as in {_example()}")
        described[name] = " ".join((description or "").split())
    return described


def _example() -> str:
    return option("aspects", ["price", "delivery=speed of the parcel"])
