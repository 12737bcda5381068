"""Splits that depend on the texts alone, with no seed, and keep near-identical texts together."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from hf_absa.data.data_names import SPLITS
from hf_absa.data.schema import Example
from hf_absa.text.normalization import group_id

_TRAIN, _VALIDATION, _TEST = SPLITS

# A pattern lists the splits that successive groups of texts go to, and repeats.
# Benchmarks hold out a fifth, as the papers do.
BENCHMARK_PATTERN = (_VALIDATION, _TRAIN, _TEST, *[_TRAIN] * 4, _TEST, _TRAIN, _TRAIN)
SAMPLE_PATTERN = (_VALIDATION, *[_TRAIN] * 4, _TEST, *[_TRAIN] * 4)
VALIDATION_PATTERN = (_VALIDATION, *[_TRAIN] * 9)
# The share of a user's texts that is held out for each of validation and test.
_HELD_OUT_SHARE = 0.1
# Training refuses fewer texts, so a file gives up held-out texts to reach this number.
_FEWEST_TO_TRAIN = 10


def stable_split(examples: Sequence[Example], test: bool = True) -> dict[str, list[Example]]:
    """Split a user's texts 80/10/10 by the hash of each, so that a text stays in its split as others are added.

    Only a very small file, or a very rare label, overrules the hash: each label gets a training text, and the
    validation split gets a text. Neither rule ever takes a text out of the test split of a smaller file.
    """
    groups = [group_id(example["text"]) for example in examples]
    labels: dict[str, set[str]] = defaultdict(set)
    for group, example in zip(groups, examples, strict=True):
        labels[group].update(f"{field} {name}" for one in example["aspects"] for field, name in one.items() if name)
    place = {group: _fraction(group, "split") for group in labels}
    # The order is train, validation, test, so the first text with a label is the least costly to train on.
    ordered = sorted(labels, key=place.__getitem__)
    first_with = {label: group for group in reversed(ordered) for label in labels[group]}
    needed = {*first_with.values(), *ordered[: _FEWEST_TO_TRAIN + 1]}

    def split_by_hash(group: str) -> str:
        if group in needed or place[group] < 1 - 2 * _HELD_OUT_SHARE:
            return _TRAIN
        return _VALIDATION if place[group] < 1 - _HELD_OUT_SHARE else _TEST if test else _TRAIN

    split_of = {group: split_by_hash(group) for group in ordered}
    if _VALIDATION not in split_of.values():
        spare = [group for group in ordered if split_of[group] == _TRAIN and group not in first_with.values()]
        split_of |= dict.fromkeys(spare[-1:], _VALIDATION)
    names = SPLITS if test else (_TRAIN, _VALIDATION)
    return {
        name: [example for group, example in zip(groups, examples, strict=True) if split_of[group] == name]
        for name in names
    }


def stable_folds(examples: Sequence[Example], k: int) -> list[list[Example]]:
    """Return `k` folds for cross-validation, by the hash of each text. With very few texts, a fold may be empty."""
    folds: list[list[Example]] = [[] for _ in range(k)]
    for example in examples:
        folds[int(_fraction(group_id(example["text"]), "fold") * k)].append(example)
    return folds


def split_examples(
    examples: Sequence[Example], pattern: Sequence[str], first_trains: bool = True
) -> dict[str, list[Example]]:
    """Return stratified splits in the pattern's proportions, for data that will not grow.

    With `first_trains`, each stratum's first group trains, so that even a label with one example is learned.
    """
    groups = [group_id(example["text"]) for example in examples]
    labels: dict[str, set[str]] = defaultdict(set)
    for group, example in zip(groups, examples, strict=True):
        labels[group].update(f"{o['aspect']}:{o['polarity']}" for o in example["aspects"])
    frequency = Counter(label for names in labels.values() for label in names)

    strata = defaultdict(list)
    for group, names in sorted(labels.items()):
        strata[min(names, key=lambda name: (frequency[name], name), default="")].append(group)

    ordered = [group for _, members in sorted(strata.items()) for group in members[first_trains:]]
    split_of = {group: pattern[turn % len(pattern)] for turn, group in enumerate(ordered)}
    splits: dict[str, list[Example]] = {name: [] for name in (*SPLITS, *pattern) if name in (_TRAIN, *pattern)}
    for group, example in zip(groups, examples, strict=True):
        splits[split_of.get(group, _TRAIN)].append(example)
    return splits


def _fraction(group: str, purpose: str) -> float:
    """Return a fixed number in [0, 1). It is hashed anew for each purpose, so that no two choices are related."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {group}".encode()).digest()[:6]) / 2**48
