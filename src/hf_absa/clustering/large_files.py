"""A large file's topics come from a sample. Its other comments are then placed by their words, which is far quicker."""

import hashlib
import re
import string
from collections.abc import Collection, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict

from hf_absa.text.sentences import SENTENCE_ENDS

MOST_COMMENTS, MOST_WORDS = 5000, 90_000
# Only the start of a very long comment is read, so that a few of them cannot use up the sample.
LONGEST_COMMENT = 2000
# scikit-learn's own pattern would cut Bangla words at their vowel signs.
_WORD = rf"[^\s{re.escape(string.punctuation + SENTENCE_ENDS)}]+"


def draw_sample(comments: Collection[str]) -> tuple[list[str], list[str]]:
    """Return a random sample that the encoder can read in good time, and the rest. Their order has no effect."""
    shuffled = sorted(comments, key=lambda text: hashlib.sha256(text.encode(errors="replace")).digest())
    words = np.cumsum([count_words(text) for text in shuffled[:MOST_COMMENTS]])
    size = int(np.searchsorted(words, MOST_WORDS, side="right"))
    return shuffled[:size], shuffled[size:]


def count_words(comment: str) -> int:
    return len(comment[:LONGEST_COMMENT].split())


def place_by_words(sample: Sequence[str], members: np.ndarray, rest: Sequence[str]) -> np.ndarray:
    """Given which topics each comment of the sample is in, as (comments, topics) booleans, return that for the rest.

    Each topic's threshold is the one that gives it its right size in the sample, under cross-validation.
    """
    vectorizer = TfidfVectorizer(token_pattern=_WORD, sublinear_tf=True)
    known, unknown = vectorizer.fit_transform(sample), vectorizer.transform(rest)
    targets = members.astype(float)
    held_out = cross_val_predict(Ridge(), known, targets).reshape(targets.shape)
    thresholds = [np.quantile(scores, 1 - share) for scores, share in zip(held_out.T, members.mean(0), strict=True)]
    scores = Ridge().fit(known, targets).predict(unknown).reshape(len(rest), -1)
    return (scores >= thresholds) & (unknown.getnnz(1) > 0)[:, None]
