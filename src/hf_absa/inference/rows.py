"""Running a model over a table's rows, a chunk at a time."""

from collections.abc import Iterator

from tqdm.auto import tqdm

from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding
from hf_absa.processes import is_main_process
from hf_absa.tables.damage import checked_for_damage
from hf_absa.tables.table import Row, Table, cell_text
from hf_absa.tables.writers import (
    chunked,
)

_CHUNK_ROWS, _CHUNK_CHARACTERS = 16384, 2_000_000
_SAMPLE_SIZE = 200


def survey(table: Table) -> tuple[int, list[str]]:
    """Refuse a bad row before any work. Return the number of rows, and texts from all over the table."""
    total, stride = 0, 1
    sample: list[str] = []
    for _, text in checked_for_damage(table.texts(), table.source):
        if total % stride == 0:
            sample.append(text[:1000])
            if len(sample) == 2 * _SAMPLE_SIZE:
                sample, stride = sample[::2], 2 * stride
        total += 1
    return total, sample


def analyse_rows(
    analyzer: Analyzer, table: Table, total: int, evidence: bool = False
) -> Iterator[tuple[Row, list[Finding]]]:
    """Yield each of the table's `total` rows with its findings, holding only a chunk in memory."""
    if not total or (column := table.find("text")) is None:
        return
    shared = analyzer.shared()
    with tqdm(total=total, unit="row", disable=not is_main_process(), delay=2, mininterval=1, leave=False) as bar:
        for rows in _chunks(table, column):
            texts = [cell_text(cells[column]) for _, cells in rows]
            yield from zip(rows, shared(texts, evidence=evidence, progress=bar.update), strict=True)


def _chunks(table: Table, column: int) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = 0
    for rows in chunked(table.rows, 64):
        chunk += rows
        characters += sum(len(cell_text(cells[column])) for _, cells in rows)
        if len(chunk) >= _CHUNK_ROWS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
