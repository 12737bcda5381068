"""Fitting TRFBert's forests with scikit-learn, and turning them into tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold

from hf_absa.evaluation.classifiers import Problem, classification_problems
from hf_absa.models.forest import Forest
from hf_absa.models.sidecar import Sidecar
from hf_absa.text.normalization import group_id
from hf_absa.training.examples import Encoded
from hf_absa.training.settings import TRFBertSettings
from hf_absa.training.tfidf_fitting import feature_matrix, fit_linear, fit_tfidf

_GRID = {"max_depth": [10, 48, 100], "min_samples_leaf": [1, 2, 4]}
_GRID_FOLDS = 3


def fit_sidecar(
    train: Encoded, spellings: Sequence[str], settings: TRFBertSettings
) -> tuple[Sidecar, list[dict[str, int | None]]]:
    """Return the sidecar, and the depth and leaf size of each of its forests."""
    tfidf = fit_tfidf(train, spellings, settings)
    features = feature_matrix(tfidf, train.tokens)
    forests = fit_forests(features, train, settings)
    chosen = [{name: getattr(forest, name) for name in _GRID} for forest in forests]
    classes = max(2, len(train.config.polarities), len(train.config.aspects) * train.config.single_aspect)
    linear = fit_linear(features, train) if settings.linear_share else None
    return Sidecar(tfidf, to_tensors(forests, classes), linear), chosen


def fit_forests(features: sparse.csr_matrix, train: Encoded, settings: TRFBertSettings) -> list[RandomForestClassifier]:
    """Fit the forests in the order that `Sidecar` reads them."""
    aspects, polarity = classification_problems(train.examples, train.config, distinct=True)
    groups = np.array([group_id(example["text"]) for example in train.examples])
    forests = [_fit(features, problem, groups, settings) for problem in aspects]
    if polarity is not None:
        forests.append(_fit(features, polarity, groups, settings, settings.balance_polarities))
    return forests


def _fit(
    features: sparse.csr_matrix, problem: Problem, groups: np.ndarray, settings: TRFBertSettings, balanced: bool = False
) -> RandomForestClassifier:
    features, classes, groups = features[problem.rows], problem.classes, groups[problem.rows]
    forest = RandomForestClassifier(
        settings.trees,
        max_depth=settings.max_depth,
        min_samples_leaf=settings.min_samples_leaf,
        class_weight="balanced" if balanced else None,
        random_state=settings.seed,
        n_jobs=-1,
    )
    if not settings.grid_search or len(set(groups)) < _GRID_FOLDS:
        return forest.fit(features, classes)
    search = GridSearchCV(forest, _GRID, scoring=_negative_brier_score, cv=GroupKFold(_GRID_FOLDS))
    return search.fit(features, classes, groups=groups).best_estimator_


def _negative_brier_score(forest: RandomForestClassifier, features: sparse.csr_matrix, classes: np.ndarray) -> float:
    """Judge the probabilities, which the fusion uses. Unlike the stock scorers, a fold may lack a class."""
    truth = classes[:, None] == forest.classes_
    return -float(np.square(forest.predict_proba(features) - truth).sum(1).mean())


def to_tensors(forests: Sequence[RandomForestClassifier], width: int) -> Forest:
    """Lay the forests out as one table of nodes, each with a probability for the classes 0 to `width` - 1."""
    trees = [(tree.tree_, forest.classes_) for forest in forests for tree in forest.estimators_]
    sizes = np.array([tree.node_count for tree, _ in trees])
    roots = sizes.cumsum() - sizes
    probabilities = np.zeros((sizes.sum(), width), np.float32)
    for root, (tree, classes) in zip(roots, trees, strict=True):
        probabilities[root : root + tree.node_count, classes] = tree.value[:, 0]

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree, _ in trees])

    children = np.column_stack([joined("children_left"), joined("children_right")]) + roots.repeat(sizes)[:, None]
    return Forest(
        roots=torch.tensor(roots).view(len(forests), -1),
        feature=torch.tensor(joined("feature"), dtype=torch.int32),
        threshold=torch.tensor(joined("threshold")),
        children=torch.tensor(children, dtype=torch.int32),
        probabilities=torch.tensor(probabilities),
    )
