"""A vector for each clause that says what it is about, and as little as possible of its mood or script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm.auto import tqdm

from hf_absa.starter.adapter import Starter
from hf_absa.text.scripts import main_scripts

_CLAUSES_AT_ONCE = 1024
_ATTENTION_TEMPERATURE = 2
# With fewer clauses than this, a script's mean is mostly their subject.
_FEWEST_FOR_A_SCRIPT = 20


class Subjects(NamedTuple):
    """A row for each clause. `salience` is the starter's logit that it holds an opinion on some general name."""

    vectors: np.ndarray
    salience: np.ndarray


@torch.no_grad()
def read_subjects(starter: Starter, clauses: Sequence[str], general: Tensor) -> Subjects:
    """Average each clause's tokens, favouring those that speak of one of the `general` name vectors."""
    head = starter.head
    distinct = sorted(set(clauses), key=lambda clause: (len(clause), clause))
    vectors, salience = {}, {}
    with tqdm(total=len(distinct), desc="Finding topics", unit="clause", leave=False, disable=None, delay=1) as bar:
        for start in range(0, len(distinct), _CLAUSES_AT_ONCE):
            batch = distinct[start : start + _CLAUSES_AT_ONCE]
            tokens = starter.token_vectors(batch)
            best = head.token_logits(torch.cat(tokens), general).amax(1).split([len(own) for own in tokens])
            for clause, own, logits in zip(batch, tokens, best, strict=True):
                vectors[clause] = (logits / _ATTENTION_TEMPERATURE).softmax(0) @ (own - head.token_centre)
                salience[clause] = float(logits.max())
            bar.update(len(batch))
    pooled = torch.stack([vectors[clause] for clause in clauses])
    # Three polarities differ along two directions.
    moods = torch.linalg.svd(head.polarity.weight - head.polarity.weight.mean(0), full_matrices=False).Vh[:2]
    moodless = functional.normalize(pooled - pooled @ moods.T @ moods).numpy()
    return Subjects(_without_scripts(moodless, clauses), np.array([salience[clause] for clause in clauses]))


def _without_scripts(vectors: np.ndarray, clauses: Sequence[str]) -> np.ndarray:
    """Move each script's clauses so that their mean is that of all clauses."""
    scripts = np.array([" ".join(main_scripts([clause], 0.5)) for clause in clauses])
    mean = vectors.mean(0)
    for script in np.unique(scripts):
        if (own := scripts == script).sum() >= _FEWEST_FOR_A_SCRIPT:
            vectors[own] += mean - vectors[own].mean(0)
    return vectors
