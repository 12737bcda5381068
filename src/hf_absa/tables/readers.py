"""The one way into a table: from a file of any kind, standard input, or Python's own containers."""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from hf_absa.errors import AbsaError
from hf_absa.tables.table import (
    Layout,
    MissingColumnError,
    Rereadable,
    Row,
    Sheet,
    Table,
    find_header,
    fold,
    listed,
    no_column,
    table_from_grid,
    table_from_records,
    width,
)
from hf_absa.tables.text_files import read_delimited, read_json, read_json_lines, read_lines, read_unnamed

STANDARD_STREAM = "-"
_BATCH_ROWS = 4096


def read_table(path: Path, layout: Layout | None = None, suffix: str | None = None, source: str = "") -> Table:
    """`suffix` gives the kind of a file whose name does not."""
    if str(path) == STANDARD_STREAM:
        return read_unnamed(_spooled(sys.stdin.buffer), "standard input", layout or {})
    if not path.is_file():
        raise AbsaError(f"{path}: no such file")
    if (reader := READERS.get(suffix or path.suffix.lower())) is None:
        raise AbsaError(f"{path}: cannot read this kind of file. Save it as one of {', '.join(READERS)}.")
    return reader(path, source or str(path), layout or {})


def table_from_python(source: str, data: Any, layout: Layout) -> Table:
    """Take a `Dataset`, a DataFrame, or any sequence of texts or of dicts."""
    if hasattr(type(data), "features"):
        return _from_dataset(source, data, layout)
    if hasattr(data, "notna"):
        data = data.astype(object).where(data.notna(), None)
    if hasattr(data, "columns"):
        rows = list(enumerate(data.to_numpy().tolist(), 1))
        return Table(source, list(map(str, data.columns)), rows, layout)
    if not isinstance(data, Iterable):
        raise AbsaError(f"Expected a file, a list, a DataFrame or a Dataset, not {type(data).__name__}")
    return table_from_records(source, list(enumerate(data, 1)), layout)


def _from_dataset(source: str, dataset: Any, layout: Layout) -> Table:
    class_names = [getattr(feature, "names", None) for feature in dataset.features.values()]

    def rows() -> Iterator[Row]:
        for number, record in enumerate(dataset.with_format(None), 1):
            cells = list(record.values())
            for index, names in enumerate(class_names):
                if names and cells[index] is not None:
                    cells[index] = names[cells[index]] if cells[index] >= 0 else None  # -1 is a hidden label
            yield number, cells

    return Table(source, list(dataset.features), Rereadable(rows), layout)


@cache
def _spooled(stream: Any) -> Path:
    """A table is read more than once, and a pipe cannot be."""
    with tempfile.NamedTemporaryFile(delete=False) as file:
        atexit.register(Path(file.name).unlink, missing_ok=True)
        shutil.copyfileobj(stream, file)
    return Path(file.name)


def _read_xlsx(path: Path, source: str, layout: Layout) -> Table:
    import openpyxl  # slow to import

    grids = {}
    try:
        with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                if "sheet" not in layout or fold(sheet.title) == fold(layout["sheet"]):
                    sheet.reset_dimensions()  # some exporters declare a sheet smaller than it is
                    grids[sheet.title] = [list(row) for row in sheet.iter_rows(values_only=True)]
            if not grids:
                raise MissingColumnError(
                    f"{source}: no sheet named {layout.get('sheet')!r} among {listed(workbook.sheetnames)}"
                )
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise AbsaError(f"{source}: not an xlsx workbook, or a damaged one") from error
    headers = {title: find_header(grid, layout) for title, grid in grids.items()}
    titles = [title for title, (rank, _) in headers.items() if rank]
    if not titles:
        raise no_column(
            source, max((row for grid in grids.values() for row in grid[:5]), key=width, default=[]), layout
        )
    if len(titles) > 1:
        raise AbsaError(f"{source}: the sheets {listed(titles)} all hold texts. Choose one with --sheet.")
    grid, header = list(enumerate(grids[titles[0]], 1)), headers[titles[0]][1]
    table = table_from_grid(source, grid, grid[header], max(width(cells) for _, cells in grid[header:]), layout)
    return replace(table, sheet=Sheet(path, titles[0]))


def _read_parquet(path: Path, source: str, layout: Layout) -> Table:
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


def _read_semeval(path: Path, source: str, layout: Layout) -> Table:
    """SemEval's restaurant format, of 2014 or of 2015-16."""
    try:
        sentences = list(ElementTree.parse(path).iter("sentence"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise AbsaError(f"{source}: not valid XML ({error})") from error
    if not sentences:
        raise AbsaError(f"{source}: no <sentence> elements. XML must be in the format of SemEval 2014 or 2016.")
    rows = []
    for sentence in sentences:
        found = [*sentence.iter("aspectCategory"), *sentence.iter("Opinion")]
        opinions = [{"aspect": one.get("category"), "polarity": one.get("polarity")} for one in found]
        rows.append([sentence.get("id"), sentence.findtext("text", ""), opinions])
    return Table(source, ["id", "text", "opinions"], list(enumerate(rows, 1)), layout)


READERS: dict[str, Callable[[Path, str, Layout], Table]] = {
    ".csv": read_delimited,
    ".tsv": partial(read_delimited, delimiters="\t,;"),
    ".xlsx": _read_xlsx,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".parquet": _read_parquet,
    ".txt": read_lines,
    ".xml": _read_semeval,
}
