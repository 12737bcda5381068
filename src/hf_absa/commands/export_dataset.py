"""Writing a dataset as a Parquet folder that the stock `datasets.load_dataset` opens."""

import logging
import os
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

from datasets import DatasetDict
from huggingface_hub import DatasetCard, DatasetCardData

from hf_absa.atomic import check_unused, staged_folder
from hf_absa.commands.load_dataset import load_dataset
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data
from hf_absa.data.provenance import Provenance
from hf_absa.data.schema import count_labels
from hf_absa.data.stated_provenance import CARD_KEY
from hf_absa.errors import AbsaError, first_line, option
from hf_absa.hub.card_tables import counts_table
from hf_absa.hub.markdown import escape
from hf_absa.hub.upload import check_repository, push_dataset
from hf_absa.storage.files import CARD_FILE

logger = logging.getLogger(__name__)


def export_dataset(
    data: Data,
    output: str | os.PathLike[str],
    *,
    card: str | os.PathLike[str] | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
    **layout: Unpack[Layout],
) -> Path:
    """Write a Parquet file for each split, and a card that ends with the counts.

    Args:
        data: Anything that `load_dataset` takes or returns.
        output: A new or empty folder.
        card: A Markdown file to start the card with, in place of a statement of the data's provenance.
        push_to_hub: A dataset repository to upload the folder to.
        public: Let anyone read that repository, if it is new.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`. `load_dataset` describes each.

    Example:
        >>> folder = hf_absa.export_dataset("labelled.csv", "labelled-splits")
        >>> (folder / "train.parquet").is_file()
        True
    """
    if public and push_to_hub is None:
        raise AbsaError(f"{option('public', True)} needs {option('push_to_hub', 'REPO')}")
    folder = Path(output)
    check_unused(folder)
    loaded = load_dataset(data, **layout)
    splits = DatasetDict({name: rows for name, rows in loaded.items() if len(rows)})
    provenance = loaded.provenance
    page = _read_card(Path(card)) if card else _default_card(provenance)
    texts = {name: len(rows) for name, rows in splits.items()}
    labels = {name: count_labels(rows) for name, rows in splits.items()}
    page.text += f"\n## Counts\n\n{counts_table(texts, labels)}\n"
    files = [{"split": name, "path": f"{name}.parquet"} for name in splits]
    page.data["configs"] = [{"config_name": "default", "data_files": files}]
    page.data[CARD_KEY] = asdict(provenance) | {"language": list(provenance.language)}
    repository = None if push_to_hub is None else check_repository(push_to_hub, public=public, repo_type="dataset")
    with staged_folder(folder, last=CARD_FILE) as staging:
        for name, rows in splits.items():
            rows.to_parquet(staging / f"{name}.parquet")
        page.save(staging / CARD_FILE)
    if repository:
        logger.info("Pushed the dataset to %s", push_dataset(folder, repository))
    return folder


def _read_card(file: Path) -> DatasetCard:
    try:
        return DatasetCard(file.read_text("utf-8-sig"))
    except Exception as error:  # the file, its encoding and its YAML each fail in their own way
        raise AbsaError(f"Cannot read the card {file}: {first_line(error)}") from error


def _default_card(provenance: Provenance) -> DatasetCard:
    metadata = DatasetCardData(
        language=["en"] if provenance.translator else list(provenance.language) or None,
        license=provenance.license,
        task_categories=["text-classification"],
        tags=["aspect-based-sentiment-analysis"],
    )
    facts = {
        "Labels": provenance.labels,
        "Translation": provenance.translator
        and f"Machine-translated into English by {provenance.translator}. The labels were given to the original texts.",
        "Licence": provenance.license or "not recorded",
        "Citation": provenance.citation,
    }
    return DatasetCard(
        f"---\n{metadata.to_yaml()}\n---\n\n# {escape(provenance.name)}\n\n"
        'A row is one text with all its labels: `{"text": ..., "aspects": [{"aspect": ..., "polarity": ...}]}`.\n\n'
        + "".join(f"- {name}: {escape(fact)}\n" for name, fact in facts.items() if fact)
    )
