"""The thread that encodes comments ahead of the person, and refits the light head as labels arrive."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import torch
from torch import Tensor

from hf_absa.errors import first_line
from hf_absa.starter.adapter import Starter
from hf_absa.tables.writers import chunked
from hf_absa.web.labelling.label_rows import Label
from hf_absa.web.labelling.light_head import (
    Features,
    LightHead,
    Targets,
    cross_validate,
    features_of,
    stacked,
    targets_of,
)

logger = logging.getLogger(__name__)

_BATCH, _AHEAD, _SCORED_AT_ONCE = 32, 8, 512
_MOST_LEARNED = 1500
# Kept so that a change of aspects needs no encoding: about 230 MB of LaBSE's vectors.
_MOST_CACHED_TOKENS = 150_000
_REFIT_SECONDS, _VALIDATION_SECONDS = 2, 5


@dataclass(frozen=True)
class Task:
    """What to learn and suggest. Comments are named by their `group_id`.

    Attributes:
        aspects: Each name, with its description.
        labels: All the labels, those most worth learning first.
        unasked: For a label that is older than some aspects, their names.
        pool: The texts of the comments to suggest labels for, in the order in which they are needed.
    """

    aspects: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Label] = field(default_factory=dict)
    unasked: Mapping[str, Sequence[str]] = field(default_factory=dict)
    pool: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Predictions:
    """Each comment's (aspects, polarities) probabilities. In `held_out`, the head had not learned its label."""

    aspects: Mapping[str, str] = field(default_factory=dict)
    latest: dict[str, Tensor] = field(default_factory=dict)
    held_out: dict[str, Tensor] = field(default_factory=dict)


class Suggester:
    """Give it a task with `update`, and call `run` in a thread."""

    def __init__(self) -> None:
        self.task, self.predictions = Task(), Predictions()
        self.is_loaded, self.failure = False, ""
        self._changed = threading.Condition()
        self._urgent: dict[str, str] = {}
        self._tokens: dict[str, Tensor] = {}
        self._features: dict[str, Features] = {}
        self._fitted: tuple[Task, int] | None = None
        self._unvalidated: tuple[list[str], Features, Targets] | None = None
        self._fitted_at = self._validated_at = 0.0

    def update(self, task: Task) -> None:
        with self._changed:
            self.task = task
            self._changed.notify_all()

    def current(self) -> Predictions:
        """Return the predictions, which are empty until they are for the task's aspects."""
        predictions, aspects = self.predictions, self.task.aspects
        return predictions if list(predictions.aspects.items()) == list(aspects.items()) else Predictions(aspects)

    def wait_for(self, key: str, text: str, seconds: float) -> Predictions:
        """Return the predictions once they include this comment, or the time is up."""
        with self._changed:
            self._urgent = {key: text}
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.failure or key in self.current().latest, seconds)
        return self.current()

    def run(self, load: Callable[[], Starter], stop: threading.Event) -> None:
        try:
            self._starter = load()
            self.is_loaded = True
            while not stop.is_set():
                task, urgent = self.task, self._urgent
                if not (task.aspects and self._step(task)):
                    with self._changed:
                        if self.task is task and self._urgent is urgent:
                            self._changed.wait(0.5)
        except Exception as error:  # whatever it is, labelling can go on
            self.failure = f"There are no suggestions, but you can label without them. {first_line(error)}"
            logger.warning("%s", self.failure)
            self.update(self.task)

    def _step(self, task: Task) -> bool:
        """Do the most pressing piece of work, and return whether there was any."""
        if list(task.aspects.items()) != list(self.predictions.aspects.items()):
            self._names = self._starter.name_vectors(task.aspects)
            self._head = LightHead(*self._names.shape)
            self._features, self._fitted, self._unvalidated = {}, None, None
            self.predictions = Predictions(task.aspects)
        learned = {key: label.text for key, label in islice(task.labels.items(), _MOST_LEARNED)}
        ready = [key for key in learned if key in self._features]
        is_stale = self._fitted is None or self._fitted[0] is not task or self._fitted[1] != len(ready)
        if self._encode(self._urgent | dict(islice(task.pool.items(), _AHEAD))):
            return True
        if is_stale and ready and (len(ready) == len(learned) or time.monotonic() > self._fitted_at + _REFIT_SECONDS):
            self._fit(task, ready)
            return True
        if self._encode(learned):
            return True
        if self._unvalidated and time.monotonic() > self._validated_at + _VALIDATION_SECONDS:
            keys, features, targets = self._unvalidated
            self.predictions.held_out = dict(zip(keys, cross_validate(features, targets), strict=True))
            self._unvalidated, self._validated_at = None, time.monotonic()
            return True
        return self._encode(task.pool) or self._encode({key: label.text for key, label in task.labels.items()})

    def _encode(self, texts: Mapping[str, str]) -> bool:
        """Make predictions for the next batch of the texts that have none, and return whether there were any."""
        keys = list(islice((key for key in texts if key not in self._features), _BATCH))
        if not keys:
            return False
        new = [key for key in keys if key not in self._tokens]
        vectors = self._starter.token_vectors([texts[key] for key in new]) if new else []
        tokens = {key: one.half() for key, one in zip(new, vectors, strict=True)}
        if sum(map(len, self._tokens.values())) < _MOST_CACHED_TOKENS:
            self._tokens |= tokens
        batch = [tokens[key] if key in tokens else self._tokens[key] for key in keys]
        self._features |= zip(keys, features_of(batch, self._starter.head, self._names), strict=True)
        self._score(keys)
        return True

    def _fit(self, task: Task, keys: list[str]) -> None:
        names = list(task.aspects)
        features = stacked([self._features[key] for key in keys])
        targets = targets_of([task.labels[key].pairs for key in keys], names)
        for row, key in enumerate(keys):
            for name in task.unasked.get(key, ()):
                targets.present[row, names.index(name)] = torch.nan
        self._head.fit(features, targets)
        self._score(list(dict.fromkeys(key for key in chain(task.pool, self._features) if key in self._features)))
        self._fitted, self._unvalidated = (task, len(keys)), (keys, features, targets)
        self._fitted_at = time.monotonic()

    def _score(self, keys: Sequence[str]) -> None:
        for some in chunked(keys, _SCORED_AT_ONCE):
            probabilities = self._head.probabilities(stacked([self._features[key] for key in some]))
            with self._changed:
                self.predictions.latest |= zip(some, probabilities, strict=True)
                self._changed.notify_all()
