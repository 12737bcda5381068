"""Fixed, stratified splits that keep near-identical texts together."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from hf_absa.data.opening import SPLITS
from hf_absa.data.schema import Example
from hf_absa.text.normalization import group_id

_TRAIN, _VALIDATION, _TEST = SPLITS

# A deal is the order in which groups of texts are handed to the splits, round after round.
# Benchmarks hold out a fifth, as the papers do; a user's own labels are too dear for that.
BENCHMARK_DEAL = (_VALIDATION, _TRAIN, _TEST, *[_TRAIN] * 4, _TEST, _TRAIN, _TRAIN)
USER_DEAL = (_VALIDATION, *[_TRAIN] * 4, _TEST, *[_TRAIN] * 4)
VALIDATION_DEAL = (_VALIDATION, *[_TRAIN] * 9)


def split_examples(
    examples: Sequence[Example], deal: Sequence[str], first_trains: bool = True
) -> dict[str, list[Example]]:
    """Deal out the examples. The result depends on their content alone: no seed, no row order."""
    groups = [group_id(example["text"]) for example in examples]
    labels: dict[str, set[str]] = defaultdict(set)
    for group, example in zip(groups, examples, strict=True):
        labels[group].update(f"{o['aspect']}:{o['polarity']}" for o in example["aspects"])
    frequency = Counter(label for names in labels.values() for label in names)

    strata = defaultdict(list)
    for group, names in sorted(labels.items()):
        strata[min(names, key=lambda name: (frequency[name], name), default="")].append(group)

    # Each stratum's first group trains, so that even a label with one example is learned.
    dealt = [group for _, members in sorted(strata.items()) for group in members[first_trains:]]
    split_of = {group: deal[turn % len(deal)] for turn, group in enumerate(dealt)}
    splits: dict[str, list[Example]] = {name: [] for name in (*SPLITS, *deal) if name in (_TRAIN, *deal)}
    for group, example in zip(groups, examples, strict=True):
        splits[split_of.get(group, _TRAIN)].append(example)
    return splits
