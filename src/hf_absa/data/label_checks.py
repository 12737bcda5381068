"""Checks on a table's labels as a whole, for what no single cell shows."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from hf_absa.data.label_cells import LabelForm, is_polarity
from hf_absa.data.label_limits import why_not_labels
from hf_absa.data.schema import NEUTRAL, NO_ASPECT, TASK_FIELDS, LabelledRow
from hf_absa.data.spelling import polarity_word
from hf_absa.errors import AbsaError, option
from hf_absa.tables.bad_rows import bad_rows

logger = logging.getLogger(__name__)

_NEARLY_ALL, _FEWEST_TEXTS = 0.9, 3
# A code for "not mentioned" fills at least this share of the cells.
_ABSENT_SHARE = 0.15
_GENERAL = re.compile(r"(.+)[#\s]general")


def check_few_and_short(rows: Sequence[LabelledRow], form: LabelForm, source: str, as_typed: bool) -> None:
    for field in TASK_FIELDS["joint"]:
        counts = Counter(filter(None, (getattr(row, field) for row in rows)))
        # An aspect that has its own column may be named by a whole question.
        judged = Counter({label[:40]: count for label, count in counts.items()}) if form.names_from_header else counts
        if cause := why_not_labels(judged, field, as_typed):
            hint = "ids, remarks or aspect terms (words from each text)" if field == "aspect" else "ids or scores"
            raise AbsaError(
                f"{source}: read with {form.description}, the {field} has {cause}. Labels are a few short names, "
                f"not {hint}. Group them, or choose another column with {option(f'{field}_column')}."
            )


def check_not_swapped(rows: Sequence[LabelledRow], source: str) -> None:
    """Refuse a row that has its polarity under the aspects, and another row's aspect under the polarities."""
    aspects = {row.aspect for row in rows if is_polarity(row.polarity)} - {None, NO_ASPECT}
    swapped = [
        (row.row, f"the aspect is {row.aspect!r} and the polarity {row.polarity!r}")
        for row in rows
        if row.polarity in aspects and is_polarity(row.aspect) and not is_polarity(row.polarity)
    ]
    if swapped:
        raise AbsaError(bad_rows(source, swapped, "Swap the two cells."))


def with_sure_polarities(rows: list[LabelledRow], form: LabelForm, source: str) -> list[LabelledRow]:
    """Leave out each opinion whose polarity is a doubt or a remark, and name its cell. Ask about a doubtful code."""
    counts = Counter(row.polarity for row in rows if row.polarity)
    messages = []
    if odd := form.odd_polarities(counts):
        cells = [(row.row, f"{row.polarity!r} for {row.aspect or 'the text'}") for row in rows if row.polarity in odd]
        advice = (
            f"That is no polarity, so the opinion is left out. Mend the cell, use {option('rename_labels')}, "
            f"or keep it with {option('keep_labels', True)}."
        )
        messages.append(bad_rows(source, cells, advice))
        # Among ticks, an aspect without a polarity would count as labelled.
        is_ticked = odd == set(counts)
        rows = [
            row._replace(aspect=None if is_ticked else row.aspect, polarity=None) if row.polarity in odd else row
            for row in rows
        ]
    if not form.holds_predictions and (question := _question_on_absence(rows)):
        raise AbsaError("\n".join([*messages, f"{source}: read with {form.description}, {question}"]))
    for message in messages:
        logger.warning("%s", message)
    return rows


def _question_on_absence(rows: Sequence[LabelledRow]) -> str | None:
    """Where every text has every aspect, one of the polarities probably stands for "not mentioned"."""
    aspects_of = defaultdict(set)
    for row in rows:
        if row.aspect:
            aspects_of[row.text].add(row.aspect)
    aspects = set().union(*aspects_of.values()) - {NO_ASPECT}
    complete = sum(found >= aspects for found in aspects_of.values())
    if len(aspects) < 2 or complete < max(_FEWEST_TEXTS, _NEARLY_ALL * len(aspects_of)):
        return None
    counts = Counter(row.polarity for row in rows if row.polarity)
    for code, count in counts.most_common():
        is_usual_code = polarity_word(code) == NEUTRAL or re.fullmatch(r"[+-]?\d+", code)
        if count >= _ABSENT_SHARE * counts.total() and (is_usual_code or (len(counts) > 2 and not is_polarity(code))):
            return (
                f"{complete} of {len(aspects_of)} texts have every aspect. "
                f'Does {code!r}, in {count} of {counts.total()} places, mean "not mentioned"?\n'
                f"  If so, add {option('rename_labels', {code: NO_ASPECT})}\n"
                f"  If it is a polarity like the others, add {option('keep_labels', True)}"
            )
    return None


def shorter_aspects(rows: Sequence[LabelledRow]) -> dict[str, str]:
    """Where every aspect is `X#GENERAL` or `X general`, the second part tells nothing. Map each to its first."""
    found = {row.aspect: _GENERAL.fullmatch(row.aspect) for row in rows if row.aspect and row.aspect != NO_ASPECT}
    shorter = {aspect: match[1] for aspect, match in found.items() if match}
    return shorter if len(shorter) == len(found) > 1 else {}
