"""How well topics agree with the true aspects, beside BERTopic: the table in docs/topics.md.

    pip install bertopic
    python benchmarks/topics.py --m-absa FOLDER

FOLDER holds M-ABSA's files, whose lines are `text####[[term, category, polarity], ...]`.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import entropy
from transformers import AutoModel, AutoTokenizer

import hf_absa
from hf_absa.clustering import find_topics
from hf_absa.clustering.grouping import MOST_TOPICS
from hf_absa.models.segments import length_batches
from hf_absa.precision import fastest_precision
from hf_absa.starter.adapter import load_starter
from hf_absa.starter.base_encoder import LABSE
from hf_absa.text.normalization import group_id

DATASETS = ["restaurant", "cricket", "semeval2014"]
CATCH_ALLS = {"anecdotes/miscellaneous", "other", "hotel", "course", "polarity"}
COMMON_SHARE = 0.05
# A category is an entity and an attribute, as in "rooms cleanliness". Not every line's list is valid Python.
M_ABSA_ENTITY = re.compile(r"'([a-z_]+) [a-z_ ]+', '(?:positive|negative|neutral)'\]")


class Comment(NamedTuple):
    text: str
    aspects: set[str]
    is_held_out: bool


def datasets(names: Sequence[str], m_absa: Path | None, most: int) -> Iterator[tuple[str, list[Comment]]]:
    for name in names:
        rows = [(row, split) for split, rows in hf_absa.load_dataset(name).items() for row in rows]
        rows = sorted(rows, key=lambda pair: (pair[1] == "train", group_id(pair[0]["text"])))[:most]
        yield name, [Comment(r["text"], {one["aspect"] for one in r["aspects"]}, split != "train") for r, split in rows]
    for file in sorted(m_absa.glob("*.txt")) if m_absa else []:
        lines = [line.split("####") for line in file.read_text("utf-8").splitlines()]
        yield file.stem, [Comment(text, set(M_ABSA_ENTITY.findall(opinions)), True) for text, opinions in lines]


def nmi(comments: Sequence[Comment], topics: Sequence[Sequence[int]]) -> float:
    """Score the held-out comments that have one aspect. One in several topics is shared equally among them."""
    member = np.zeros((len(comments), len(topics) + 1))
    for column, rows in enumerate(topics):
        member[rows, column] = 1
    member[:, -1] = ~member.any(1)  # those in no topic are a group of their own
    names = sorted(set().union(*(one.aspects for one in comments)))
    truth = np.array([[one.is_held_out and one.aspects == {name} for name in names] for one in comments])
    joint = truth.T @ (member / member.sum(1, keepdims=True))
    apart = entropy(joint.sum(0)) + entropy(joint.sum(1))
    return float(2 * (apart - entropy(joint.ravel())) / apart)


def coverage(comments: Sequence[Comment], topics: Sequence[Sequence[int]]) -> str:
    """Say how many of the common, concrete aspects are the most frequent aspect of some topic."""
    counts = Counter(name for one in comments for name in one.aspects)
    common = {name for name, count in counts.items() if count >= COMMON_SHARE * len(comments)} - CATCH_ALLS
    within = (Counter(name for row in rows for name in sorted(comments[row].aspects)) for rows in topics)
    missed = sorted(common - {found.most_common(1)[0][0] for found in within if found})
    return f"{len(common) - len(missed)} of {len(common)}" + (f" (not {', '.join(missed)})" if missed else "")


def bertopic_groups(texts: list[str], vectors: np.ndarray) -> dict[str, list[list[int]]]:
    """Return BERTopic's topics at its defaults, and merged down to as many as ours, each with and without outliers."""
    from bertopic import BERTopic
    from umap import UMAP

    # These are its default settings, with a seed.
    peer = BERTopic(
        language="multilingual",
        umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0),
    )
    peer.fit(texts, vectors)
    found = {}
    for size in ("default", "merged"):
        if size == "merged":
            peer.reduce_topics(texts, MOST_TOPICS + 1)
        labels = filled = np.array(peer.topics_)
        if -1 in labels and labels.max() >= 0:
            filled = np.array(peer.reduce_outliers(texts, peer.topics_, strategy="embeddings", embeddings=vectors))
        for name, chosen in ((size, labels), (f"{size}, no outliers", filled)):
            found[name] = [np.flatnonzero(chosen == topic).tolist() for topic in range(chosen.max() + 1)]
    return found


@torch.no_grad()
def labse_vectors(texts: list[str]) -> np.ndarray:
    """Return LaBSE's own sentence vectors, as sentence-transformers gives them."""
    tokenizer, model = AutoTokenizer.from_pretrained(LABSE), AutoModel.from_pretrained(LABSE).eval()
    vectors = torch.zeros(len(texts), model.config.hidden_size)
    with torch.autocast("cpu", torch.bfloat16, enabled=fastest_precision("cpu") == "bf16"):
        for rows in length_batches([len(ids) for ids in tokenizer(texts).input_ids], 1024):
            batch = tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
            vectors[list(rows)] = model(**batch).pooler_output.float()
    return torch.nn.functional.normalize(vectors).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--datasets", nargs="*", default=DATASETS)
    parser.add_argument("--m-absa", type=Path, metavar="FOLDER")
    parser.add_argument("--peers", nargs="*", choices=["starter", "labse"], default=["starter", "labse"])
    parser.add_argument("--comments", type=int, default=1800, help="the most of a dataset, held-out ones first")
    options = parser.parse_args()
    starter = load_starter()
    encoders = {
        "starter": lambda texts: torch.stack([tokens.mean(0) for tokens in starter.token_vectors(texts)]).numpy(),
        "labse": labse_vectors,
    }
    print("| Data | Method | Topics | NMI | Aspects that lead a topic |\n|---|---|---|---|---|")
    for name, comments in datasets(options.datasets, options.m_absa, options.comments):
        texts = [one.text for one in comments]
        methods = {"hf-absa": [topic["rows"] for topic in find_topics(texts, starter=starter)]}
        for encoder in options.peers:
            found = bertopic_groups(texts, encoders[encoder](texts))
            methods |= {f"BERTopic on {encoder}, {variant}": topics for variant, topics in found.items()}
        for method, topics in methods.items():
            print(f"| {name} | {method} | {len(topics)} | {nmi(comments, topics):.3f} | {coverage(comments, topics)} |")


if __name__ == "__main__":
    main()
