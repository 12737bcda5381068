"""What is particular to the Hausa data: the CNN paper's format, and HausaMovieReview's comments."""

import csv
import html
import logging
import re
from pathlib import Path

from hf_absa.data.schema import NO_ASPECT, LabelledRow
from hf_absa.data.spelling import polarity_word
from hf_absa.tables.cells import cell_text, fold
from hf_absa.tables.table import Table
from hf_absa.text.normalization import canonical

logger = logging.getLogger(__name__)

# Model-labelled, by dataset_scripts/hausa/guideline.md. `row` counts the source's data rows from 1.
ASPECTS_FILE = Path(__file__).with_name("hausa_aspects.csv")
_PAPER_ASPECTS = {"1": "person", "2": "episode", "3": "movie", "4": "general"}


def name_paper_aspects(rows: list[LabelledRow], table: Table) -> list[LabelledRow]:
    """Name the aspects 1-4 of a file in the format of arXiv 2405.19575. Any other file is left as it is."""
    columns = list(map(fold, table.columns))
    aspects = {row.aspect for row in rows} - {None, NO_ASPECT}
    if "language" not in columns or not aspects & {*_PAPER_ASPECTS}:
        return rows
    languages = {fold(cells[columns.index("language")]) for _, cells in table.rows}
    if not languages & {"hausa", "engausa"} or aspects - {*_PAPER_ASPECTS, *_PAPER_ASPECTS.values()}:
        return rows
    logger.warning("%s: read the aspects 1-4 as %s", table.source, ", ".join(_PAPER_ASPECTS.values()))
    return [row._replace(aspect=_PAPER_ASPECTS.get(row.aspect or "", row.aspect)) for row in rows]


def movie_review_rows(table: Table, with_aspects: bool) -> list[LabelledRow]:
    """Return every comment with its polarity, or only those tagged Hausa, with an aspect too."""
    columns = [table.position(name) for name in ("text", "label", "Language")]
    cells = [[cell_text(row[column]) for column in columns] for _, row in table.rows]
    comments = [(_without_html(text), polarity_word(label.strip().lower()), tag) for text, label, tag in cells]
    if not with_aspects:
        return [LabelledRow(text, None, polarity) for text, polarity, _ in comments if polarity and text.strip()]
    with ASPECTS_FILE.open(encoding="utf-8") as file:
        aspects = {canonical(comments[int(one["row"]) - 1][0]): one["aspect"] for one in csv.DictReader(file)}
    return [
        LabelledRow(text, aspects[canonical(text)], polarity)
        for text, polarity, tag in comments
        if fold(tag) == "hausa"
    ]


def _without_html(text: str) -> str:
    return html.unescape(re.sub(r"</?[abi]\b[^>]*>", "", text.replace("<br>", "\n")))
