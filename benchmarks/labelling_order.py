"""The labelling page's order of comments against a random order, with a dataset's labels in place of a person.

    python benchmarks/labelling_order.py CACHE_FOLDER [--split validation] [--seeds N]

The comments come from each dataset's training split. Pair F1 is that of the page's light head on the other split.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

import hf_absa
from hf_absa.clustering.grouping import STARTER_LAYERS
from hf_absa.starter.adapter import load_starter
from hf_absa.web.labelling import light_head, ordering
from hf_absa.web.labelling.light_head import Features, LightHead, Targets

DATASETS = ("restaurant", "cricket", "semeval2014")
SIZES = (100, 300)
RARE_SHARES = (0.01, 0.05)
# The page refits after every label. This is kinder to the processor, and no kinder to the search.
REFIT_EVERY = 10


@dataclass
class Texts:
    features: Features
    targets: Targets

    def fitted_head(self, rows: list[int], head: LightHead | None = None) -> LightHead:
        head = head or LightHead(*self.features.views.shape[1:])
        return head.fit(*(type(parts)(*(part[rows] for part in parts)) for parts in (self.features, self.targets)))


def cached_texts(cache: Path, dataset: str, split: str) -> Texts:
    """The starter is given the aspects' names, and no descriptions."""
    file = cache / f"{dataset}-{split}.safetensors"
    if not file.exists():
        splits, starter = hf_absa.load_dataset(dataset), load_starter(STARTER_LAYERS)
        aspects = sorted({one["aspect"] for opinions in splits["train"]["aspects"] for one in opinions})
        names = starter.name_vectors(dict.fromkeys(aspects, ""))
        features = light_head.features_of(starter.token_vectors(list(splits[split]["text"])), starter.head, names)
        labels = [[(one["aspect"], one["polarity"]) for one in opinions] for opinions in splits[split]["aspects"]]
        save_file(light_head.stacked(features)._asdict() | light_head.targets_of(labels, aspects)._asdict(), file)
    tensors = load_file(file)
    return Texts(Features(*map(tensors.get, Features._fields)), Targets(*map(tensors.get, Targets._fields)))


def labels_needed(rows: list[int], pairs: Tensor, rare: Tensor) -> Tensor:
    """Return, for each rare pair, after how many of these labels it has enough examples."""
    return (pairs[rows][:, rare].cumsum(0) < ordering.ENOUGH_EXAMPLES).sum(0) + 1.0


def page_order(pool: Texts, order: list[str], rare: Tensor) -> tuple[list[int], int]:
    """Label until each rare pair has enough examples. Return the rows, and how many were searched for."""
    head, pairs = LightHead(*pool.features.views.shape[1:]), pool.targets.pairs
    probabilities, counts = head.probabilities(pool.features), torch.zeros_like(pairs[0])
    done: dict[str, str] = {}

    def search() -> str | None:
        rows = [int(key) for key in ordering.unreserved(order) if key not in done]
        best = ordering.most_promising(probabilities[rows], counts) if rows else None
        return None if best is None else str(rows[best])

    while len(done) < max(SIZES) or (counts[rare] < ordering.ENOUGH_EXAMPLES).any():
        turn = ordering.next_turn(len(done), order, lambda key: key not in done, search)
        done[turn.key] = turn.chosen_by
        counts += pairs[int(turn.key)]
        if len(done) % REFIT_EVERY == 0:
            probabilities = pool.fitted_head(list(map(int, done)), head).probabilities(pool.features)
    return list(map(int, done)), list(done.values())[: max(SIZES)].count("search")


def compare(name: str, pool: Texts, scored: Texts, seeds: int) -> None:
    pairs = pool.targets.pairs
    rare = (pairs.mean(0) >= RARE_SHARES[0]) & (pairs.mean(0) <= RARE_SHARES[1])

    def f1(rows: list[int]) -> float:
        return light_head.pair_f1(pool.fitted_head(rows).probabilities(scored.features), scored.targets.pairs)

    runs, searched = [], []
    for seed in range(seeds):
        order = ordering.random_order(map(str, range(len(pairs))), seed)
        rows, count = page_order(pool, order, rare)
        runs.append((list(map(int, order)), rows))
        searched.append(count)
    print(f"{name}: {len(pairs)} comments, {int(rare.sum())} rare pairs, {mean(searched):.0f} of {max(SIZES)} searched")
    for size in SIZES:
        random, page = ([f1(rows[:size]) for rows in side] for side in zip(*runs, strict=True))
        gains = [ours - theirs for ours, theirs in zip(page, random, strict=True)]
        gain = f"{mean(gains):+.3f}, standard error {stdev(gains) / seeds**0.5:.3f}"
        print(f"  pair F1 at {size}: random {mean(random):.3f}, page {mean(page):.3f} ({gain})")
    needed = torch.stack([torch.stack([labels_needed(rows, pairs, rare) for rows in run]) for run in runs])
    random, page = needed.amax(2).mean(0)
    print(f"  labels until every rare pair has enough: random {random:.0f}, page {page:.0f} ({page / random:.2f})")
    for share, random, page in sorted(zip(pairs.mean(0)[rare].tolist(), *needed.mean(0).tolist(), strict=True)):
        print(f"    a pair in {share:.1%}: random {random:.0f}, page {page:.0f} ({page / random:.2f})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the encoder's outputs; empty it if the starter changes")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for name in DATASETS:
        pool, scored = (cached_texts(options.cache, name, split) for split in ("train", options.split))
        compare(name, pool, scored, options.seeds)


if __name__ == "__main__":
    main()
