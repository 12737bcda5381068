"""The words that tell one topic from the others."""

from collections import Counter
from collections.abc import Sequence
from math import log

from hf_absa.text.contacts import mask_contacts
from hf_absa.text.normalization import plain
from hf_absa.text.stop_words import function_words

_MOST_WORDS = 8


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
