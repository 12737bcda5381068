"""From DATA to train, validation and test splits of labelled texts."""

import logging
import os
from dataclasses import replace
from pathlib import Path

from datasets import Dataset
from huggingface_hub import DatasetCard

from hf_absa.data.labels import labelled_rows
from hf_absa.data.opening import SPLITS, UNSPLIT, Data, data_name, is_hub_dataset, open_splits
from hf_absa.data.provenance import PUBLISHED, Provenance
from hf_absa.data.schema import Example, features, merge_rows
from hf_absa.data.spelling import settle_spellings
from hf_absa.data.splits import USER_DEAL, VALIDATION_DEAL, split_examples
from hf_absa.tables.table import Layout
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)

Splits = dict[str, list[Example]]
# The key in a dataset card's metadata that holds its Provenance.
CARD_KEY = "hf_absa"


def load_splits(data: Data, task: str | None, layout: Layout) -> Splits:
    """Return splits that share no text."""
    splits = read_splits(data, task, layout)
    if UNSPLIT in splits:
        return split_examples(splits[UNSPLIT], USER_DEAL)
    if "train" in splits:
        _remove_overlap(splits, "train", ("validation", "test"))
        if "validation" in splits:
            _remove_overlap(splits, "validation", ("test",))
        else:
            splits |= split_examples(splits["train"], VALIDATION_DEAL)
    return {name: splits[name] for name in SPLITS if name in splits}


def read_splits(data: Data, task: str | None, layout: Layout) -> Splits:
    """Return the data's own splits as they are, or everything under UNSPLIT if it has none."""
    tables = open_splits(data, layout)
    rows = {name: labelled_rows(table, task) for name, table in tables.items()}
    # What `load_dataset` returned has been through this already.
    if not layout.get("keep_labels") and not hasattr(data, "provenance"):
        rows = settle_spellings(rows, ", ".join(table.source for table in tables.values()))
    return {name: merge_rows(rows[name], table.source) for name, table in tables.items()}


def to_dataset(examples: list[Example]) -> Dataset:
    columns = {"text": [row["text"] for row in examples], "aspects": [row["aspects"] for row in examples]}
    return Dataset.from_dict(columns, features())


def provenance_of(data: Data) -> Provenance:
    if name := data_name(data):
        return PUBLISHED[name]
    if isinstance(data, str) and is_hub_dataset(data):
        return Provenance(data, labels="The dataset's card says who labelled it.", hub_id=data.partition(":")[0])
    if not isinstance(data, str | os.PathLike):
        return known if isinstance(known := getattr(data, "provenance", None), Provenance) else Provenance()
    card = Path(data, "README.md")
    if card.is_file() and f"\n{CARD_KEY}:" in (page := card.read_text("utf-8", errors="replace")):
        stated = Provenance(**DatasetCard(page).data[CARD_KEY])
        return replace(stated, language=tuple(stated.language))
    return Provenance(Path(data).resolve().name)


def _remove_overlap(splits: Splits, name: str, others: tuple[str, ...]) -> None:
    held_out = {group_id(example["text"]) for other in others for example in splits.get(other, [])}
    kept = [example for example in splits[name] if group_id(example["text"]) not in held_out]
    if overlap := len(splits[name]) - len(kept):
        logger.warning("Left out %d %s texts that also occur in %s", overlap, name, " or ".join(others))
    splits[name] = kept
