"""What in particular people complain about, and what the comments with no aspect are about."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from hf_absa.clustering.grouping import STARTER_LAYERS, find_topics
from hf_absa.errors import AbsaError, option
from hf_absa.reporting.comments import Comment
from hf_absa.reporting.tally import ANY, NO_LABEL, Selection, Tally
from hf_absa.starter.adapter import load_starter
from hf_absa.text.sentences import clause_spans

logger = logging.getLogger(__name__)

FEWEST_COMMENTS = 15
_WORDS_IN_A_NAME = 3
_COMMENTS_FOR_A_THEME, _FEWEST_THEMES, _MOST_THEMES = 25, 3, 8


@dataclass(frozen=True)
class Theme:
    """A topic among the `among` comments of a selection. Its comments carry its `number`."""

    number: int
    selection: Selection
    among: int
    name: str
    count: int
    example: str


@dataclass
class Themes:
    """`missing` says why there are none, if the reason is not a lack of comments."""

    found: list[Theme] = field(default_factory=list)
    missing: str = ""


def find_themes(comments: Sequence[Comment], aspects: Sequence[str], tally: Tally, wanted: bool | None) -> Themes:
    """Group each aspect's complaints, and the comments with no aspect. Mark each comment with its themes.

    With `wanted` None, this is done only if the encoder is on this computer: it is a large download.
    """
    selections = [(aspect, tally.complaint) for aspect in aspects or [ANY]] + [(NO_LABEL, ANY)]
    members: dict[Selection, list[Comment]] = {selection: [] for selection in selections}
    for comment in comments:
        for selection in tally.selections(comment) & members.keys():
            members[selection].append(comment)
    members = {selection: some for selection, some in members.items() if len(some) >= FEWEST_COMMENTS}
    if not members or wanted is False:
        return Themes()
    try:
        starter = load_starter(STARTER_LAYERS, download=bool(wanted))
    except AbsaError:
        if wanted:
            raise
        missing = (
            "The themes are missing, because LaBSE, the encoder that finds them, is not on this computer. "
            f"To download it (1.9 GB), make the report again with {option('themes', True)}."
        )
        logger.warning(missing)
        return Themes(missing=missing)

    logger.info("Finding themes in %s comments", f"{sum(map(len, members.values())):,}")
    themes: list[Theme] = []
    for selection, some in members.items():
        count = min(max(len(some) // _COMMENTS_FOR_A_THEME, _FEWEST_THEMES), _MOST_THEMES)
        for topic in find_topics([_part_about(comment, selection[0]) for comment in some], count, starter):
            for row in topic["rows"]:
                some[row].themes.append(len(themes))
            words = [word for word in topic["words"] if word != topic["name"]][:_WORDS_IN_A_NAME]
            name = f"{topic['name']}: {', '.join(words)}" if words else topic["name"]
            example = next(iter(topic["examples"]), "")
            themes.append(Theme(len(themes), selection, len(some), name, topic["count"], example))
    return Themes(themes)


def _part_about(comment: Comment, aspect: str) -> str:
    """Return the clauses that hold the aspect's evidence, so that what it says of other aspects makes no theme."""
    spans = [span for one in comment.findings if one["aspect"] == aspect for span in one.get("evidence", [])]
    clauses = [
        comment.text[start:end]
        for start, end in clause_spans(comment.text)
        if any(span["start"] < end and start < span["end"] for span in spans)
    ]
    return "\n".join(clauses) or comment.text
