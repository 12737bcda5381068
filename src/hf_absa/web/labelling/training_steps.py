"""Running train, report and predict from the page. Each is a process of its own, which can be stopped at any time."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from filelock import FileLock, Timeout

from hf_absa.errors import AbsaError
from hf_absa.flags import flag_words
from hf_absa.storage.record import FAIR_SPLITS, read_record
from hf_absa.tables.writers import write_table
from hf_absa.web.labelling.label_rows import LabelRows
from hf_absa.web.labelling.workspace import Workspace

PROGRAM = (sys.executable, "-m", "hf_absa")
MODEL, REPORT, SPREADSHEET = "model", "report.html", "answers.xlsx"
_PROGRESS_BAR = re.compile(r"(?:(.*?):)? *(\d+)%\|")
_ERROR_PREFIX = "hf-absa: error: "


class Step(NamedTuple):
    title: str
    arguments: list[str]


class RunStatus(TypedDict):
    """`detail` is what the step last said, and `percent` is how far its progress bar is, if it shows one."""

    state: Literal["idle", "running", "done", "stopped", "failed"]
    step: str
    detail: str
    percent: int | None


class Results(TypedDict):
    """When each file was made, in seconds since 1970, and the trained model's own score and warnings."""

    report: float | None
    spreadsheet: float | None
    pair_f1: float | None
    warnings: list[str]


def plan_steps(workspace: Workspace, data: Sequence[str], layout: Mapping[str, object]) -> list[Step]:
    """Copy the labels as they are now, so that labelling can go on, and return the commands to run."""
    store = workspace.store
    comments = [*data, *(word for key, value in layout.items() if value for word in flag_words(key, value))]
    with workspace.synced():
        if not workspace.choices.aspects:
            raise AbsaError("Choose at least one aspect first.")
        aspects = [f"--aspects={one.name}={one.description}" for one in workspace.choices.aspects]
        rows = LabelRows()
        for key, label in store.labels.items():
            rows.put(key, label)
        copy = store.folder / "trained-on" / f"{store.path.stem}.csv"
        write_table(rows.table(store.name, store.revision), copy)
    # The person chose the names, so two that look alike are meant.
    learned = [str(copy), "--keep-labels"] if any(label.pairs for label in rows.labels.values()) else comments
    model, report, spreadsheet = (str(store.folder / name) for name in (MODEL, REPORT, SPREADSHEET))
    return [
        Step("Training", ["train", *learned, *aspects, "--output", model, "--overwrite"]),
        Step("Writing the report", ["report", model, *comments, "--output", report, "--overwrite"]),
        Step("Writing the spreadsheet", ["predict", model, *comments, "--output", spreadsheet, "--overwrite"]),
    ]


class TrainingRun:
    """At most one run at a time in a work folder, whichever copy of the program starts it."""

    def __init__(self, folder: Path) -> None:
        self.status = RunStatus(state="idle", step="", detail="", percent=None)
        self._folder = folder
        self._busy = FileLock(folder / "training.lock", thread_local=False)
        self._guard = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._thread: threading.Thread | None = None
        self._is_stopping = False

    def start(self, plan: Callable[[], list[Step]]) -> None:
        with self._guard:
            try:
                if self._busy.is_locked:
                    raise Timeout(self._busy.lock_file)
                self._busy.acquire(blocking=False)
            except Timeout:
                raise AbsaError("Training has begun already, here or in another copy of this page.") from None
            try:
                steps = plan()
            except BaseException:
                self._busy.release()
                raise
            self.status, self._is_stopping = RunStatus(state="running", step="", detail="", percent=None), False
            self._thread = threading.Thread(target=self._run, args=[steps])
            self._thread.start()

    def stop(self) -> None:
        """End the run. Each command replaces its result only once it has finished, so the earlier ones remain."""
        with self._guard:
            self._is_stopping = True
            if self._process:
                self._process.terminate()
        if self._thread:
            self._thread.join()

    def results(self) -> Results:
        files = (self._folder / name for name in (REPORT, SPREADSHEET))
        report, spreadsheet = (file.stat().st_mtime if file.exists() else None for file in files)
        results = Results(report=report, spreadsheet=spreadsheet, pair_f1=None, warnings=[])
        if report and (record := read_record(self._folder / MODEL)):
            fair = [record["scores"][split] for split in FAIR_SPLITS if split in record["scores"]]
            results["pair_f1"] = fair[0].get("pair_f1_micro") if fair else None
            results["warnings"] = record.get("warnings", [])
        return results

    def _run(self, steps: list[Step]) -> None:
        succeeded = False
        try:
            succeeded = all(
                self._run_step(f"Step {number} of {len(steps)}: {step.title}", step.arguments)
                for number, step in enumerate(steps, 1)
            )
        finally:
            self._busy.release()
            self.status["state"] = "done" if succeeded else "stopped" if self._is_stopping else "failed"

    def _run_step(self, title: str, arguments: list[str]) -> bool:
        with self._guard:
            if self._is_stopping:
                return False
            self.status.update({"step": title, "detail": "Starting", "percent": None})
            process = self._process = subprocess.Popen(
                [*PROGRAM, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        with process:
            for line in filter(None, map(str.strip, process.stderr or [])):
                if bar := _PROGRESS_BAR.match(line):
                    self.status.update({"detail": bar[1] or "", "percent": int(bar[2])})
                else:
                    self.status.update({"detail": line.removeprefix(_ERROR_PREFIX), "percent": None})
        return process.returncode == 0
