"""The two choices that turn probabilities into answers. The baseline makes them as the models do."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.evaluation.scoring import score_logits
from hf_absa.models.configuration_absa import AbsaConfig

_THRESHOLDS = np.linspace(0.2, 0.7, 21).round(3)


def choose_threshold(logits: Tensor, examples: Sequence[Example], config: AbsaConfig) -> float:
    """Return the threshold with the best aspect F1, smoothed because on few texts the curve is jagged."""
    f1 = np.array([score_logits(logits, examples, config, value)["aspect_f1_micro"] for value in _THRESHOLDS])
    nearness = np.exp(-0.5 * np.square((_THRESHOLDS[:, None] - _THRESHOLDS) / 0.075))
    smoothed = nearness @ f1 / nearness.sum(1)
    # The fewer the texts, the more it takes to leave the default.
    prior = np.square(_THRESHOLDS - config.threshold) * 150 / len(examples)
    return float(_THRESHOLDS[(smoothed - prior).argmax()])


def polarity_shifts(train: Sequence[Example], polarities: Sequence[str], share: float) -> list[float]:
    """Undo a share of each polarity's log prior. Trained on lopsided labels, a model all but never gives the rarest."""
    counts = Counter(opinion["polarity"] for example in train for opinion in example["aspects"])
    shifts = [math.log(max(counts.values()) / counts[name]) if counts[name] else 0.0 for name in polarities]
    return [round(share * shift, 3) for shift in shifts] if share else []
