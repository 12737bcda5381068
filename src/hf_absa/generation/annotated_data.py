"""Which comments a large language model is asked about, and the labelled file that results."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from hf_absa.data.label_origin import LABELLED_BY, ORIGIN_COLUMNS, RANDOM, Origin
from hf_absa.data.labels import all_rows
from hf_absa.data.model_labels import labels_for_model
from hf_absa.data.opening import open_splits, open_table
from hf_absa.data.schema import NO_ASPECT, Example, LabelledRow, merge_rows
from hf_absa.data.spelling import POLARITY_WORDS
from hf_absa.errors import AbsaError
from hf_absa.generation.annotation import Answers
from hf_absa.generation.chat_server import RequestError
from hf_absa.tables.cells import listed
from hf_absa.tables.table import Table
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)


def existing_labels(table: Table, output: Path, aspects: Collection[str]) -> list[LabelledRow]:
    """Return the labels to carry over: the data's, and a person's in the output file that is about to be replaced."""
    rows = _aspect_labels(table, aspects)
    by_person = {group_id(row.text) for row in rows if not row.origin.model}
    reviewed = [row for row in _labels_in(output, aspects) if not row.origin.model]
    reviewed = [row for row in reviewed if group_id(row.text) not in by_person]
    corrected = {group_id(row.text) for row in reviewed}
    rows = reviewed + [row for row in rows if group_id(row.text) not in corrected]
    if others := sorted({row.aspect or "" for row in rows} - {*aspects, NO_ASPECT}):
        logger.warning(
            "The labels that are kept also have the aspects %s, which the model will not use.", listed(others)
        )
    return rows


def own_examples(rows: Sequence[LabelledRow]) -> list[Example]:
    """Return the comments that no model labelled, in a random order that stays as more are added."""
    examples = merge_rows([row for row in rows if not row.origin.model], "the labels")
    return sorted(examples, key=lambda example: _random_key(group_id(example["text"])))


def draw_unlabelled(table: Table, labelled: Sequence[LabelledRow], limit: int | None) -> dict[str, int]:
    """Return up to `limit` distinct comments that have no label, with their row numbers, in the data's order.

    The draw depends only on the texts, so a larger limit keeps those of a smaller one, and their cached answers.
    """
    done = {group_id(row.text) for row in labelled}
    first: dict[str, tuple[int, str]] = {}
    for number, text in table.checked_texts():
        if text.strip() and (group := group_id(text)) not in done:
            first.setdefault(group, (number, text))
    if not first and not done:
        raise AbsaError(f"{table.source}: there are no comments to label")
    return {text: number for number, text in sorted(first[group] for group in sorted(first, key=_random_key)[:limit])}


def labelled_table(
    table: Table, kept: Sequence[LabelledRow], drawn: Mapping[str, int], answers: Answers, model: str
) -> Table:
    """Return a row for each opinion, with its origin. A comment that got no answer has a row with its text alone."""
    rows, origin = list(kept), Origin.of_model(model, RANDOM)
    for text, number in drawn.items():
        if text not in answers.opinions:
            rows.append(LabelledRow(text, None, None, row=number))
            continue
        pairs = [(one["aspect"], one["polarity"]) for one in answers.opinions[text]] or [(NO_ASPECT, None)]
        rows += [LabelledRow(text, *pair, row=number, origin=origin) for pair in pairs]
    rows.sort(key=lambda row: row.row)
    cells = [(row.row, [row.text, row.aspect, row.polarity, *(cell or None for cell in row.origin)]) for row in rows]
    return Table(table.source, ["text", "aspect", "polarity", *ORIGIN_COLUMNS], cells, {})


def log_counts(table: Table, kept: Sequence[LabelledRow], drawn: Mapping[str, int], answers: Answers) -> None:
    """Say how many comments were labelled, and how many were not for each reason."""
    earlier = len({group_id(row.text) for row in kept})
    if earlier:
        logger.info("Kept the labels that %d of the comments had already.", earlier)
    logger.info("%d of %d unlabelled comments are now model-labelled.", len(answers.opinions), len(drawn))
    found = Counter(one["aspect"] for opinions in answers.opinions.values() for one in opinions)
    if answers.opinions:
        found[NO_ASPECT] = sum(not opinions for opinions in answers.opinions.values())
        logger.info("Their aspects: %s.", ", ".join(f"{name} {count:,}" for name, count in found.most_common()))
    by_reason = defaultdict(list)
    for text in sorted(answers.problems, key=drawn.__getitem__):
        problem = answers.problems[text]
        by_reason["the request failed" if isinstance(problem, RequestError) else f"the answer was {problem}"].append(
            text
        )
    for reason, texts in by_reason.items():
        first, problem = table.where(drawn[texts[0]]), answers.problems[texts[0]]
        detail = f", for which the server {problem}" if isinstance(problem, RequestError) else ""
        logger.warning("%d left unlabelled because %s. The first is %s%s.", len(texts), reason, first, detail)


def _aspect_labels(table: Table, aspects: Collection[str]) -> list[LabelledRow]:
    """Stars, or a polarity for the whole comment, are no labels of aspects, and neither is a product's category."""
    found = labels_for_model(table, list(aspects), POLARITY_WORDS)
    rows = [row for row in found.rows if row.aspect]
    if not (rows or found.notes or LABELLED_BY in table.columns):
        return []
    # Labels that cannot be read stop the run here, and unfinished ones are kept: a model must not replace either.
    complete = {group_id(row.text) for row in rows}
    named = (row for row in all_rows(table) if row.aspect and row.text.strip() and group_id(row.text) not in complete)
    return rows + [row for row in named if row.origin.labelled_by or (rows and row.aspect in aspects)]


def _labels_in(output: Path, aspects: Collection[str]) -> list[LabelledRow]:
    try:
        table = open_table(open_splits(output, {}, quiet=True), {})
    except AbsaError:  # there is no such file, or it holds no comments
        return []
    return _aspect_labels(table, aspects)


def _random_key(group: str) -> bytes:
    # Hashed again, or the draw would follow the hash that puts a text in the training or the test split.
    return hashlib.sha256(f"annotate {group}".encode()).digest()
