"""Keeping the labels file whole while other programs open it, edit it, or save an old copy over it.

A change goes to the journal first, and then the file is replaced. Whenever the file turns out to be behind the
journal, the changes that it lacks are made again.
"""

import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from hf_absa.errors import AbsaError
from hf_absa.tables.writers import write_table
from hf_absa.web.labelling.journal import Change, Entry, append_entry, read_entries
from hf_absa.web.labelling.label_rows import Label, LabelRows

# A file with more comments is too slow to write after each label, and catches up in the next pause.
_WRITTEN_AT_ONCE, _PAUSE_SECONDS = 3000, 3


def work_folder(labels: Path) -> Path:
    """Return the folder beside a labels file that holds its journal, aspects, model and report."""
    return labels.with_name(f"{labels.name}.work")


def signature(path: Path) -> tuple[int, ...] | None:
    """Return something that changes whenever the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class LabelStore:
    """Read and change it inside `synced`.

    Attributes:
        version: Goes up whenever `labels` may have changed.
        problem: Why the file is behind the journal for now, if it is.
        notice: What was done about the last outside change that the person should know of.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.name = path.resolve(), path.name
        self.folder = work_folder(self.path)
        self.version, self.problem, self.notice = 0, "", ""
        self._journal = self.folder / "journal.jsonl"
        self._last_read = self.folder / f"last-read{self.path.suffix}"
        self._rows = LabelRows()
        self._entries: list[Entry] = []
        self._seen: tuple[object, object] | None = None
        self._is_behind, self._is_readable, self._changed_at = False, True, 0.0
        if self._has_content():
            LabelRows.read(self.path, str(path))  # refuse it before anything is made
        self._threads, self._programs = threading.RLock(), FileLock(self.folder / "labels.lock")

    @property
    def labels(self) -> Mapping[str, Label]:
        return self._rows.labels

    @property
    def revision(self) -> int:
        return max(self._rows.revision, self._entries[-1].revision if self._entries else 0)

    @contextmanager
    def synced(self) -> Iterator[None]:
        """Take in what others have written, and keep other threads and copies of this program out meanwhile."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._threads, self._programs:
            if self._seen != self._signatures():
                self._reload()
            yield

    def commit(self, labels: Mapping[str, Label | None], is_answer: bool = True) -> int:
        """Change these comments' labels. Return the new revision, once it is on the disk."""
        changes = [Change(key, self.labels.get(key), label) for key, label in labels.items()]
        entry = Entry(self.revision + 1, is_answer, changes)
        try:
            append_entry(self._journal, entry)
        except OSError as error:
            raise AbsaError(f"This was not saved: {error.strerror} ({self._journal}).") from error
        self._entries.append(entry)
        for key, label in labels.items():
            self._rows.put(key, label)
        self._seen = (self._seen[0] if self._seen else None, signature(self._journal))
        self.version, self._is_behind, self._changed_at = self.version + 1, True, time.monotonic()
        self.write(when_quick=True)
        return entry.revision

    def undo(self, revision: int) -> None:
        changes = next((entry.changes for entry in reversed(self._entries) if entry.revision == revision), [])
        if not changes or any(_pairs(self.labels.get(key)) != _pairs(after) for key, _, after in changes):
            raise AbsaError("That label has changed since, so it was not undone. You can change it under Review.")
        self.commit({key: before for key, before, _ in changes}, is_answer=False)

    def answered_at(self) -> dict[str, int]:
        """Return the revision in which each comment was last answered on the page."""
        return {change.key: entry.revision for entry in self._entries if entry.is_answer for change in entry.changes}

    def write(self, when_quick: bool = False) -> None:
        """Bring the file up to date, if it can be. With `when_quick`, a large file waits for a pause."""
        is_slow = len(self.labels) > _WRITTEN_AT_ONCE and time.monotonic() - self._changed_at < _PAUSE_SECONDS
        if not self._is_behind or not self._is_readable or (when_quick and is_slow):
            return
        scratch = self.folder / f"next{self.path.suffix}"
        try:
            scratch.unlink(missing_ok=True)
            write_table(self._rows.table(self.name, self.revision), scratch)
            with scratch.open("ab") as file:
                os.fsync(file.fileno())
            if self._seen != self._signatures():
                return  # someone saved it just now, and that is read first
            if self.path.exists():
                shutil.copymode(self.path, scratch)
            written = signature(scratch)
            scratch.replace(self.path)
        except (OSError, AbsaError) as error:
            self.problem = (
                f"{self.name} cannot be written ({getattr(error, 'strerror', error)}). It may be open in Excel. "
                "Your labels are safe, and go into it as soon as it is free."
            )
            return
        self._seen, self._is_behind, self.problem = (written, signature(self._journal)), False, ""

    def _signatures(self) -> tuple[object, object]:
        return signature(self.path), signature(self._journal)

    def _has_content(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _reload(self) -> None:
        self._seen, self._entries = self._signatures(), read_entries(self._journal)
        self.version += 1
        try:
            if exists := self._has_content():
                rows = LabelRows.read(self.path, self.name)
                shutil.copyfile(self.path, self._last_read)
            else:
                rows = LabelRows.read(self._last_read, self.name) if self._last_read.exists() else LabelRows()
        except (AbsaError, OSError) as error:
            self._is_readable = False
            if isinstance(error, OSError):
                self._seen = None  # a lock goes with no change to the file, so look again next time
            self.problem = f"{error} Your labels are safe. Mend the file, or delete it to have it written again."
            self._replay(self._rows)
            return
        restored, overruled = self._replay(rows)
        self._rows, self._is_readable, self.problem = rows, True, ""
        self._is_behind = bool(restored or overruled or (rows.labels and not exists))
        if overruled:
            self.notice = f"Comments changed both here and in {self.name}: {overruled}. The file's labels were kept."
        elif rows.labels and not exists:
            self.notice = f"{self.name} was missing, and is written again. To start afresh, use another file name."
        elif restored:
            self.notice = f"{self.name} lacked the newest labels from this page, so they were put back."

    def _replay(self, rows: LabelRows) -> tuple[int, int]:
        """Make the changes that are newer than the rows. Count those made, and those that an edit overrules."""
        restored, overruled = set(), set()
        for entry in self._entries:
            for key, before, after in entry.changes if entry.revision > rows.revision else []:
                now = rows.labels.get(key)
                if now is None or now.origin.model or _pairs(now) in (_pairs(before), _pairs(after)):
                    rows.put(key, after)
                    restored.add(key)
                    overruled.discard(key)
                else:
                    overruled.add(key)
        return len(restored), len(overruled)


def _pairs(label: Label | None) -> object:
    return None if label is None else label.pairs
