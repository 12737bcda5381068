"""What the page's script draws, as JSON."""

from collections.abc import Sequence
from itertools import accumulate

from jinja2.utils import htmlsafe_json_dumps

from hf_absa.reporting.comments import Comment
from hf_absa.reporting.groups import Grouping
from hf_absa.reporting.tally import Counts, Tally
from hf_absa.reporting.trend import Trend
from hf_absa.tables.output_cells import csv_cell
from hf_absa.tables.table import Table

MOST_CHARACTERS = 2000
_LEAD_IN = 200
_COMMENT_BYTES = 1_700_000
# About what a finding's evidence and a comment's themes add, once they are known.
_LATER_BYTES = 20


def fitting(comments: Sequence[Comment], table: Table) -> list[Comment]:
    """Return as many of the first comments as keep the page small."""
    sizes = accumulate(len(as_json(as_shown(comment, table)).encode()) + _LATER_BYTES for comment in comments)
    return [comment for comment, size in zip(comments, sizes, strict=True) if size <= _COMMENT_BYTES]


def as_shown(comment: Comment, table: Table) -> dict[str, object]:
    """Return a comment without its empty fields. A long text is cut to the part that holds its first evidence."""
    spans = [span for finding in comment.findings for span in finding.get("evidence", [])]
    start = max(0, min(spans[0]["start"] - _LEAD_IN, len(comment.text) - MOST_CHARACTERS)) if spans else 0
    end = start + MOST_CHARACTERS
    opening, closing = "…" * (start > 0), "…" * (end < len(comment.text))
    shift = len(opening) - start
    findings = [
        [
            finding["aspect"],
            finding["polarity"],
            round(100 * finding.get("score", 0)),
            [[span["start"] + shift, span["end"] + shift] for span in finding.get("evidence", [])],
        ]
        for finding in comment.findings
    ]
    text = opening + comment.text[start:end] + closing
    shown = {
        "text": text,
        "formula": csv_cell(text) != text or None,
        "row": table.where(comment.row) if table.parts else comment.row,
        "findings": findings,
        "own": comment.own_labels,
        "overruled": comment.overruled or None,
        "unread": comment.unread or None,
        "day": comment.day and comment.day.isoformat(),
        "groups": comment.groups or None,
        "themes": comment.themes or None,
    }
    return {key: value for key, value in shown.items() if value is not None}


def chart_data(tally: Tally, trend: Trend | None, groupings: Sequence[Grouping]) -> dict[str, object]:
    """Return the periods and the groups. Each has a count for each of `selections`."""
    selections = sorted(tally.total.matching)

    def figures(name: str, counts: Counts) -> dict[str, object]:
        return {"name": name, "comments": counts.comments, "counts": [counts.matching[one] for one in selections]}

    periods = [
        figures(one.name, one.counts) | {"from": str(one.first), "to": str(one.last), "partial": one.partial}
        for one in (trend.periods if trend else [])
    ]
    columns = [
        {"name": one.name, "groups": [figures(name, tally.groups[column, at]) for at, name in enumerate(one.names)]}
        for column, one in enumerate(groupings)
    ]
    return {"selections": selections, "periods": periods, "columns": columns}


def as_json(value: object) -> str:
    return htmlsafe_json_dumps(value, ensure_ascii=False, separators=(",", ":"))
