"""What a dataset says of itself, before any of its rows is read."""

import os
from dataclasses import replace
from pathlib import Path

from hf_absa.data.data_names import Data, data_name, is_hub_dataset
from hf_absa.data.provenance import PUBLISHED, Provenance, carried_provenance

# The key in a dataset card's metadata that holds its Provenance.
CARD_KEY = "hf_absa"


def stated_provenance(data: Data) -> Provenance:
    if name := data_name(data):
        return PUBLISHED[name]
    if isinstance(data, str) and is_hub_dataset(data):
        return Provenance(str(data), labels="The dataset's card says who labelled it.", hub_id=data.partition(":")[0])
    if not isinstance(data, str | os.PathLike):
        return carried_provenance(data) or Provenance()
    card = Path(data, "README.md")
    if card.is_file() and f"\n{CARD_KEY}:" in (page := card.read_text("utf-8", errors="replace")):
        from huggingface_hub import DatasetCard  # slow to import

        stated = Provenance(**DatasetCard(page).data[CARD_KEY])
        return replace(stated, language=tuple(stated.language))
    return Provenance(Path(data).resolve().name)
