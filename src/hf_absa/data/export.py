"""Writing a dataset as a Parquet folder that the stock `datasets.load_dataset` opens."""

import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

from datasets import DatasetDict
from huggingface_hub import DatasetCard

from hf_absa.atomic import check_unused, staged_folder
from hf_absa.data.loading import CARD_KEY, load_dataset, provenance_of
from hf_absa.data.opening import Data
from hf_absa.data.tables import Layout


def export_dataset(
    data: Data,
    output: str | os.PathLike[str],
    *,
    card: str | os.PathLike[str] | None = None,
    **layout: Unpack[Layout],
) -> Path:
    """Write a Parquet file for each split, and a card: the Markdown file `card` plus the counts."""
    folder = Path(output)
    check_unused(folder)
    splits = DatasetDict({name: rows for name, rows in load_dataset(data, **layout).items() if len(rows)})
    page = DatasetCard(Path(card).read_text("utf-8") if card else "---\ntask_categories: [text-classification]\n---\n")
    page.text += _counts(splits)
    files = [{"split": name, "path": f"{name}.parquet"} for name in splits]
    page.data["configs"] = [{"config_name": "default", "data_files": files}]
    provenance = provenance_of(data)
    page.data[CARD_KEY] = asdict(provenance) | {"language": list(provenance.language)}
    with staged_folder(folder, last="README.md") as staging:
        for name, rows in splits.items():
            rows.to_parquet(staging / f"{name}.parquet")
        page.save(staging / "README.md")
    return folder


def _counts(splits: DatasetDict) -> str:
    counts = [
        Counter(":".join(filter(None, opinion.values())) for opinions in rows["aspects"] for opinion in opinions)
        for rows in splits.values()
    ]
    table = [["", *splits], ["---"] * (len(splits) + 1), ["Texts", *map(len, splits.values())]]
    table += [[_escape(label), *(count[label] for count in counts)] for label in sorted(set().union(*counts))]
    return "\n## Counts\n\n" + "".join(f"| {' | '.join(map(str, row))} |\n" for row in table)


def _escape(label: str) -> str:
    """Keep a user's label from being read as Markdown or HTML."""
    return "".join(f"&#{ord(character)};" if character in "\\`*_[]<>|&!~$" else character for character in label)
