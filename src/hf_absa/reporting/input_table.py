"""Opening the comments that a model is to count, and naming their place without giving away a local path."""

from dataclasses import replace
from pathlib import Path

from hf_absa.data.data_names import Data, data_files
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_table, with_remembered
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.rows import survey
from hf_absa.storage.folder import remembered_layout
from hf_absa.tables.table import Table


def open_comments(analyzer: Analyzer, data: Data, layout: Layout, split: str | None) -> tuple[Table, int]:
    """Return the table and its number of rows. Refuse a bad row, or a file that the model mostly cannot read."""
    table = open_table(data, with_remembered(data, layout, remembered_layout(analyzer)), split)
    rows, texts = survey(table)
    analyzer.check_readable(texts, table.source)
    return table, rows


def without_paths(table: Table, data: Data) -> Table:
    """Return the table with its files known by name alone, since its messages may end up on a shared page."""
    files = data_files(data)

    def bare(one: Table) -> Table:
        parts = tuple(part._replace(table=bare(part.table)) for part in one.parts)
        if parts:
            return replace(one, source=" and ".join(dict.fromkeys(part.table.source for part in parts)), parts=parts)
        return replace(one, source=Path(one.source).name if files else one.source)

    return bare(table)
