"""Running a model over a table's rows, a chunk at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from tqdm.auto import tqdm

from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Findings
from hf_absa.processes import is_main_process
from hf_absa.tables.cells import cell_text
from hf_absa.tables.table import Row, Table
from hf_absa.tables.writers import chunked

AnalysedRow: TypeAlias = tuple[Row, Findings]

_CHUNK_ROWS, _CHUNK_CHARACTERS = 16384, 2_000_000
_SAMPLE_SIZE = 200


@dataclass
class AnswerCounts:
    """How many of a table's rows got no answer, and why."""

    table: Table
    texts: int = 0
    blank: int = 0
    no_aspect: int = 0
    unread: int = 0
    first_unread: int = 0

    def counting(self, analysed: Iterable[AnalysedRow]) -> Iterator[AnalysedRow]:
        """Pass the rows through, and count them."""
        column = self.table.text_position or 0
        for (number, cells), findings in analysed:
            if not cell_text(cells[column]).strip():
                self.blank += 1
            else:
                self.texts += 1
                if findings.unread:
                    self.unread += 1
                    self.first_unread = self.first_unread or number
                elif not findings:
                    self.no_aspect += 1
            yield (number, cells), findings

    def sentence(self) -> str:
        blank = f" Rows with no text: {self.blank:,}." if self.blank else ""
        return (
            f"Of {self.texts:,} text{'s' * (self.texts != 1)}, {self.no_aspect:,} got no aspect, "
            f"and the model could not read {self.unread:,}.{blank}"
        )


def survey(table: Table) -> tuple[int, list[str]]:
    """Refuse a bad row before any work. Return the number of rows, and texts from all over the table."""
    total, stride = 0, 1
    sample: list[str] = []
    for _, text in table.checked_texts():
        if total % stride == 0:  # the stride doubles as the table turns out longer
            sample.append(text[:1000])
            if len(sample) == 2 * _SAMPLE_SIZE:
                sample, stride = sample[::2], 2 * stride
        total += 1
    return total, sample


def analyse_rows(analyzer: Analyzer, table: Table, total: int, evidence: bool = False) -> Iterator[AnalysedRow]:
    """Yield each of the table's `total` rows with its findings, holding only a chunk in memory."""
    if not total or (column := table.text_position) is None:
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
