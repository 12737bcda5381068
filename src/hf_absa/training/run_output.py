"""The folder that a run writes to: what may be replaced there, and what may be resumed."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hf_absa.atomic import check_unused
from hf_absa.errors import AbsaError, option
from hf_absa.processes import from_main_process
from hf_absa.storage.folder import holds_model, locked
from hf_absa.storage.record import RunRecord, digest, read_record
from hf_absa.training.checkpoints import Checkpoints

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    folder: Path
    overwrite: bool
    resume: bool

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the folder, and refuse it if it holds something that this run may not replace."""
        with ExitStack() as stack:
            from_main_process(lambda: stack.enter_context(locked(self.folder)))
            from_main_process(self._check)
            yield

    def prepare(self, checkpoints: Checkpoints) -> RunRecord | None:
        """Ready the folder for the run that `checkpoints` describes. Return its record if it has finished already."""
        if self.resume and checkpoints.exist():
            checkpoints.check_same_run()
            return None
        if self.resume and holds_model(self.folder):
            if (record := self._finished_record()) and record.get("run") == digest(checkpoints.run):
                logger.info("This run has finished already")
                return record
            if not self.overwrite:
                raise AbsaError(f"{self.folder} holds the finished model of another run. {_how_to_replace()}")
        checkpoints.clear()
        return None

    def _check(self) -> None:
        may_replace = self.overwrite or self.resume
        if Checkpoints(self.folder).exist():
            if not may_replace:
                raise AbsaError(
                    f"{self.folder} holds an unfinished run. Go on with {option('resume', True)}, "
                    f"or start afresh with {option('overwrite', True)}."
                )
        elif not holds_model(self.folder):
            check_unused(self.folder)
        elif not may_replace:
            raise AbsaError(f"{self.folder} already holds a model. {_how_to_replace()}")

    def _finished_record(self) -> RunRecord | None:
        try:
            return read_record(self.folder)
        except AbsaError:
            if self.overwrite:  # a damaged record is no reason to keep the model
                return None
            raise


def _how_to_replace() -> str:
    return f"Choose another {option('output')}, or add {option('overwrite', True)}."
