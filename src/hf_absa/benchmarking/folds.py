"""An experiment's train, validation and test texts, fold by fold."""

import random
from collections.abc import Sequence
from fractions import Fraction

from hf_absa.benchmarking.experiment import Experiment
from hf_absa.data.dataset_loading import Splits
from hf_absa.data.schema import Example
from hf_absa.data.splits import VALIDATION_PATTERN, split_examples
from hf_absa.errors import AbsaError, option
from hf_absa.text.normalization import group_id

# A share is exact to three decimals.
_LONGEST_PATTERN = 1000


def make_folds(splits: Splits, experiment: Experiment) -> list[Splits]:
    if experiment.development:
        splits = {name: examples for name, examples in splits.items() if name != "test"}
    everything = [example for examples in splits.values() for example in examples]
    if experiment.random_rows:
        rows = one_row_for_each_label(everything)
        random.Random(0).shuffle(rows)
        folds = _each_left_out([rows[start :: experiment.folds] for start in range(experiment.folds)])
    elif experiment.folds > 1:
        folds = cross_validation(everything, experiment.folds)
    elif experiment.test_share:
        share = Fraction(experiment.test_share).limit_denominator(_LONGEST_PATTERN)
        turns = range(share.denominator)
        pattern = ["test" if int((turn + 1) * share) > int(turn * share) else "train" for turn in turns]
        folds = [split_examples(everything, pattern)]
        folds[0] |= split_examples(folds[0]["train"], VALIDATION_PATTERN)
    else:
        folds = [splits]
    if not all(fold.get(name) for fold in folds for name in ("train", "validation", "test")):
        raise AbsaError(f"{len(everything)} labelled texts do not give each fold train, validation and test texts")
    available = min(len(fold["train"]) + len(fold["validation"]) for fold in folds)
    if (wanted := max(run.train_texts or 0 for run in experiment.all_runs())) > available:
        raise AbsaError(
            f"A run is to learn {wanted} texts, and a fold has only {available}. Lower {option('train_texts')}."
        )
    return [
        fold | {"test": one_row_for_each_label(fold["test"])} if experiment.single_label else fold for fold in folds
    ]


def cross_validation(examples: Sequence[Example], folds: int) -> list[Splits]:
    """Grouped and stratified. Each text is tested once; validation texts come out of the training folds."""
    parts = split_examples(examples, [str(fold) for fold in range(folds)], first_trains=False)
    return _each_left_out([parts[str(fold)] for fold in range(folds)])


def with_few_labels(fold: Splits, count: int) -> Splits:
    """Return the fold as if only so many texts were labelled, the validation texts among them."""
    labelled = sorted(fold["train"] + fold["validation"], key=lambda example: group_id(example["text"])[::-1])
    return fold | split_examples(labelled[:count], VALIDATION_PATTERN)


def one_row_for_each_label(examples: Sequence[Example]) -> list[Example]:
    """Repeat each text for each of its opinions, which is how the papers count."""
    return [Example(text=example["text"], aspects=[opinion]) for example in examples for opinion in example["aspects"]]


def _each_left_out(parts: list[list[Example]]) -> list[Splits]:
    return [
        {
            **split_examples([one for other in parts if other is not part for one in other], VALIDATION_PATTERN),
            "test": part,
        }
        for part in parts
    ]
