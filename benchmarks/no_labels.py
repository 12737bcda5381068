"""Models from aspect names alone, beside the stock zero-shot pipeline: python benchmarks/no_labels.py [--peer]

Each dataset's catch-all aspect is dropped from the true labels. Its texts stay, and should get no aspect.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import transformers

import hf_absa
from hf_absa.evaluation.metric import compute_scores
from hf_absa.starter.name_head import POLARITIES

Answerer = Callable[[list[str]], list[list[dict]]]

RESTAURANT_ASPECTS = {
    "food": "taste and quality of the dishes and drinks",
    "price": "cost and value for money",
    "service": "staff, waiters and waiting time",
    "ambience": "atmosphere, decor and noise",
}
CRICKET_ASPECTS = {
    "batting": "batsmen, runs and innings",
    "bowling": "bowlers, wickets and overs",
    "team": "the team as a whole, its wins and losses",
    "team management": "the board, selectors, coach and player selection",
}
SHOP_ASPECTS = {
    "quality": "how good the product is",
    "price": "cost and value for money",
    "delivery": "speed of the parcel",
    "packaging": "how it was packed",
    "seller": "the seller's service and honesty",
}
DATASETS = {"restaurant": RESTAURANT_ASPECTS, "cricket": CRICKET_ASPECTS, "semeval2014": RESTAURANT_ASPECTS}
PEER, PEER_TEXTS = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", 100


def ours(aspects: dict[str, str], unlabelled: list[str], preset: str) -> Answerer:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        hf_absa.train(unlabelled, folder, aspects=aspects, preset=preset)
        return hf_absa.load(folder)


def stock(aspects: dict[str, str]) -> Answerer:
    """The pipeline's defaults: one call for the aspects, and one for the text's polarity."""
    classify = transformers.pipeline("zero-shot-classification", PEER, dtype="float32", batch_size=16)

    def answer(texts: list[str]) -> list[list[dict]]:
        return [
            [
                {"aspect": aspect, "polarity": mood["labels"][0]}
                for aspect, score in zip(found["labels"], found["scores"], strict=True)
                if score >= 0.5
            ]
            for found, mood in zip(
                classify(texts, list(aspects), multi_label=True), classify(texts, list(POLARITIES)), strict=True
            )
        ]

    return answer


def measure(title: str, answer: Answerer, examples: list[dict], aspects: dict[str, str]) -> None:
    started = time.perf_counter()
    findings = answer([example["text"] for example in examples])
    speed = len(examples) / (time.perf_counter() - started)
    scores = compute_scores(findings, [[one for one in row["aspects"] if one["aspect"] in aspects] for row in examples])
    figures = f"aspect F1 {scores['aspect_f1_micro']:.3f}, pair F1 {scores['pair_f1_micro']:.3f}"
    print(f"{title}, {len(examples)} texts: {figures}, {speed:.1f} texts a second", flush=True)


def measure_shop(file: Path, preset: str) -> None:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    texts = [row["comment"] for row in rows]
    findings = ours(SHOP_ASPECTS, texts, preset)(texts)
    right = (
        bool(found) and found[0]["polarity"] == row["sentiment"] for found, row in zip(findings, rows, strict=True)
    )
    print(f"{file.name}, {len(rows)} texts: the top finding has the true polarity in {fmean(right):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--peer", action="store_true", help=f"also run {PEER} on {PEER_TEXTS} texts of each dataset")
    parser.add_argument("--shop", type=Path, help="a CSV of shop reviews with the columns comment and sentiment")
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()
    for name, aspects in DATASETS.items():
        data = hf_absa.load_dataset(name)
        test, model = data["test"].to_list(), ours(aspects, list(data["train"]["text"]), options.preset)
        measure(f"{name}, hf-absa", model, test, aspects)
        if options.peer:
            sample = test[:: len(test) // PEER_TEXTS][:PEER_TEXTS]
            measure(f"{name}, hf-absa", model, sample, aspects)
            measure(f"{name}, stock zero-shot", stock(aspects), sample, aspects)
    if options.shop:
        measure_shop(options.shop, options.preset)


if __name__ == "__main__":
    main()
