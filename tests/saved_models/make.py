"""Save a tiny model of each kind with its scores: python tests/saved_models/make.py

Run it once for each new format. The folders of released formats must never change.
"""

import json
import sys
import tempfile
from pathlib import Path

import hf_absa
from hf_absa.models.configuration_absa import FORMAT_VERSION

TEXTS = ["rice great today.", "দাম খারাপ but staff great really.", "abincii 😡", "", "honestly here. " * 30 + "bill awful"]
KEPT = ("config.json", "*.safetensors", "model.onnx", "tokenizer*.json")


def main():
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from toys import save_encoder, toy_rows

    root = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
    root.mkdir()
    rows = [{"text": text, "aspect": aspect, "polarity": polarity} for text, aspect, polarity in toy_rows(1300)]
    rows = [row for number, row in enumerate(rows) if row["polarity"] == "negative" or number % 2]  # lopsided
    with tempfile.TemporaryDirectory() as scratch:
        encoder = save_encoder(Path(scratch))
        for kind, options in {
            "trf-bert": {"encoder": encoder, "encoder_layers": 1, "trees": 3, "max_depth": 5, "learning_rate": 5e-3},
            "stacked-cae": {"hidden_sizes": (8, 6)},
            "cnn-attention": {"vectors": encoder, "embedding_size": 8},
        }.items():
            hf_absa.train(rows, root / kind, model=kind, epochs=3, max_features=200, precision="fp32", **options)
    hf_absa.export(root / "trf-bert", root / "exported", check_on=rows)
    for folder in root.iterdir():
        for file in set(folder.iterdir()) - {file for pattern in KEPT for file in folder.glob(pattern)}:
            file.unlink()
        scores = hf_absa.load(folder, precision="fp32").logits(TEXTS).sigmoid().tolist()
        (folder / "expected.json").write_text(
            json.dumps({"texts": TEXTS, "scores": scores}, ensure_ascii=False), "utf-8"
        )


if __name__ == "__main__":
    main()
