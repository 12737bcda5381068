"""What lets an interrupted run go on.

A resumed run repeats the quick, seeded steps, such as fitting the forest. Each stage of the
training loop finds its own state here.
"""

import json
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Literal

import torch

from hf_absa.atomic import STAGING_PREFIX, staged_file
from hf_absa.errors import AbsaError, first_line, option
from hf_absa.processes import from_main_process, is_main_process

_FOLDER = f"{STAGING_PREFIX}checkpoint"
_RUN_FILE = "run.json"
# Saving may take at most this share of the time, and within an epoch comes no oftener than this.
_TIME_SHARE, _SECONDS_WITHIN_EPOCH = 0.05, 30


class Checkpoints:
    """`run` describes the run: a checkpoint serves only the same one. With no `output`, nothing is kept."""

    def __init__(self, output: Path | None = None, run: Mapping[str, object] | None = None) -> None:
        self.folder = None if output is None else output / _FOLDER
        self.run = json.loads(json.dumps(run))
        self._last_saved, self._cost = time.monotonic(), 0.0

    def exist(self) -> bool:
        return self.folder is not None and (self.folder / _RUN_FILE).is_file()

    def check_same_run(self) -> None:
        assert self.folder is not None
        saved = json.loads((self.folder / _RUN_FILE).read_text("utf-8"))
        if changed := [name for name in saved | self.run if saved.get(name) != self.run.get(name)]:
            raise AbsaError(
                f"{self.folder.parent} holds an unfinished run with another {', '.join(changed[:5])}. "
                f"Repeat that run's command with {option('resume', True)}, "
                f"or start afresh with {option('overwrite', True)}."
            )

    def clear(self) -> None:
        """Delete the checkpoints, and whatever a killed run left half written."""
        if self.folder is not None:
            for partial in self.folder.parent.glob(f"{STAGING_PREFIX}*"):
                shutil.rmtree(partial, ignore_errors=True)

    def load(self, stage: str) -> dict[str, Any] | None:
        def read() -> dict[str, Any] | None:
            if self.folder is None or not (file := self.folder / f"{stage}.pt").is_file():
                return None
            try:
                return torch.load(file, "cpu", weights_only=True)
            except (RuntimeError, EOFError, UnpicklingError) as error:
                raise AbsaError(
                    f"The checkpoint {file} is damaged. Start afresh with {option('overwrite', True)}."
                ) from error

        return from_main_process(read)

    def save(self, stage: str, state: Callable[[], dict[str, Any]], when: Literal["step", "epoch", "end"]) -> None:
        """Save at the `end` of a stage, and after an `epoch` or a `step` if it is time."""
        waited = time.monotonic() - self._last_saved
        least = {
            "end": 0,
            "epoch": self._cost / _TIME_SHARE,
            "step": max(self._cost / _TIME_SHARE, _SECONDS_WITHIN_EPOCH),
        }
        if self.folder is None or waited < least[when] or not is_main_process():
            return
        started = time.monotonic()
        try:
            if not self.exist():
                with staged_file(self.folder / _RUN_FILE) as scratch:
                    scratch.write_text(json.dumps(self.run), "utf-8")
            with staged_file(self.folder / f"{stage}.pt") as scratch, scratch.open("wb") as file:
                torch.save(state(), file)
        except (OSError, RuntimeError) as error:
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            raise AbsaError(
                f"Could not write a checkpoint in {self.folder.parent}: {first_line(cause)}. "
                f"The last one is kept: make room, then run the same command with {option('resume', True)}."
            ) from error
        self._last_saved = time.monotonic()
        self._cost = self._last_saved - started
