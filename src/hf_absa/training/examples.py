"""Labelled examples as a model takes them: its label space, token ids and targets."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from hf_absa.data.schema import TASK_FIELDS, Example, label_names
from hf_absa.errors import AbsaError
from hf_absa.evaluation.scoring import score_logits
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel, SegmentScorer
from hf_absa.models.scores import Scores, compute_loss, concatenate, to_logits
from hf_absa.text.encoding import Tokens, encode
from hf_absa.training.settings import Settings

_CHUNK = 256


def label_settings(train: Sequence[Example], settings: Settings) -> dict[str, Any]:
    """Return the config values that follow from the training labels."""
    names = {field: label_names(train, field) for field in TASK_FIELDS["joint"]}
    task = settings.task or ("joint" if all(names.values()) else "polarity" if names["polarity"] else "aspect")
    names = {field: names[field] if field in TASK_FIELDS[task] else [] for field in names}
    single_aspect = settings.single_aspect and task == "aspect"
    always_aspect = all(example["aspects"] for example in train)
    # One aspect is something to learn only if there are texts without it.
    choices = len(names["aspect"]) + (not always_aspect and not single_aspect)
    if max(choices, len(names["polarity"])) < 2:
        found = ", ".join(names["aspect"] + names["polarity"]) or "none"
        raise AbsaError(f"The training texts all have the same label ({found}). Label some that differ.")
    return {
        "task": task,
        "aspects": names["aspect"],
        "polarities": names["polarity"],
        "single_aspect": single_aspect,
        "always_aspect": always_aspect,
    }


def polarity_shifts(train: Sequence[Example], settings: Settings) -> list[float]:
    """Undo a part of each polarity's log prior. Trained on lopsided labels, a model all but never gives the rarest."""
    counts = Counter(opinion["polarity"] for example in train for opinion in example["aspects"])
    names = label_settings(train, settings)["polarities"] if settings.favour_rare else []
    return [round(settings.favour_rare * math.log(max(counts.values()) / counts[name]), 3) for name in names]


def with_known_labels(examples: Sequence[Example], config: AbsaConfig) -> list[Example]:
    """Return the examples that a model with this config can learn from."""
    known = {"aspect": config.aspects, "polarity": config.polarities}

    def is_known(opinion: Any) -> bool:
        return all(opinion[field] in names for field, names in known.items() if names)

    return [example for example in examples if all(map(is_known, example["aspects"]))]


def steering_f1(scores: dict[str, Any], config: AbsaConfig) -> float:
    """Return the figure that tuning steers by: the mean F1 of the task's levels."""
    steering = ["polarity_f1_macro"] if config.task == "polarity" else ["aspect_f1_micro", "pair_f1_micro"]
    return fmean(scores[name] for name in steering if name in scores)


def chunks(tokens: Tokens, device: torch.device | str = "cpu") -> Iterator[tuple[Tensor, Tensor]]:
    for start in range(0, len(tokens), _CHUNK):
        yield tokens.select(slice(start, start + _CHUNK)).padded(device)


@dataclass(frozen=True)
class Encoded:
    """Examples with their token ids, and a target for each of the config's labels."""

    examples: Sequence[Example]
    tokens: Tokens
    targets: Tensor
    config: AbsaConfig

    @classmethod
    def of(cls, examples: Sequence[Example], tokenizer: Any, config: AbsaConfig) -> "Encoded":
        targets = torch.zeros(len(examples), len(config.label_space))
        label_ids = {label: index for index, label in enumerate(config.label_space)}
        for row, example in enumerate(examples):
            for opinion in example["aspects"]:
                label = (
                    opinion["aspect"] if config.aspects else None,
                    opinion["polarity"] if config.polarities else None,
                )
                if label in label_ids:
                    targets[row, label_ids[label]] = 1
        return cls(examples, encode(tokenizer, [example["text"] for example in examples]), targets, config)

    def select(self, rows: Sequence[int]) -> "Encoded":
        rows = list(rows)
        return Encoded([self.examples[row] for row in rows], self.tokens.select(rows), self.targets[rows], self.config)

    def one_for_each_label(self) -> "Encoded":
        """Repeat each text for each of its labels, as a softmax needs."""
        rows, labels = self.targets.nonzero(as_tuple=True)
        targets = torch.nn.functional.one_hot(labels, self.targets.shape[1]).float()
        return replace(self.select(rows.tolist()), targets=targets)

    @torch.no_grad()
    def scores(self, model: AbsaPreTrainedModel, scorer: SegmentScorer) -> Scores:
        return concatenate([model.score_texts(*chunk, scorer) for chunk in chunks(self.tokens, model.device)])

    def validation_record(self, scores: Scores) -> dict[str, float]:
        loss = compute_loss(scores, self.targets.to(scores.aspect.device), self.config)
        f1 = steering_f1(score_logits(to_logits(scores, self.config), self.examples, self.config), self.config)
        error = math.sqrt(f1 * (1 - f1) / len(self.examples))
        return {"validation_loss": float(loss), "validation_f1": f1, "f1_error": error}
