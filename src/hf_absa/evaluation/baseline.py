"""The baseline to beat, character n-gram TF-IDF with logistic regression, and other classical models."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import Scores, to_logits

BASELINE = "baseline"
_CALIBRATION_FOLDS = 3
_NEIGHBOURS = 5

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "logistic-regression": lambda: LogisticRegression(C=10, max_iter=1000),
    "naive-bayes": lambda: MultinomialNB(alpha=0.3),
    "svm": lambda: CalibratedClassifierCV(LinearSVC(C=0.5, random_state=0), cv=_CALIBRATION_FOLDS, ensemble=False),
    "random-forest": lambda: RandomForestClassifier(random_state=0, n_jobs=-1),
    "k-nn": lambda: KNeighborsClassifier(_NEIGHBOURS, metric="cosine"),
    "majority": DummyClassifier,
}


class Classifiers:
    """A classifier for each aspect and one for the text's polarity, over any matrix of features."""

    def __init__(self, name: str, features: Any, examples: Sequence[Example], config: AbsaConfig) -> None:
        self.config = config
        opinions = [(row, opinion) for row, example in enumerate(examples) for opinion in example["aspects"]]
        repeated = features[[row for row, _ in opinions]]
        self.aspects = []
        if config.single_aspect:
            self.aspects = [_fit(name, repeated, [config.aspects.index(str(one["aspect"])) for _, one in opinions])]
        elif config.aspects:
            mentioned = [{opinion["aspect"] for opinion in example["aspects"]} for example in examples]
            self.aspects = [_fit(name, features, [int(one in names) for names in mentioned]) for one in config.aspects]
        self.polarity = None
        if config.polarities:
            self.polarity = _fit(name, repeated, [config.polarities.index(str(one["polarity"])) for _, one in opinions])

    def scores(self, features: Any) -> Scores:
        (aspects, polarities), texts = self.config.grid, features.shape[0]
        aspect, polarity = torch.zeros(texts, aspects), torch.zeros(texts, polarities)
        if self.config.single_aspect:
            aspect = _probabilities(self.aspects[0], features, aspects).log()
        elif self.aspects:
            aspect = torch.stack([_probabilities(one, features, 2)[:, 1] for one in self.aspects], 1).logit()
        if self.polarity is not None:
            polarity = _probabilities(self.polarity, features, polarities).log()
        return Scores(aspect, polarity[:, None].expand(-1, aspects, -1))


class ClassicalModel:
    """`baseline`, over character n-grams; or one of CLASSIFIERS, over words as in the papers."""

    def __init__(self, name: str, train: Sequence[Example], labels: dict[str, Any]) -> None:
        self.config = AbsaConfig(**labels)
        texts = [example["text"] for example in train]
        if name == BASELINE:
            self.vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
        else:
            # The default pattern would cut Bangla words at every vowel sign.
            self.vectorizer = TfidfVectorizer(token_pattern=r"[^\s.,!?;:।\"()]+")
        try:
            features = self.vectorizer.fit_transform(texts)
        except ValueError:  # no two texts share a term
            features = self.vectorizer.set_params(analyzer="char", min_df=1).fit_transform([f" {t} " for t in texts])
        self.classifiers = Classifiers(
            "logistic-regression" if name == BASELINE else name, features, train, self.config
        )

    def logits(self, texts: Sequence[str]) -> Tensor:
        return to_logits(self.classifiers.scores(self.vectorizer.transform(texts)), self.config)


def _fit(name: str, features: Any, classes: list[int]) -> Any:
    counts = np.unique(classes, return_counts=True)[1]
    too_few = {"svm": counts.min() < _CALIBRATION_FOLDS, "k-nn": counts.sum() < _NEIGHBOURS}.get(name)
    return CLASSIFIERS["majority" if len(counts) < 2 or too_few else name]().fit(features, classes)


def _probabilities(classifier: Any, features: Any, classes: int) -> Tensor:
    probabilities = np.zeros((features.shape[0], classes), np.float32)
    probabilities[:, classifier.classes_] = classifier.predict_proba(features)
    return torch.from_numpy(probabilities).clamp(1e-6, 1 - 1e-6)
