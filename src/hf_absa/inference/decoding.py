"""From logits to findings."""

from typing import NotRequired, TypedDict

import torch
from torch import Tensor

from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import UNREADABLE_LOGIT


class Span(TypedDict):
    """`text` is the original text's `[start:end]`."""

    start: int
    end: int
    text: str


class Finding(TypedDict):
    """`score` is the label's probability, as the stock pipeline reports it."""

    aspect: str | None
    polarity: str | None
    score: float
    evidence: NotRequired[list[Span]]


def label_probabilities(logits: Tensor, config: AbsaConfig) -> Tensor:
    return logits.softmax(-1) if config.single_label else logits.sigmoid()


def decode(logits: Tensor, config: AbsaConfig, threshold: float | None = None) -> list[list[Finding]]:
    """Return each text's findings, the most probable first.

    `threshold` replaces the config's. At 0, every aspect is listed with its likeliest polarity.
    """
    logits = logits.detach().float().cpu()
    probabilities = label_probabilities(logits, config).view(-1, *config.grid)
    presence = probabilities.sum(-1)
    likeliest = torch.nn.functional.one_hot(presence.argmax(-1), config.grid[0]).bool()
    if config.single_label:
        reported = likeliest
    else:
        reported = presence >= (config.threshold if threshold is None else threshold)
        reported |= likeliest & config.always_aspect
    reported &= (logits > UNREADABLE_LOGIT).any(-1, keepdim=True)

    scores, polarities = probabilities.max(-1)
    rows, aspects = reported.nonzero(as_tuple=True)
    label_ids = aspects * config.grid[1] + polarities[reported]
    labels = config.label_space
    findings: list[list[Finding]] = [[] for _ in range(len(logits))]
    scores, order = scores[reported].sort(descending=True, stable=True)
    for row, label, score in zip(rows[order].tolist(), label_ids[order].tolist(), scores.tolist(), strict=True):
        aspect, polarity = labels[label]
        findings[row].append({"aspect": aspect, "polarity": polarity, "score": score})
    return findings
