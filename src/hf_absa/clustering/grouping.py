"""Group comments by what their clauses are about."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from hf_absa.clustering.clusters import cluster_clauses
from hf_absa.clustering.general_names import GENERAL_NAMES
from hf_absa.clustering.large_files import LONGEST_COMMENT, count_words, draw_sample, place_by_words
from hf_absa.clustering.naming import suggest_names, telling_words
from hf_absa.clustering.subjects import read_subjects
from hf_absa.starter.adapter import Starter, load_starter
from hf_absa.text.sentences import clause_spans

logger = logging.getLogger(__name__)

MOST_TOPICS = 12
# All of the starter's layers find slightly better topics than half of them do, in twice the time.
STARTER_LAYERS, _MOST_WORDS_FOR_ALL_LAYERS = 6, 40_000
_CLEAR_SALIENCE = 4
_EXAMPLES = 3


class Topic(TypedDict):
    """`rows` are the positions of its comments among the texts, from 0, and `count` is how many they are."""

    name: str
    words: list[str]
    count: int
    rows: list[int]
    examples: list[str]


def find_topics(texts: Sequence[str], count: int | None = None, starter: Starter | None = None) -> list[Topic]:
    """Return at most `count` topics, the largest first. A comment may be in several; one with no letters is in none.

    By default there are up to MOST_TOPICS, and the starter is loaded as deep as time allows for these texts.
    """
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        if any(map(str.isalpha, text[:LONGEST_COMMENT])):
            rows[text].append(row)
    if not rows:
        return []
    sample, rest = draw_sample(rows)
    if rest:
        logger.info(
            "Finding topics in %d of the %d different comments. The rest are placed by their words.",
            len(sample),
            len(rows),
        )
    if starter is None:
        starter = load_starter(None if sum(map(count_words, sample)) <= _MOST_WORDS_FOR_ALL_LAYERS else STARTER_LAYERS)

    clauses, comments = _split_clauses(sample)
    general = starter.name_vectors(dict.fromkeys(GENERAL_NAMES, ""))
    vectors, salience = read_subjects(starter, clauses, general)
    count = count or min(MOST_TOPICS, round(len(set(clauses)) ** 0.5))
    has_subject = _has_subject(salience, comments)
    clusters = [one[has_subject[one]] for one in cluster_clauses(vectors, comments, count) if has_subject[one].any()]

    members = np.array([np.isin(np.arange(len(sample)), comments[one]) for one in clusters]).T
    if rest:
        members = np.concatenate([members, place_by_words(sample, members, rest)])
    words = telling_words([[clauses[index] for index in one] for one in clusters])
    # Part of the common direction is taken out, or the broadest name would suit every topic.
    centres = np.array([vectors[one].mean(0) for one in clusters]) - vectors.mean(0) / 2
    names = suggest_names(starter, centres, words, general)
    topics, distinct = [], sample + rest
    for cluster, name, own_words, is_member in zip(clusters, names, words, members.T, strict=True):
        own_rows = sorted(row for index in np.flatnonzero(is_member) for row in rows[distinct[index]])
        examples = _examples(cluster, clauses, [sample[index] for index in comments[cluster]])
        topics.append(Topic(name=name, words=own_words, count=len(own_rows), rows=own_rows, examples=examples))
    return sorted(topics, key=lambda topic: -topic["count"])


def _split_clauses(comments: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return every clause that has a letter, and the number of the comment that each is in."""
    found = [
        (text[start:end].encode(errors="replace").decode(), number)  # the tokenizer refuses half an emoji
        for number, text in enumerate(comments)
        for start, end in clause_spans(text[:LONGEST_COMMENT])
        if any(map(str.isalpha, text[start:end]))
    ]
    return [clause for clause, _ in found], np.array([number for _, number in found])


def _has_subject(salience: np.ndarray, comments: np.ndarray) -> np.ndarray:
    """A comment's most salient clause always counts. Another, such as "thanks a lot", counts only if it is salient."""
    highest = np.full(comments.max() + 1, -np.inf)
    np.maximum.at(highest, comments, salience)
    return (salience == highest[comments]) | (salience >= min(_CLEAR_SALIENCE, np.median(salience)))


def _examples(cluster: np.ndarray, clauses: Sequence[str], comments: Sequence[str]) -> list[str]:
    """Return the comments of the most typical clauses, with those that say little else first."""
    pairs = [(clauses[index], comment) for index, comment in zip(cluster, comments, strict=True)]
    typical = pairs[: max(_EXAMPLES, len(pairs) // 2)]
    typical.sort(key=lambda pair: 2 * len(pair[0]) < len(pair[1]))
    return list(dict.fromkeys(comment for _, comment in typical))[:_EXAMPLES]
