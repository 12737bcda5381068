"""Train the three models on the three datasets, and keep their cards: python model_cards/regenerate.py"""

import shutil
import tempfile
from pathlib import Path

import hf_absa
from hf_absa.storage.files import CARD_FILE, CONFUSION_FILE, CURVES_FILE
from hf_absa.training.registry import MODELS


def main() -> None:
    for model in MODELS:
        for dataset in ("cricket", "restaurant", "hausa"):
            (folder := Path(__file__).with_name(f"{model}-{dataset}")).mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory() as trained:
                hf_absa.train(dataset, trained, model=model)
                for name in (CARD_FILE, CONFUSION_FILE, CURVES_FILE):
                    shutil.copy(Path(trained, name), folder)


if __name__ == "__main__":
    main()
