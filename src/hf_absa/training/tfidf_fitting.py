"""Fitting TF-IDF, and the logistic regressions over it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.base import ClassifierMixin
from torch import Tensor

from hf_absa.errors import AbsaError
from hf_absa.evaluation.classifiers import Classifiers
from hf_absa.models.linear import LinearScorer
from hf_absa.models.tfidf import Tfidf
from hf_absa.text.encoding import Tokens
from hf_absa.training.examples import Encoded, chunks
from hf_absa.training.settings import Settings

_LEAST_ASSOCIATION = 0.05
# The logit of a class that no training text has.
_NEVER = -8.0


def fit_tfidf(train: Encoded, spellings: Sequence[str], settings: Settings, texts: Tokens | None = None) -> Tfidf:
    """Take the terms and their IDF from `texts`, which default to the training texts."""
    tfidf = Tfidf(settings.ngram_sizes, settings.weighting, settings.norm_power, {})
    tfidf.fit(spellings, chunks(texts or train.tokens), settings.max_features, settings.min_texts)
    if not len(tfidf.terms):
        raise AbsaError("No word of the training texts is left to learn from. Check the text column.")
    if settings.weigh_by_labels:
        tfidf.idf *= _association(feature_matrix(tfidf, train.tokens), train)
        # A typical row gets unit length, so that one regularisation serves all data.
        typical = float(np.median(sparse.linalg.norm(feature_matrix(tfidf, train.tokens), axis=1)))
        if typical and settings.norm_power < 1:
            tfidf.idf /= typical ** (1 / (1 - settings.norm_power))
    return tfidf


def feature_matrix(tfidf: Tfidf, tokens: Tokens) -> sparse.csr_matrix:
    def blocks() -> Iterator[sparse.csr_matrix]:
        for input_ids, mask in chunks(tokens, tfidf.idf.device):
            rows = tfidf(input_ids, mask)
            parts = tuple(part.cpu().numpy() for part in (rows.values, rows.columns, rows.starts))
            yield sparse.csr_matrix(parts, (len(input_ids), rows.width))

    return sparse.vstack(list(blocks()))


def fit_linear(features: sparse.csr_matrix, train: Encoded) -> LinearScorer:
    """Fit the baseline's logistic regressions, and copy their weights into a module."""
    config, scorer = train.config, LinearScorer(train.config, features.shape[1])
    fitted = Classifiers("logistic-regression", features, train.examples, config)
    (aspects, polarities), terms = config.grid, features.shape[1]
    columns = torch.zeros(terms + 1, aspects + polarities)
    if config.single_aspect:
        columns[:, :aspects] = _class_columns(fitted.aspects[0], terms, aspects)
    else:
        for aspect, classifier in enumerate(fitted.aspects):
            absent, present = _class_columns(classifier, terms, 2).T
            columns[:, aspect] = present - absent
    if fitted.polarity is not None:
        columns[:, aspects:] = _class_columns(fitted.polarity, terms, polarities)
    scorer.load_state_dict({"weight": columns[:-1], "bias": columns[-1]})
    return scorer


def _class_columns(classifier: ClassifierMixin, terms: int, classes: int) -> Tensor:
    """Return a column for each class: the weights of its logit, and then the bias."""
    columns = np.zeros((terms + 1, classes), np.float32)
    columns[-1] = _NEVER
    columns[-1, classifier.classes_] = 0
    if len(classifier.classes_) > 1:
        # Of two classes, scikit-learn gives weights to the second alone.
        weighted = classifier.classes_[-len(classifier.coef_) :]
        columns[:, weighted] = np.vstack([classifier.coef_.T, classifier.intercept_])
    return torch.from_numpy(columns)


def _association(features: sparse.csr_matrix, train: Encoded) -> Tensor:
    """Return each term's largest chi statistic with any aspect or polarity."""
    pairs = train.targets.view(-1, *train.config.grid)
    labels = torch.cat([pairs.amax(2), pairs.amax(1)], 1).numpy()
    occurs = (features != 0).astype(np.float32)
    texts = np.asarray(occurs.sum(0)).T
    # A label's expected share is by terms, not texts: long texts hold more of every term.
    share = (np.asarray(occurs.sum(1)).T @ labels / max(occurs.nnz, 1)).clip(1e-3, 1 - 1e-3)
    excess = (occurs.T @ labels - texts * share) / np.sqrt((texts + 1) * share * (1 - share))
    return torch.tensor(np.abs(excess).max(1), dtype=torch.float32).clamp(min=_LEAST_ASSOCIATION)
