"""A vector for each clause that says what it is about, and as little as possible of its mood or script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from tqdm.auto import tqdm

from hf_absa.starter.adapter import Starter

_CLAUSES_AT_ONCE = 512


class Subjects(NamedTuple):
    """A row for each clause. `salience` is the starter's logit that it holds an opinion on any general aspect."""

    vectors: np.ndarray
    salience: np.ndarray


@torch.no_grad()
def name_directions(starter: Starter, names: Sequence[str]) -> np.ndarray:
    """Return the unit vector that the clauses about each name point along."""
    return starter.head.directions(starter.name_vectors(dict.fromkeys(names, ""))).numpy()


@torch.no_grad()
def read_subjects(starter: Starter, clauses: Sequence[str], general: np.ndarray) -> Subjects:
    head = starter.head
    directions = torch.from_numpy(general) * head.log_gains[2].exp()
    vectors, salience = [], []
    with tqdm(total=len(clauses), desc="Reading", unit="clause", leave=False, disable=None, delay=1) as bar:
        for start in range(0, len(clauses), _CLAUSES_AT_ONCE):
            for tokens in starter.token_vectors(clauses[start : start + _CLAUSES_AT_ONCE]):
                centred = tokens - head.token_centre
                logits = (centred @ directions.T).amax(1) + head.biases[2]
                vectors.append((logits / 2).softmax(0) @ centred)
                salience.append(float(logits.max()))
                bar.update()
    moods = torch.linalg.svd(head.polarity.weight - head.polarity.weight.mean(0), full_matrices=False).Vh[:2]
    pooled = torch.stack(vectors)
    return Subjects(functional.normalize(pooled - pooled @ moods.T @ moods).numpy(), np.array(salience))
