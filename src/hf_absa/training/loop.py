"""The one training loop."""

import logging
import math
import os
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import get_constant_schedule, get_linear_schedule_with_warmup

from hf_absa.errors import AbsaError, option
from hf_absa.precision import fastest_precision
from hf_absa.processes import from_main_process, join_group
from hf_absa.training.batches import accumulate, seed_torch, shuffled_steps
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.settings import Settings

logger = logging.getLogger(__name__)

Record = dict[str, float]

_WARMUP_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0
_MOST_STRETCHED_EPOCHS = 60


@dataclass(frozen=True)
class Stage:
    """One thing to train.

    Attributes:
        module: Called with some examples' indices, it returns their mean loss.
        lengths: Each example's size; examples of like size share a batch.
        validate: Returns `validation_loss`, and `validation_f1` with its standard error `f1_error`.
            Without an F1, the lowest loss decides which epoch is kept. With None, the last is.
        parameter_groups: The optimizer's groups, each with its `lr`.
        refines: The module starts out good: it is kept as it is unless its validation loss falls.
    """

    name: str
    module: nn.Module
    lengths: Sequence[int] | np.ndarray
    validate: Callable[[], Record] | None
    parameter_groups: list[dict[str, Any]]
    refines: bool = False

    @property
    def parameters(self) -> list[nn.Parameter]:
        return [parameter for group in self.parameter_groups for parameter in group["params"]]


class Objective(nn.Module):
    """A loss with the modules that it trains, so that Accelerate can wrap them as one."""

    def __init__(self, loss: Callable[[list[int]], Tensor], *modules: nn.Module) -> None:
        super().__init__()
        self.loss, self.trained = loss, nn.ModuleList(modules)

    def forward(self, rows: list[int]) -> Tensor:
        return self.loss(rows)


@dataclass
class _Progress:
    """Everything but the weights and the optimizer that a resumed stage needs."""

    step: int = 0
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    finished: bool = False
    history: list[Record] = field(default_factory=list)
    kept_epoch: int = 0
    kept_weights: list[Tensor] = field(default_factory=list)
    last_gain: int = 0


def create_accelerator(
    precision: str, log_with: str | None = None, log_folder: str | None = None, use_mps: bool = False
) -> Accelerator:
    """Train on CUDA if it is there. A Mac's GPU, which Accelerate would pick too, is used only when asked for."""
    join_group()
    if precision == "auto":
        launched_with = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
        fastest = fastest_precision("cuda" if torch.cuda.is_available() else "cpu")
        precision = fastest if launched_with == "no" else launched_with
    if precision == "fp16" and not torch.cuda.is_available():
        raise AbsaError(f"fp16 needs a CUDA GPU. Choose {option('precision', 'auto')}, fp32 or bf16.")
    # Accelerate keeps one precision for a whole process; Trainer clears it in the same way.
    AcceleratorState._reset_state()
    try:
        accelerator = Accelerator(
            mixed_precision="no" if precision == "fp32" else precision,
            cpu=torch.backends.mps.is_available() and not use_mps,
            log_with=log_with,
            project_dir=log_folder,
        )
    except ValueError as error:
        raise AbsaError(str(error)) from error
    if log_with and not accelerator.log_with:
        raise AbsaError(f"The tracker {log_with} is not installed. Install it with pip.")
    return accelerator


def fit(stage: Stage, settings: Settings, accelerator: Accelerator, checkpoints: Checkpoints) -> list[Record]:
    """Train the stage's module, leave it at its kept epoch, and return a record for each epoch."""
    step_size = settings.batch_size * settings.gradient_accumulation
    steps = math.ceil(len(stage.lengths) / step_size)
    epochs = max(settings.epochs, min(math.ceil(settings.min_steps / steps), _MOST_STRETCHED_EPOCHS))
    stage.module.to(accelerator.device)
    optimizer = torch.optim.AdamW(stage.parameter_groups, weight_decay=settings.weight_decay, fused=True)
    if settings.schedule == "linear":
        schedule = get_linear_schedule_with_warmup(optimizer, int(_WARMUP_SHARE * steps * epochs), steps * epochs)
    else:
        schedule = get_constant_schedule(optimizer)
    stateful = {"optimizer": optimizer, "schedule": schedule} | (
        {"scaler": accelerator.scaler} if accelerator.scaler else {}
    )
    progress = _resume(stage, stateful, checkpoints.load(stage.name))
    module, stepper = accelerator.prepare(stage.module, optimizer)

    def state() -> dict[str, Any]:
        if progress.finished:
            return {"progress": vars(progress)}
        weights = [parameter.detach() for parameter in stage.parameters]
        return {"progress": vars(progress), "weights": weights} | {
            key: one.state_dict() for key, one in stateful.items()
        }

    if stage.refines and not progress.history:
        _end_epoch(stage, progress, {"epoch": 0})
    # All randomness follows from the step's number, so a resumed run needs no generator's state.
    seed = [settings.seed, zlib.crc32(stage.name.encode())]
    hidden = not accelerator.is_local_main_process or progress.finished or not logger.isEnabledFor(logging.WARNING)
    title = f"Training the {stage.name}"
    with tqdm(
        total=steps * epochs, initial=progress.step, desc=title, unit="step", disable=hidden, mininterval=1
    ) as bar:
        while not progress.finished:
            epoch = progress.step // steps + 1
            module.train()
            for rows in shuffled_steps(stage.lengths, step_size, [*seed, epoch])[progress.step % steps :]:
                started = time.perf_counter()
                seed_torch([*seed, progress.step, accelerator.process_index + 1])
                loss = accumulate(module, rows, settings, accelerator)
                accelerator.clip_grad_norm_(stage.parameters, _MAX_GRADIENT_NORM)
                stepper.step()
                schedule.step()
                stepper.zero_grad()
                progress.step += 1
                progress.epoch_loss += float(accelerator.reduce(loss, "mean")) * len(rows) / len(stage.lengths)
                progress.epoch_seconds += time.perf_counter() - started
                if not math.isfinite(progress.epoch_loss):
                    raise AbsaError(f"Training diverged in epoch {epoch}. Try a lower {option('learning_rate')}.")
                bar.update()
                if progress.step % steps:
                    checkpoints.save(stage.name, state, "step")
            _end_epoch(
                stage, progress, {"epoch": epoch, "train_loss": progress.epoch_loss, "seconds": progress.epoch_seconds}
            )
            record = progress.history[-1]
            accelerator.log({f"{stage.name}/{name}": value for name, value in record.items()}, epoch)
            if "validation_f1" in record:
                bar.set_postfix_str(f"validation F1 {record['validation_f1']:.3f}", refresh=False)
            progress.finished = epoch == epochs or epoch - progress.last_gain >= settings.patience
            checkpoints.save(stage.name, state, "end" if progress.finished else "epoch")
        bar.total = bar.n
    _set_weights(stage, progress.kept_weights)
    stage.module.eval()
    accelerator.free_memory()
    seed_torch(seed)
    return [{**record, "kept": record["epoch"] == progress.kept_epoch} for record in progress.history]


def _resume(stage: Stage, stateful: dict[str, Any], saved: dict[str, Any] | None) -> _Progress:
    if saved is None:
        return _Progress()
    if "weights" in saved:
        _set_weights(stage, saved["weights"])
        for name, part in stateful.items():
            part.load_state_dict(saved[name])
    return _Progress(**saved["progress"])


def _set_weights(stage: Stage, weights: list[Tensor]) -> None:
    for parameter, values in zip(stage.parameters, weights, strict=True):
        parameter.data.copy_(values)


def _end_epoch(stage: Stage, progress: _Progress, record: Record) -> None:
    """Validate, and keep the weights if their F1 is within noise of the best.

    On a few hundred texts the very best epoch is mostly luck, and later ones have settled more.
    """
    lower, lead = True, math.inf
    if stage.validate is not None:
        stage.module.eval()
        with torch.no_grad():
            record |= from_main_process(stage.validate)
        lower = all(record["validation_loss"] < past["validation_loss"] for past in progress.history)
        lead = math.inf if lower else -math.inf
    if "validation_f1" in record and not stage.refines:
        lead = record["validation_f1"] - max((past["validation_f1"] for past in progress.history), default=-math.inf)
    if lower or lead > 0:
        progress.last_gain = int(record["epoch"])
    if lead >= -record.get("f1_error", 0) or not progress.history:
        progress.kept_epoch = int(record["epoch"])
        progress.kept_weights = [parameter.detach().to("cpu", copy=True) for parameter in stage.parameters]
    progress.history.append(record)
    progress.epoch_loss = progress.epoch_seconds = 0.0
