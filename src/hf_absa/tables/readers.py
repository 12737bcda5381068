"""The one way into a table from a file of any kind, or from standard input."""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq

from hf_absa.errors import AbsaError
from hf_absa.tables.json_files import read_json, read_json_lines
from hf_absa.tables.sheets import read_workbook
from hf_absa.tables.table import Rereadable, Table, TableOptions
from hf_absa.tables.text_files import read_delimited, read_lines, read_unnamed

STANDARD_STREAM = "-"
_BATCH_ROWS = 4096


def read_table(path: Path, layout: TableOptions | None = None, suffix: str | None = None, source: str = "") -> Table:
    """`suffix` gives the kind of a file whose name does not, and `source` another name for it in messages."""
    if str(path) == STANDARD_STREAM:
        return read_unnamed(_spooled(sys.stdin.buffer), "standard input", layout or {})
    if not path.is_file():
        raise AbsaError(f"{path}: no such file")
    if (reader := READERS.get(suffix or path.suffix.lower())) is None:
        raise AbsaError(f"{path}: cannot read this kind of file. Save it as one of {', '.join(READERS)}.")
    return reader(path, source or str(path), layout or {})


@cache
def _spooled(stream: BinaryIO) -> Path:
    """A table is read more than once, and a pipe cannot be."""
    with tempfile.NamedTemporaryFile(delete=False) as file:
        atexit.register(Path(file.name).unlink, missing_ok=True)
        shutil.copyfileobj(stream, file)
    return Path(file.name)


def _read_parquet(path: Path, source: str, layout: TableOptions) -> Table:
    damaged = AbsaError(f"{source}: not a Parquet file, or a damaged one")

    def rows() -> Iterator[list[Any]]:
        try:
            with pq.ParquetFile(path) as file:
                for batch in file.iter_batches(_BATCH_ROWS):
                    yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
        except (pa.ArrowException, OSError) as error:
            raise damaged from error

    try:
        schema = pq.read_schema(path)
    except pa.ArrowException as error:
        raise damaged from error
    return Table(source, schema.names, Rereadable(lambda: enumerate(rows(), 1)), layout, schema.types)


def _read_xml(path: Path, source: str, layout: TableOptions) -> Table:
    """SemEval's form: each <sentence> has a <text>, and other elements whose attributes make a list in one cell.

    Where the opinions are of a whole <Review>, that is the row.
    """
    try:
        tree = ElementTree.parse(path)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise AbsaError(f"{source}: not valid XML ({error})") from error
    is_by_review = tree.find(".//Review/Opinions") is not None
    if not (elements := list(tree.iter("Review" if is_by_review else "sentence"))):
        raise AbsaError(f"{source}: no <sentence> elements. XML must be in the format of SemEval 2014 or 2016.")
    rows = [
        [
            one.get("rid" if is_by_review else "id"),
            " ".join(text.text or "" for text in one.iter("text")),
            [part.attrib for part in one.iterfind("Opinions/*" if is_by_review else ".//*") if part.attrib],
        ]
        for one in elements
    ]
    return Table(source, ["id", "text", "opinions"], list(enumerate(rows, 1)), layout)


READERS: dict[str, Callable[[Path, str, TableOptions], Table]] = {
    ".csv": read_delimited,
    ".tsv": partial(read_delimited, delimiters="\t,;"),
    ".xlsx": read_workbook,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".parquet": _read_parquet,
    ".txt": read_lines,
    ".xml": _read_xml,
}
