"""A logistic regression that corrects the starter's answers, and is quick enough to refit after each label."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hf_absa.evaluation.measures import class_measures
from hf_absa.starter.name_head import POLARITIES, NameHead

THRESHOLD = 0.4
# How far each weight may stray from zero: the standard deviation of its Gaussian prior.
_PRIORS = {"gain": 0.5, "bias": 1.0, "view": 2.0, "mean": 1.5}
_PRIORS |= {"polarity_gain": 0.3, "polarity_bias": 0.7, "polarity_view": 1.0, "polarity_mean": 1.5}
_ITERATIONS, _FOLDS = 25, 5


class Features(NamedTuple):
    """What the head reads of one text, or of several along a first dimension.

    Attributes:
        views: (aspects, size): the tokens, pooled by each aspect's attention.
        mean: (size,): the mean token.
        presence: (aspects,): the starter's logit that the text speaks of each aspect.
        polarity: (aspects, polarities): the starter's logits for the feeling about each.
    """

    views: Tensor
    mean: Tensor
    presence: Tensor
    polarity: Tensor


class Targets(NamedTuple):
    """`pairs` is (texts, aspects, polarities). `present` is (texts, aspects), and NaN where it was never asked."""

    pairs: Tensor
    present: Tensor


def features_of(token_vectors: Sequence[Tensor], head: NameHead, names: Tensor) -> list[Features]:
    """Pool each text's tokens as the starter does, for the aspects whose name vectors are given."""
    queries, weight, bias = head.aspect_weights(names)

    def direction(vectors: Tensor) -> Tensor:
        return functional.normalize(vectors - head.token_centre, dim=-1).half()

    def of_text(tokens: Tensor) -> Features:
        views = (queries @ tokens.T).softmax(1) @ tokens
        presence = (views * weight).sum(1) + bias
        return Features(direction(views), direction(tokens.mean(0)), presence, head.polarity(views))

    return [of_text(tokens.float()) for tokens in token_vectors]


def stacked(features: Sequence[Features]) -> Features:
    return Features(*(torch.stack(parts).float() for parts in zip(*features, strict=True)))


def targets_of(labels: Sequence[Sequence[tuple[str, str]]], aspects: Sequence[str]) -> Targets:
    """Take each text's (aspect, polarity) pairs. One with an unusual polarity still says that its aspect is present."""
    pairs = [[[(aspect, polarity) in label for polarity in POLARITIES] for aspect in aspects] for label in labels]
    present = [[any(name == aspect for name, _ in label) for aspect in aspects] for label in labels]
    return Targets(
        torch.tensor(pairs, dtype=torch.float).view(-1, len(aspects), len(POLARITIES)),
        torch.tensor(present, dtype=torch.float).view(-1, len(aspects)),
    )


class LightHead:
    """Until it is fitted, it gives the starter's own answers."""

    def __init__(self, aspects: int, size: int) -> None:
        polarities = len(POLARITIES)
        shapes = {"gain": (aspects,), "bias": (aspects,), "view": (aspects, size), "mean": (size, aspects)}
        shapes |= {
            "polarity_gain": (1,),
            "polarity_bias": (aspects, polarities),
            "polarity_view": (size, polarities),
            "polarity_mean": (size, polarities),
        }
        self._weights = {name: torch.zeros(shape, requires_grad=True) for name, shape in shapes.items()}

    def fit(self, features: Features, targets: Targets) -> "LightHead":
        asked = ~targets.present.isnan()
        shares = targets.pairs / targets.pairs.sum(-1, keepdim=True).clamp(min=1)
        optimizer = torch.optim.LBFGS(
            self._weights.values(), max_iter=_ITERATIONS, history_size=6, line_search_fn="strong_wolfe"
        )

        def loss() -> Tensor:
            optimizer.zero_grad()
            presence, polarity = self._logits(features)
            total = functional.binary_cross_entropy_with_logits(
                presence[asked], targets.present[asked], reduction="sum"
            )
            total = total - (shares * polarity.log_softmax(-1)).sum()
            total = total + sum(weight.square().sum() for weight in self._weights.values()) / 2
            total.backward()
            return total.detach()

        optimizer.step(loss)
        return self

    @torch.no_grad()
    def probabilities(self, features: Features) -> Tensor:
        """Return the probability of each pair, as (texts, aspects, polarities)."""
        presence, polarity = self._logits(features)
        return presence.sigmoid()[..., None] * polarity.softmax(-1)

    def _logits(self, features: Features) -> tuple[Tensor, Tensor]:
        weights = {name: weight * _PRIORS[name] for name, weight in self._weights.items()}
        presence = (1 + weights["gain"]) * features.presence + weights["bias"] + features.mean @ weights["mean"]
        presence = presence + torch.einsum("tas,as->ta", features.views, weights["view"])
        polarity = (1 + weights["polarity_gain"]) * features.polarity + weights["polarity_bias"]
        of_text = features.mean @ weights["polarity_mean"]
        return presence, polarity + features.views @ weights["polarity_view"] + of_text[:, None]


def cross_validate(features: Features, targets: Targets) -> Tensor:
    """Return each text's probabilities from a head that has not learned that text."""
    probabilities, folds = torch.zeros_like(targets.pairs), torch.arange(len(targets.pairs)) % _FOLDS
    for fold in folds.unique():
        out = folds == fold
        head = LightHead(*features.views.shape[1:])
        head.fit(Features(*(part[~out] for part in features)), Targets(*(part[~out] for part in targets)))
        probabilities[out] = head.probabilities(Features(*(part[out] for part in features)))
    return probabilities


def suggested(probabilities: Tensor) -> Tensor:
    """Return which pairs to suggest: each aspect that is likely enough, with its likeliest polarity."""
    likeliest = functional.one_hot(probabilities.argmax(-1), len(POLARITIES)).bool()
    return likeliest & (probabilities.sum(-1, keepdim=True) >= THRESHOLD)


def pair_f1(probabilities: Tensor, pairs: Tensor) -> float:
    """Return the micro-averaged F1 of the suggestions, against the true pairs."""
    given = suggested(probabilities)
    counts = (part.sum().numpy() for part in (given * pairs, pairs, given))
    return float(class_measures(*counts)["f1"])
