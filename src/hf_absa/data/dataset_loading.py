"""From DATA to train, validation and test splits of labelled texts."""

import logging
from contextlib import suppress

from datasets import Dataset

from hf_absa.data.data_names import SPLITS, UNSPLIT, Data, data_name, each_source
from hf_absa.data.label_origin import has_origins
from hf_absa.data.labels import keeps_labels, label_fields, labelled_rows, rows_by_split
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Opened, open_splits
from hf_absa.data.origins import read_origins
from hf_absa.data.provenance import PUBLISHED, Provenance, carried_provenance, combined, with_model_labels
from hf_absa.data.schema import TASK_FIELDS, Example, features, merge_rows
from hf_absa.data.spelling import settle_spellings
from hf_absa.data.splits import SAMPLE_PATTERN, VALIDATION_PATTERN, split_examples, stable_split
from hf_absa.data.stated_provenance import stated_provenance
from hf_absa.errors import AbsaError, option
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)

Splits = dict[str, list[Example]]


def load_splits(data: Data, task: str | None, layout: Layout) -> Splits:
    """Return splits that share no text."""
    opened = open_splits(data, layout)
    splits = read_splits(opened, task, layout)
    # A published dataset never grows, so its splits can be stratified.
    is_published = all(map(data_name, each_source(opened.given)))
    if (unsplit := splits.pop(UNSPLIT, None)) is not None:
        parts = split_examples(unsplit, SAMPLE_PATTERN) if is_published else stable_split(unsplit)
        if not splits:
            return parts
        splits = {name: splits.get(name, []) + parts[name] for name in SPLITS}
    if "train" in splits:
        _remove_overlap(splits, "train", ("validation", "test"))
        if "validation" in splits:
            _remove_overlap(splits, "validation", ("test",))
        elif is_published:
            splits |= split_examples(splits["train"], VALIDATION_PATTERN)
        else:
            splits |= stable_split(splits["train"], test=False)
    return {name: splits[name] for name in SPLITS if name in splits}


def read_splits(data: Data, task: str | None, layout: Layout) -> Splits:
    """Return the data's own splits as they are, with what is in none of them under UNSPLIT."""
    if task is not None and task not in TASK_FIELDS:
        raise AbsaError(f"{option('task', task)} is not one of {', '.join(TASK_FIELDS)}")
    tables = open_splits(data, layout)
    typed = rows_by_split(tables)
    # Texts without labels may come beside the training data, as a competition's test split does.
    if label_fields(typed.get("train", [])):
        for name in [name for name, rows in typed.items() if not label_fields(rows)]:
            logger.warning("%s: left out all %d rows, which have no labels", tables[name].source, len(typed.pop(name)))
    rows = {name: labelled_rows(tables[name], task, own) for name, own in typed.items()}
    if not keeps_labels(*tables.values()):
        rows = settle_spellings(rows, ", ".join(table.source for table in tables.values()))
    return {name: merge_rows(own, tables[name].source) for name, own in rows.items()}


def to_dataset(examples: list[Example]) -> Dataset:
    columns = {"text": [row["text"] for row in examples], "aspects": [row["aspects"] for row in examples]}
    return Dataset.from_dict(columns, features())


def provenance_of(data: Data, layout: Layout | None = None) -> Provenance:
    """Return where the data comes from and who labelled it. Unless the data is open already, this looks inside it."""
    given = data.given if isinstance(data, Opened) else data
    sources = each_source(given)
    stated = combined([stated_provenance(source) for source in sources])
    if stated.name in PUBLISHED or stated.hub_id or carried_provenance(given) or hasattr(data, "__next__"):
        return stated
    with suppress(AbsaError):  # whoever reads the labels reports what is wrong with them
        opened = open_splits(data, layout or {}, quiet=True)
        if any(has_origins(table.columns) for table in opened.values()):
            return with_model_labels(stated, list(read_origins(opened, {}).values()))
    return stated


def _remove_overlap(splits: Splits, name: str, others: tuple[str, ...]) -> None:
    held_out = {group_id(example["text"]) for other in others for example in splits.get(other, [])}
    kept = [example for example in splits[name] if group_id(example["text"]) not in held_out]
    if overlap := len(splits[name]) - len(kept):
        logger.warning("Left out %d %s texts that also occur in %s", overlap, name, " or ".join(others))
    splits[name] = kept
