"""One step of the optimizer: its examples, its random numbers, and how the processes share its batches."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from hf_absa.training.settings import Settings


def seed_torch(entropy: list[int]) -> None:
    seed = int(np.random.SeedSequence(entropy).generate_state(1)[0])
    # `manual_seed` would queue a call, with its stack trace, for each kind of device that is absent.
    (torch.manual_seed if torch.accelerator.is_available() else torch.default_generator.manual_seed)(seed)


def shuffled_steps(lengths: Sequence[int] | np.ndarray, size: int, seed: list[int]) -> list[np.ndarray]:
    """Group examples of like length, so that little is padding. Jitter varies the groups."""
    generator = np.random.default_rng(seed)
    order = np.argsort(np.asarray(lengths) * generator.uniform(0.9, 1.1, len(lengths)))
    return [order[start : start + size] for start in generator.permutation(range(0, len(order), size))]


def accumulate(module: nn.Module, rows: np.ndarray, settings: Settings, accelerator: Accelerator) -> Tensor:
    """Back-propagate one step's mean loss, in batches shared among the processes."""
    processes = accelerator.num_processes
    batches = np.array_split(rows, settings.gradient_accumulation * processes)[accelerator.process_index :: processes]
    total = torch.zeros((), device=accelerator.device)
    for number, batch in enumerate(batches, 1):
        with nullcontext() if number == len(batches) else accelerator.no_sync(module):
            # An empty share still takes part, with weight zero, or the others would wait for it.
            loss = module(batch.tolist() or [0]) * (len(batch) * processes / len(rows))
            accelerator.backward(loss)
        total += loss.detach()
    return total
