"""A card's licence and languages, spelt as the Hub demands. It refuses any others, but only at the end of a push."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from hf_absa.errors import AbsaError, option

_LICENSES = """
    afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bigcode-openrail-m bigscience-bloom-rail-1.0 bigscience-openrail-m bsd
    bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0
    cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0
    cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0
    creativeml-openrail-m ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 gfdl gpl gpl-2.0 gpl-3.0 isc lgpl
    lgpl-2.1 lgpl-3.0 lgpl-lr lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++ osl-3.0 other
    pddl postgresql unknown unlicense wtfpl zlib
""".split()  # noqa: SIM905
_LANGUAGE_CODES = {"bangla": "bn", "bengali": "bn", "banglish": "bn", "বাংলা": "bn", "hausa": "ha", "english": "en"}
# The Hub takes a code of ISO 639, with no region or script after it.
_LANGUAGE = re.compile(r"([a-z]{2,3}|multilingual)(?:[-_][a-z0-9]{2,4})*")


def hub_license(typed: str) -> str:
    """Return the Hub's id for a licence.

    >>> hub_license("MIT"), hub_license("Apache License 2.0"), hub_license("GPLv3")
    ('mit', 'apache-2.0', 'gpl-3.0')
    """
    if found := next((name for name in _LICENSES if _essence(name) == _essence(typed)), None):
        return found
    near = get_close_matches(typed.lower(), _LICENSES) or ["mit", "apache-2.0", "cc-by-4.0"]
    raise AbsaError(
        f"{typed!r} is not a licence that the Hub lists. Give an id such as {', '.join(near)}; "
        f"or give {option('license', 'other')}, and write your terms in the card."
    )


def hub_languages(typed: str | Iterable[str]) -> tuple[str, ...]:
    """Return the code of each language.

    >>> hub_languages(["Bangla", "en-GB, HA"])
    ('bn', 'en', 'ha')
    """
    codes = []
    for name in re.findall(r"[^\s,;]+", typed if isinstance(typed, str) else " ".join(typed)):
        if not (found := _LANGUAGE.fullmatch(_LANGUAGE_CODES.get(name.lower(), name.lower()))):
            raise AbsaError(
                f"{name!r} is not a language's code. The Hub takes those of ISO 639, which have two or three "
                f"letters, as in {option('language', 'bn')}."
            )
        codes.append(found[1])
    return tuple(dict.fromkeys(codes))


def _essence(name: str) -> str:
    return re.sub(r"\blicen[cs]e\b|\bversion\b|v(?=\d)|\.0\b|[\s_,-]", "", name.lower())
