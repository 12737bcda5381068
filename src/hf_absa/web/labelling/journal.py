"""Every change that the page has made to the labels, in a file that only grows."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hf_absa.data.label_origin import Origin
from hf_absa.web.labelling.label_rows import Label, sorted_pairs


class Change(NamedTuple):
    """`key` is the comment's `group_id`. None stands for no label."""

    key: str
    before: Label | None
    after: Label | None


class Entry(NamedTuple):
    """The changes that were made at once. `is_answer` is False for a renaming or an undoing."""

    revision: int
    is_answer: bool
    changes: list[Change]


def append_entry(path: Path, entry: Entry) -> None:
    """Return once the entry is on the disk."""
    with path.open("ab") as file:
        # The line break comes first, to end a line that a crash cut short.
        file.write(b"\n" + json.dumps(entry._asdict(), ensure_ascii=False).encode(errors="backslashreplace"))
        file.flush()
        os.fsync(file.fileno())


def read_entries(path: Path) -> list[Entry]:
    entries = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # the page never said that a line cut short was saved
            stored = json.loads(line)
            changes = [Change(key, _label(before), _label(after)) for key, before, after in stored["changes"]]
            entries.append(Entry(stored["revision"], stored["is_answer"], changes))
    return entries


def _label(stored: tuple[str, list[list[str]], list[str]] | None) -> Label | None:
    return None if stored is None else Label(stored[0], sorted_pairs(stored[1]), Origin(*stored[2]))
