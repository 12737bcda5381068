"""Filling in the page's template."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.reporting.accuracy import Accuracy
from hf_absa.reporting.comments import Comment
from hf_absa.reporting.dates import DateColumn
from hf_absa.reporting.groups import Grouping
from hf_absa.reporting.page_data import MOST_CHARACTERS, as_json, as_shown, chart_data
from hf_absa.reporting.ranking import rank_aspects
from hf_absa.reporting.summary import Summary
from hf_absa.reporting.tally import ANY_NEGATIVE, NO_LABEL, UNREAD, Tally
from hf_absa.reporting.themes import Themes
from hf_absa.reporting.trend import by_period
from hf_absa.tables.table import Table
from hf_absa.text.contacts import mask_contacts
from hf_absa.text.normalization import SPELLING_VARIANTS

# How many shades of each tone page.css has.
_SHADES = {"negative": 2, "neutral": 1, "positive": 2, "other": 6}
_SCRIPTS = ("basics.js", "marking.js", "comments.js", "charts.js", "address.js")
_STYLES = ("page.css", "print.css")
# Earlier versions wrote no generator, but every report has had this policy and this title.
_SIGNS = (b"default-src 'none'; style-src 'sha256-", b"<title>Report on ")


@dataclass(frozen=True)
class Contents:
    """What the templates draw on, each field by its name."""

    table: Table
    rows: int
    config: AbsaConfig
    tones: dict[str, str]
    summary: Summary
    tally: Tally
    dates: DateColumn | None
    groupings: list[Grouping]
    examples: list[Comment]
    themes: Themes
    accuracy: Accuracy | None


def is_report(path: Path) -> bool:
    """Whether the file is a page that `render` made."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1024)
    return all(sign in head for sign in _SIGNS)


def render(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,.0f}".format, share=_share, digest=_digest, masked=lambda note: mask_contacts(note, "…")
    )
    environment.globals.update(NO_LABEL=NO_LABEL, UNREAD=UNREAD, ANY_NEGATIVE=ANY_NEGATIVE)
    table, tally = contents.table, contents.tally
    colours, trend = _colours(contents.tones), by_period(tally.days)
    data = {
        "colours": list(colours.items()),
        "aspects": contents.config.aspects,
        "negative": tally.negative,
        "complaint": tally.complaint,
        "special": {"noLabel": NO_LABEL, "unread": UNREAD},
        "total": tally.total.comments,
        **chart_data(tally, trend, contents.groupings),
        "themes": [theme.name for theme in contents.themes.found],
        "comments": [as_shown(comment, table) for comment in contents.examples],
        "mistakes": [as_shown(comment, table) for comment in (contents.accuracy.mistakes if contents.accuracy else [])],
        "variants": SPELLING_VARIANTS,
    }
    page = environment.get_template("page.html").render(
        **vars(contents),
        model_name=Path(contents.config.name_or_path or "").name,
        colours=colours,
        trend=trend,
        ranking=rank_aspects(contents.summary, contents.config, list(tally.negative)),
        unmarked=sum(any("evidence" not in finding for finding in one.findings) for one in contents.examples),
        most_characters=MOST_CHARACTERS,
        data=as_json(data),
        style=_joined(_STYLES),
        script=_joined(_SCRIPTS),
    )
    return page.lstrip()


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files(__package__) / "assets" / name).read_text("utf-8") for name in names)


def _colours(tones: Mapping[str, str]) -> dict[str | None, str]:
    """Return each polarity's CSS class. A model without polarities draws its findings in one colour."""
    used: Counter[str] = Counter()
    colours: dict[str | None, str] = {}
    for polarity, tone in tones.items():
        colours[polarity] = f"{tone}-{used[tone] % _SHADES[tone]}"
        used[tone] += 1
    return colours or {None: "other-0"}


def _share(part: float, whole: int) -> str:
    share = part / max(whole, 1)
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _digest(source: str) -> str:
    """The form in which a content security policy names the one script or style that it allows."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
