"""Running as one of several processes under `accelerate launch`."""

import atexit
import os
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, parse_flag_from_env
from torch import Tensor

from hf_absa.errors import AbsaError

Result = TypeVar("Result")

# The others wait while the main process fits a forest, for which the usual ten minutes may not do.
_PATIENCE = timedelta(hours=3)


@cache
def join_group() -> PartialState | None:
    """Return the group of processes, or None if this one was launched alone."""
    launched = int(os.environ.get("WORLD_SIZE", 1))
    if launched == 1:
        return None
    state = PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"), timeout=_PATIENCE)
    if state.num_processes != launched:
        raise AbsaError(
            f"{launched} processes were launched, but each thinks it is alone, so they would all do the same work "
            "and write the same files. On a machine with no GPU, set ACCELERATE_USE_CPU=true."
        )
    atexit.register(state.destroy_process_group)  # or its threads may abort the process as it exits
    return state


def is_main_process() -> bool:
    return (group := join_group()) is None or group.is_main_process


def summed(part: Tensor, group: PartialState) -> Tensor:
    """Return the sum of every process's part."""
    total = part.to(group.device)
    torch.distributed.all_reduce(total)
    return total.to(part.device)


def from_main_process(compute: Callable[[], Result]) -> Result:
    """Call `compute` in the main process alone. Every process gets its result, or its error."""
    if (group := join_group()) is None:
        return compute()
    outcome: list[Any] = [None, None]
    if group.is_main_process:
        try:
            outcome[0] = compute()
        except (AbsaError, OSError) as error:
            outcome[1] = error
    result, failure = broadcast_object_list(outcome)
    if failure is not None:
        raise failure
    return result
