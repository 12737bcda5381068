"""The words that tell one topic from the others, and a name for each."""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize
from torch import Tensor

from hf_absa.clustering.general_names import GENERAL_NAMES
from hf_absa.data.schema import NO_ASPECT
from hf_absa.starter.adapter import Starter
from hf_absa.text.contacts import mask_contacts
from hf_absa.text.normalization import plain
from hf_absa.text.stop_words import function_words

_MOST_WORDS, _WORDS_AS_NAMES = 8, 3
# Cosines. A general name is preferred, because a word may be inflected, misspelt or a mere verdict.
_WORD_HANDICAP, _POOR_FIT = 0.12, 0.13


def content_words(clause: str) -> list[str]:
    """Return the clause's distinct words, but for numbers, contacts and words such as "the".

    >>> content_words("The দাম is 500, the দাম! Mail a@b.org")
    ['দাম', 'mail']
    """
    words = dict.fromkeys(plain(mask_contacts(clause)).split())
    return [word for word in words if len(word) > 1 and word not in function_words() and any(map(str.isalpha, word))]


def telling_words(groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return, for each group of clauses, the words that are both common in it and commoner than in the rest."""
    counts = [Counter(word for clause in clauses for word in content_words(clause)) for clauses in groups]
    overall, total = sum(counts, Counter[str]()), sum(map(len, groups))
    telling = []
    for clauses, own in zip(groups, counts, strict=True):
        # Each word's term in the Kullback-Leibler divergence of the group from the rest, smoothed.
        rest = total - len(clauses) + 1
        scores = {word: n * log(n / len(clauses) * rest / (overall[word] - n + 0.5)) for word, n in own.items()}
        ranked = sorted(scores, key=lambda word: (-scores[word], word))
        telling.append(([word for word in ranked if scores[word] > 0] or ranked)[:_MOST_WORDS])
    return telling


@torch.no_grad()
def suggest_names(starter: Starter, centres: np.ndarray, words: Sequence[Sequence[str]], general: Tensor) -> list[str]:
    """Give each topic a different name: the general name or own telling word that its centre points along most.

    `general` has the starter's vectors for GENERAL_NAMES.
    """
    telling = [[word for word in some[:_WORDS_AS_NAMES] if word != NO_ASPECT] for some in words]
    others = sorted({word for some in telling for word in some} - {*GENERAL_NAMES})
    names = [*GENERAL_NAMES, *others]
    vectors = torch.cat([general, starter.name_vectors(dict.fromkeys(others, ""))]) if others else general
    fits = normalize(centres) @ starter.head.directions(vectors).numpy().T
    for fit, own in zip(fits, telling, strict=True):
        fit[len(general) :] -= [_WORD_HANDICAP if word in own else 2 for word in others]
        # Where no name fits, the most telling word misleads least.
        for position in map(names.index, own[:1]):
            fit[position] = max(fit[position], _POOR_FIT)
    chosen = dict(zip(*linear_sum_assignment(fits, maximize=True), strict=True))
    return [names[chosen[topic]] if topic in chosen else f"topic {topic + 1}" for topic in range(len(centres))]
