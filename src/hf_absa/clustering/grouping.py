"""Group comments by what their clauses are about."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from hf_absa.clustering.general_names import GENERAL_NAMES
from hf_absa.clustering.subjects import name_directions, read_subjects
from hf_absa.clustering.wording import telling_words
from hf_absa.starter.adapter import Starter, load_starter
from hf_absa.text.sentences import clause_spans

STARTER_LAYERS = 6


class Topic(TypedDict):
    """`rows` are the positions of its comments among the texts, from 0, and `count` is how many they are."""

    name: str
    words: list[str]
    count: int
    rows: list[int]
    examples: list[str]


def find_topics(texts: Sequence[str], count: int | None = None, starter: Starter | None = None) -> list[Topic]:
    """Return at most `count` topics, the largest first. A comment may be in several, or in none."""
    rows = defaultdict(list)
    for row in sorted(np.random.default_rng(0).permutation(len(texts))[:5000].tolist()):
        for start, end in clause_spans(texts[row]):
            if any(map(str.isalpha, texts[row][start:end])):
                rows[texts[row][start:end]].append(row)
    if not (clauses := sorted(rows)):
        return []
    starter = starter or load_starter(STARTER_LAYERS)
    general = name_directions(starter, GENERAL_NAMES)
    vectors = read_subjects(starter, clauses, general).vectors
    count = min(count or min(12, round((len(clauses) / 2) ** 0.5)), len(clauses))
    points = normalize(PCA(min(40, *vectors.shape), random_state=0).fit_transform(vectors)) if count > 1 else vectors
    labels = KMeans(count, n_init=5, random_state=0).fit_predict(points)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    fits = normalize([vectors[group].mean(0) for group in groups]) @ general.T
    names = linear_sum_assignment(fits, maximize=True)[1]
    topics = []
    for group, name, words in zip(groups, names, telling_words([[clauses[i] for i in g] for g in groups]), strict=True):
        typical = group[np.argsort(-points[group] @ points[group].mean(0), kind="stable")]
        examples = list(dict.fromkeys(texts[rows[clauses[index]][0]] for index in typical))[:3]
        members = sorted({row for index in group for row in rows[clauses[index]]})
        topics.append(Topic(name=GENERAL_NAMES[name], words=words, count=len(members), rows=members, examples=examples))
    return sorted(topics, key=lambda topic: -topic["count"])
