"""What models have written, kept on disk so that nothing is asked for twice and a stopped run can go on."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from huggingface_hub import constants

from hf_absa.atomic import check_writable
from hf_absa.errors import AbsaError, first_line

Kind = Literal["english", "labels"]


class Generated(NamedTuple):
    """`whole` is false if the model gave nothing, or was stopped before it had finished."""

    text: str
    whole: bool


@dataclass(frozen=True)
class Cache:
    """One model's outputs, by input. `identity` is all that an output depends on besides its input, as JSON values."""

    connection: sqlite3.Connection
    kind: Kind
    identity: object

    def read(self, inputs: Iterable[str]) -> dict[str, Generated]:
        """Return the outputs of those inputs that have one."""
        query = f"SELECT text, whole FROM {self.kind} WHERE key = ?"
        rows = ((text, self.connection.execute(query, [self._key(text)]).fetchone()) for text in inputs)
        return {text: Generated(row[0], bool(row[1])) for text, row in rows if row}

    def write(self, outputs: Mapping[str, Generated]) -> None:
        """Store the outputs in one transaction, which a later kill cannot undo."""
        rows = [(self._key(text), *output) for text, output in outputs.items()]
        with self.connection:
            self.connection.executemany(f"INSERT OR REPLACE INTO {self.kind} VALUES (?, ?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(json.dumps([self.identity, text]).encode()).digest()


@contextmanager
def open_cache(kind: Kind, identity: object) -> Iterator[Cache]:
    file = Path(constants.HF_HOME, "hf_absa", "translations.sqlite")
    check_writable(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=60)) as connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {kind} (key BLOB PRIMARY KEY, text TEXT, whole INTEGER)")
            yield Cache(connection, kind, identity)
    except sqlite3.Error as error:
        raise AbsaError(f"Cannot use the cache {file}: {first_line(error)}. It is safe to delete.") from error
