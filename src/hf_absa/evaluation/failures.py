"""Saying in words when scores show that a model has failed to learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hf_absa.storage.record import Metrics

# A model has collapsed if it gives one class this often, and finds almost none of the others.
_NEARLY_ALWAYS = 0.95
_ALMOST_NONE = 0.1
# To miss fewer examples of one class may be bad luck.
_FEWEST_EXAMPLES = 5
_MOST_NAMED = 5


def learning_failures(scores: Metrics) -> list[str]:
    """Return a sentence for each way in which `score_logits`'s scores show a failure to learn. Most models get none."""
    confusions = {level: scores.get(f"{level}_confusion") for level in ("aspect", "polarity")}
    found = [_failure(level, confusion, scores["texts"]) for level, confusion in confusions.items() if confusion]
    return [sentence for sentence in found if sentence]


def _failure(level: str, confusion: Mapping[str, Any], texts: int) -> str | None:
    names, matrix = confusion["labels"][:-1], np.array(confusion["matrix"])
    hits, support, given = matrix.diagonal()[:-1], matrix.sum(1)[:-1], matrix.sum(0)[:-1]
    if not support.any():
        return None
    if not given.any():
        return f"The model has failed to learn: it gives no {level} to any of the {texts} texts. Label more texts."

    top = given.argmax()
    items, unit = (texts, "texts") if level == "aspect" else (support.sum(), "opinions")
    other_hits, others = hits.sum() - hits[top], support.sum() - support[top]
    if others and given[top] >= _NEARLY_ALWAYS * items and other_hits <= _ALMOST_NONE * others:
        missed = _finds(names, hits, support, [at for at in support.nonzero()[0] if at != top])
        return (
            f"The model has collapsed to the majority class: it gives the {level} {names[top]} to {given[top]} of "
            f"{items} {unit}, and finds {missed}. Label more examples of the other classes."
        )
    if rare := list(((support >= _FEWEST_EXAMPLES) & (hits <= _ALMOST_NONE * support)).nonzero()[0]):
        missed = _finds(names, hits, support, rare)
        return f"The model has failed to learn some classes of {level}: it finds {missed}. Label more examples of them."
    return None


def _finds(names: list[str], hits: np.ndarray, support: np.ndarray, classes: list[int]) -> str:
    largest = sorted(classes, key=lambda at: -support[at])[:_MOST_NAMED]
    named = ", ".join(f"{hits[at]} of {support[at]} {names[at]}" for at in largest)
    return named + (f", and as little of {len(classes) - len(largest)} more" if len(classes) > len(largest) else "")
