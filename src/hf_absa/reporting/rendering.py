"""Filling in the page's template."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.reporting.accuracy import Accuracy
from hf_absa.reporting.dates import DateColumn
from hf_absa.reporting.groups import Grouping
from hf_absa.reporting.sampling import MOST_CHARACTERS, as_shown
from hf_absa.reporting.tally import Comment, Tally
from hf_absa.reporting.trend import by_period
from hf_absa.reporting.truth import Truth
from hf_absa.tables.table import Table
from hf_absa.text.normalization import SPELLING_VARIANTS

_EXAMPLE_BYTES = 650_000
# How many shades of each tone page.css has.
_SHADES = {"negative": 2, "neutral": 1, "positive": 2, "other": 6}


@dataclass(frozen=True)
class Contents:
    """What the templates draw on, each field by its name."""

    table: Table
    rows: int
    config: AbsaConfig
    tones: dict[str, str]
    tally: Tally
    dates: DateColumn | None
    groupings: list[Grouping]
    examples: list[Comment]
    truth: Truth
    accuracy: Accuracy | None


def fitting(comments: Sequence[Comment]) -> list[Comment]:
    """Return as many of the first comments as keep the page small."""
    sizes = accumulate(len(_json(as_shown(comment)).encode()) for comment in comments)
    return [comment for comment, size in zip(comments, sizes, strict=True) if size <= _EXAMPLE_BYTES]


def render(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, share=_share, digest=_digest)
    assets = files(__package__) / "assets"
    colours = _colours(contents.tones)
    unit, periods = by_period(contents.tally.days)
    labels = contents.config.label_space
    data = {
        "colours": list(colours.items()),
        "labels": labels,
        "periods": [[name, one.comments, [one.labels[label] for label in labels]] for name, one in periods.items()],
        "columns": [[grouping.name, grouping.names] for grouping in contents.groupings],
        "comments": list(map(as_shown, contents.examples)),
        "mistakes": list(map(as_shown, contents.accuracy.mistakes if contents.accuracy else [])),
        "variants": SPELLING_VARIANTS,
    }
    page = environment.get_template("page.html").render(
        **vars(contents),
        model_name=Path(contents.config.name_or_path or "").name,
        colours=colours,
        unit=unit,
        periods=periods,
        marked=sum(any("evidence" in finding for finding in one.findings) for one in contents.examples),
        most_characters=MOST_CHARACTERS,
        data=_json(data),
        style=(assets / "page.css").read_text("utf-8"),
        script=(assets / "page.js").read_text("utf-8"),
    )
    return page.lstrip()


def _colours(tones: Mapping[str, str]) -> dict[str | None, str]:
    """Return each polarity's CSS class. A model without polarities draws its findings in one colour."""
    used: Counter[str] = Counter()
    colours: dict[str | None, str] = {}
    for polarity, tone in tones.items():
        colours[polarity] = f"{tone}-{used[tone] % _SHADES[tone]}"
        used[tone] += 1
    return colours or {None: "other-0"}


def _json(value: Any) -> str:
    return htmlsafe_json_dumps(value, ensure_ascii=False, separators=(",", ":"))


def _share(part: int, whole: int) -> str:
    share = part / max(whole, 1)
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _digest(source: str) -> str:
    """The form in which a content security policy names the one script or style that it allows."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
