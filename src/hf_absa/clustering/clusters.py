"""Cluster the vectors of clauses."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

_DIMENSIONS = 80
_CONTEXT_WEIGHT = 0.5
_NEIGHBOURS, _SMOOTHING_STEPS = 12, 4
_SAME_SUBJECT_COSINE = 0.6


def cluster_clauses(vectors: np.ndarray, comments: np.ndarray, count: int) -> list[np.ndarray]:
    """Return at most `count` clusters, each as the positions of its clauses, the most typical first.

    `comments` has the number of the comment that each clause is in.
    """
    if not np.ptp(vectors, axis=0).any():
        return [np.arange(len(vectors))]
    points = normalize(PCA(min(_DIMENSIONS, *vectors.shape), random_state=0).fit_transform(vectors))
    blended = _smoothed(_with_context(points, comments), min(_NEIGHBOURS, len(points) // (3 * count)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # there may be fewer different clauses than clusters
        labels = KMeans(min(count, len(points)), n_init=10, random_state=0).fit_predict(blended)
    clusters = _merged([np.flatnonzero(labels == label) for label in np.unique(labels)], points)
    return [one[np.argsort(-points[one] @ points[one].mean(0), kind="stable")] for one in clusters]


def _with_context(points: np.ndarray, comments: np.ndarray) -> np.ndarray:
    """A clause such as "and it took ages" gets its subject from the rest of its comment."""
    sums = np.zeros((comments.max() + 1, points.shape[1]), points.dtype)
    np.add.at(sums, comments, points)
    return normalize(points + _CONTEXT_WEIGHT * normalize(sums)[comments])


def _smoothed(points: np.ndarray, neighbours: int) -> np.ndarray:
    """Average each point with its neighbours, so that k-means cuts where the points are sparse."""
    if neighbours < 2:
        return points
    graph = kneighbors_graph(points, neighbours, include_self=True)
    averaging = normalize(graph + graph.T, "l1")
    for _ in range(_SMOOTHING_STEPS):
        points = averaging @ points
    return normalize(points)


def _merged(clusters: list[np.ndarray], points: np.ndarray) -> list[np.ndarray]:
    """With fewer subjects than clusters, k-means splits a subject by mood or language. Join such parts again."""
    while len(clusters) > 1:
        centres = normalize([points[one].mean(0) for one in clusters])
        cosines = np.triu(centres @ centres.T, 1)
        if cosines.max() < _SAME_SUBJECT_COSINE:
            break
        first, second = divmod(int(cosines.argmax()), len(clusters))
        clusters[first] = np.concatenate([clusters[first], clusters.pop(second)])
    return clusters
