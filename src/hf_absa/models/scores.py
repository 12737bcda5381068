"""What every model computes for a text, and how that becomes logits and a loss."""

from typing import NamedTuple

from torch import Tensor
from torch.nn import functional

from .arrays import Array, library_of, like, sigmoid, softmax
from .configuration_absa import AbsaConfig

# Every logit of a text with nothing to read. A real logit never falls below _LOWEST_LOGIT.
UNREADABLE_LOGIT = -30.0
_LOWEST_LOGIT = -25.0


class Scores(NamedTuple):
    """Logits for each aspect, (texts, aspects), and its polarity, (texts, aspects, polarities)."""

    aspect: Array
    polarity: Array

    def select(self, rows: Array) -> "Scores":
        return Scores(self.aspect[rows], self.polarity[rows])


def concatenate(parts: list[Scores]) -> Scores:
    return Scores(*map(library_of(parts[0].aspect).concatenate, zip(*parts, strict=True)))


def mix(first: Scores, second: Scores, share: float) -> Scores:
    """Return the average of two models' scores, in which the second has this share."""
    return Scores(*((1 - share) * one + share * other for one, other in zip(first, second, strict=True)))


def to_logits(scores: Scores, config: AbsaConfig) -> Array:
    """Return one logit for each label. A pair's sigmoid is P(aspect) x P(polarity | aspect)."""
    polarity = scores.polarity
    if config.polarity_shifts:
        polarity = polarity + like(config.polarity_shifts, polarity)
    if config.task == "aspect":
        logits = scores.aspect
    elif config.task == "polarity":
        logits = polarity[:, 0]
    else:
        pairs = (sigmoid(scores.aspect)[..., None] * softmax(polarity)).clip(1e-7, 1 - 1e-7)
        logits = library_of(pairs).log(pairs / (1 - pairs)).reshape(-1, len(config.label_space))
    return logits.clip(min=_LOWEST_LOGIT)


def label_probabilities(logits: Array, config: AbsaConfig) -> Array:
    return softmax(logits) if config.single_label else sigmoid(logits)


def compute_loss(scores: Scores, labels: Tensor, config: AbsaConfig) -> Tensor:
    """Return the mean loss of a text. `labels` are class ids, or 0/1 for each label."""
    if labels.dim() == 1:
        labels = functional.one_hot(labels.long(), len(config.label_space))
    targets = labels.float().view(-1, *config.grid)
    if config.single_label:
        targets = targets / targets.sum((1, 2), keepdim=True).clamp(min=1)
    present = targets.sum(-1).clamp(max=1)

    # Polarity is learned on the true aspects only. With one polarity slot this term is zero.
    loss = -(targets * scores.polarity.log_softmax(-1)).sum()
    if config.single_label:
        loss = loss - (present * scores.aspect.log_softmax(-1)).sum()
    else:
        loss = loss + functional.binary_cross_entropy_with_logits(scores.aspect, present, reduction="sum")
    return loss / len(targets)
