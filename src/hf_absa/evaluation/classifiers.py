"""A scikit-learn classifier for each aspect and one for polarity: the baseline's, and those beside our networks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import Scores

# A row for each text.
Features: TypeAlias = sparse.csr_matrix | np.ndarray

_CALIBRATION_FOLDS = 3
_NEIGHBOURS = 5


class Method(NamedTuple):
    """A kind of classifier. With fewer examples than it needs, the majority class stands in for it."""

    create: Callable[[], ClassifierMixin]
    fewest_of_a_class: int = 1
    fewest_in_all: int = 1


CLASSIFIERS = {
    "logistic-regression": Method(lambda: LogisticRegression(C=10, max_iter=1000)),
    "naive-bayes": Method(lambda: MultinomialNB(alpha=0.3)),
    "svm": Method(
        lambda: CalibratedClassifierCV(LinearSVC(C=0.5, random_state=0), cv=_CALIBRATION_FOLDS, ensemble=False),
        fewest_of_a_class=_CALIBRATION_FOLDS,
    ),
    "random-forest": Method(lambda: RandomForestClassifier(random_state=0, n_jobs=-1)),
    "k-nn": Method(lambda: KNeighborsClassifier(_NEIGHBOURS, metric="cosine"), fewest_in_all=_NEIGHBOURS),
    "majority": Method(DummyClassifier),
}


class Problem(NamedTuple):
    """What one classifier learns: the positions of its texts, which may repeat, and a class for each."""

    rows: np.ndarray
    classes: np.ndarray


def classification_problems(
    examples: Sequence[Example], config: AbsaConfig, distinct: bool = False
) -> tuple[list[Problem], Problem | None]:
    """Return the problems for the aspects, and the one for polarity if the task has it.

    Each aspect is present (1) or absent (0) in each text. With `single_aspect`, the aspects are instead the classes of
    one problem. That one, and polarity, take a text once for each of its opinions, or for each `distinct` label.
    """
    label_ids = config.label_ids
    opinions: list[tuple[int, ...]] = []
    for row, example in enumerate(examples):
        for one in example["aspects"]:
            label = config.for_task(one["aspect"], one["polarity"])
            if label in label_ids:
                opinions.append((row, *divmod(label_ids[label], config.grid[1])))
    presence = np.zeros((len(config.aspects), len(examples)), int)
    for row, aspect, _ in opinions if config.aspects else []:
        presence[aspect, row] = 1
    # With no opinion to learn from, every class gets the same text, and so the same probability.
    opinions = opinions or [(0, *label) for label in np.ndindex(config.grid)]
    rows, aspects, polarities = np.array(sorted(set(opinions)) if distinct else opinions).T

    polarity = Problem(rows, polarities) if config.polarities else None
    if config.single_aspect:
        return [Problem(rows, aspects)], polarity
    return [Problem(np.arange(len(examples)), present) for present in presence], polarity


class Classifiers:
    """One of `CLASSIFIERS`, fitted to each of the `classification_problems`."""

    def __init__(self, name: str, features: Features, examples: Sequence[Example], config: AbsaConfig) -> None:
        self.config = config
        aspects, polarity = classification_problems(examples, config)
        self.aspects = [_fit(CLASSIFIERS[name], features, problem) for problem in aspects]
        self.polarity = None if polarity is None else _fit(CLASSIFIERS[name], features, polarity)

    def scores(self, features: Features) -> Scores:
        (aspects, polarities), texts = self.config.grid, features.shape[0]
        aspect, polarity = torch.zeros(texts, aspects), torch.zeros(texts, polarities)
        if self.config.single_aspect:
            aspect = _probabilities(self.aspects[0], features, aspects).log()
        elif self.aspects:
            aspect = torch.stack([_probabilities(one, features, 2)[:, 1] for one in self.aspects], 1).logit()
        if self.polarity is not None:
            polarity = _probabilities(self.polarity, features, polarities).log()
        return Scores(aspect, polarity[:, None].expand(-1, aspects, -1))


def _fit(method: Method, features: Features, problem: Problem) -> ClassifierMixin:
    counts = np.unique(problem.classes, return_counts=True)[1]
    is_enough = len(counts) > 1 and counts.min() >= method.fewest_of_a_class and counts.sum() >= method.fewest_in_all
    return (method.create() if is_enough else DummyClassifier()).fit(features[problem.rows], problem.classes)


def _probabilities(classifier: ClassifierMixin, features: Features, classes: int) -> Tensor:
    probabilities = np.zeros((features.shape[0], classes), np.float32)
    probabilities[:, classifier.classes_] = classifier.predict_proba(features)
    return torch.from_numpy(probabilities).clamp(1e-6, 1 - 1e-6)
