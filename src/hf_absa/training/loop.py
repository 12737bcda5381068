"""The one training loop."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import get_constant_schedule, get_linear_schedule_with_warmup

from hf_absa.errors import AbsaError
from hf_absa.precision import fastest_precision
from hf_absa.training.settings import Settings

Record = dict[str, float]

_WARMUP_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0
_MOST_STRETCHED_EPOCHS = 30


@dataclass(frozen=True)
class Stage:
    """One thing to train.

    Attributes:
        lengths: Each example's size; examples of like size share a batch.
        loss: Given the module and some examples' indices, returns their mean loss.
        validate: Returns `validation_loss`, `validation_f1` and its standard error `f1_error`.
        parameter_groups: The optimizer's groups, each with its `lr`.
        refines: The module starts out good: it is kept as it is unless its validation loss falls.
    """

    name: str
    module: nn.Module
    lengths: Sequence[int]
    loss: Callable[[nn.Module, list[int]], Tensor]
    validate: Callable[[], Record]
    parameter_groups: list[dict[str, Any]]
    refines: bool = False


def create_accelerator(precision: str) -> Accelerator:
    if precision == "auto":
        launched_with = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
        precision = (
            fastest_precision("cuda" if torch.cuda.is_available() else "cpu")
            if launched_with == "no"
            else launched_with
        )
    if precision == "fp16" and not torch.cuda.is_available():
        raise AbsaError("fp16 needs a CUDA GPU. Choose --precision auto, fp32 or bf16.")
    # Accelerate keeps one precision for a whole process; Trainer clears it in the same way.
    AcceleratorState._reset_state()
    return Accelerator(mixed_precision="no" if precision == "fp32" else precision)


def fit(stage: Stage, settings: Settings, accelerator: Accelerator) -> list[Record]:
    """Train the stage's module, leave it at its best epoch, and return a record for each epoch."""
    step_size = settings.batch_size * settings.gradient_accumulation
    steps = math.ceil(len(stage.lengths) / step_size)
    epochs = max(settings.epochs, min(math.ceil(settings.min_steps / steps), _MOST_STRETCHED_EPOCHS))
    stage.module.to(accelerator.device)
    optimizer = torch.optim.AdamW(stage.parameter_groups, weight_decay=settings.weight_decay, fused=True)
    if settings.schedule == "linear":
        schedule = get_linear_schedule_with_warmup(optimizer, int(_WARMUP_SHARE * steps * epochs), steps * epochs)
    else:
        schedule = get_constant_schedule(optimizer)
    module, optimizer = accelerator.prepare(stage.module, optimizer)

    best = _BestEpoch(stage)
    history = [best.validate(0)] if stage.refines else []
    generator = np.random.default_rng(settings.seed)
    hidden = not accelerator.is_local_main_process
    with tqdm(
        total=steps * epochs, desc=f"Training the {stage.name}", unit="step", disable=hidden, mininterval=1
    ) as bar:
        for epoch in range(1, epochs + 1):
            module.train()
            started, total = time.perf_counter(), torch.zeros((), device=accelerator.device)
            for rows in _shuffled_steps(stage.lengths, step_size, generator):
                total += _accumulate(stage, module, rows, settings, accelerator) * len(rows)
                accelerator.clip_grad_norm_(best.parameters, _MAX_GRADIENT_NORM)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                bar.update()
            loss = float(accelerator.reduce(total, "mean")) / len(stage.lengths)
            if not math.isfinite(loss):
                raise AbsaError(f"Training diverged in epoch {epoch}. Try a lower --learning-rate.")
            history.append({"train_loss": loss, "seconds": time.perf_counter() - started, **best.validate(epoch)})
            bar.set_postfix_str(f"validation F1 {history[-1]['validation_f1']:.3f}", refresh=False)
            if epoch - best.last_progress >= settings.patience:
                bar.total = bar.n
                break
    best.restore()
    # Drop Accelerate's autocast wrapper. Its own unwrapping would strip `forward`'s decorators too.
    vars(stage.module.eval()).pop("forward", None)
    accelerator.free_memory()
    return [{**record, "kept": record["epoch"] == best.epoch} for record in history]


def _shuffled_steps(lengths: Sequence[int], size: int, generator: np.random.Generator) -> list[np.ndarray]:
    """Group examples of like length, so that little is padding. Jitter varies the groups."""
    order = np.argsort(np.asarray(lengths) * generator.uniform(0.9, 1.1, len(lengths)))
    return [order[start : start + size] for start in generator.permutation(range(0, len(order), size))]


def _accumulate(
    stage: Stage, module: nn.Module, rows: np.ndarray, settings: Settings, accelerator: Accelerator
) -> Tensor:
    """Back-propagate one step's mean loss, in batches shared among the processes."""
    processes = accelerator.num_processes
    batches = np.array_split(rows, settings.gradient_accumulation * processes)[accelerator.process_index :: processes]
    total = torch.zeros((), device=accelerator.device)
    for number, batch in enumerate(batches, 1):
        with nullcontext() if number == len(batches) else accelerator.no_sync(module):
            # An empty share still takes part, with weight zero, or the others would wait for it.
            loss = stage.loss(module, batch.tolist() or [0]) * (len(batch) * processes / len(rows))
            accelerator.backward(loss)
        total += loss.detach()
    return total


class _BestEpoch:
    """Keeps the latest weights whose validation F1 is within noise of the best.

    On a few hundred texts the very best epoch is mostly luck, and later ones have settled more.
    """

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.parameters = [parameter for group in stage.parameter_groups for parameter in group["params"]]
        self.epoch = self.last_progress = 0
        self._highest_f1 = -math.inf
        self._lowest_loss = math.inf
        self._weights: list[Tensor] = []

    def validate(self, epoch: int) -> Record:
        self.stage.module.eval()
        with torch.no_grad():
            record = self.stage.validate()
        loss, f1 = record["validation_loss"], record["validation_f1"]
        lower = loss < self._lowest_loss
        if lower or (f1 > self._highest_f1 and not self.stage.refines):
            self.last_progress = epoch
        self._lowest_loss, self._highest_f1 = min(loss, self._lowest_loss), max(f1, self._highest_f1)
        if lower if self.stage.refines else f1 >= self._highest_f1 - record.get("f1_error", 0):
            self.epoch = epoch
            self._weights = [parameter.detach().to("cpu", copy=True) for parameter in self.parameters]
        return {"epoch": epoch, **record}

    def restore(self) -> None:
        for parameter, weights in zip(self.parameters, self._weights, strict=True):
            parameter.data.copy_(weights)
