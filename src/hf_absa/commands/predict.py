"""`predict`: label a file or some texts, keeping every row and column."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from hf_absa.atomic import check_output_file, staged_file
from hf_absa.data.opening import Data, open_table
from hf_absa.data.schema import PREDICTED_PREFIX
from hf_absa.errors import AbsaError
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding
from hf_absa.inference.model_loading import Model, load
from hf_absa.inference.rows import analyse_rows, survey
from hf_absa.processes import is_main_process
from hf_absa.tables.readers import STANDARD_STREAM
from hf_absa.tables.table import Layout, Row, Table
from hf_absa.tables.writers import (
    NESTED_FORMATS,
    WRITERS,
    arrow_types,
    check_fits_xlsx,
    distinct,
    records,
    to_json,
)

_FINDING = {"aspect": pa.string(), "polarity": pa.string(), "score": pa.float64()}
_EVIDENCE = {"evidence": pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64(), "text": pa.string()}))}


def predict(
    model: Model,
    file: Data | None = None,
    *,
    text: str | None = None,
    output: str | os.PathLike[str] | None = None,
    evidence: bool = False,
    split: str | None = None,
    **layout: Unpack[Layout],
) -> list[dict[str, Any]] | None:
    """Return a record for each row, in order: its own columns plus `aspects`. With `output`, write them instead.

    Args:
        model: A saved or exported model, or what `load` returned.
        file: Anything that `load_dataset` takes, or a list of texts. `-` is standard input.
        text: One text, in place of `file`.
        output: A CSV, xlsx, JSON Lines or Parquet file. `-` prints JSON Lines.
        evidence: Give each finding the words that support it.
        split: Label only this split.
        **layout: How to read data that does not explain itself, such as `text_column`.
    """
    if (file is None) == (text is None):
        raise AbsaError("Give either a file or a text")
    table = open_table([text] if file is None else file, layout, split)
    suffix = ".jsonl"
    if output not in (None, STANDARD_STREAM):
        check_output_file(Path(output), WRITERS, file)
        suffix = Path(output).suffix.lower()
    total, sample = survey(table)
    if suffix == ".xlsx":
        check_fits_xlsx(table)
    analyzer = load(model)
    if isinstance(file, str | os.PathLike):
        analyzer.check_readable(sample, table.source)

    result = _with_findings(table, analyse_rows(analyzer, table, total, evidence), analyzer, suffix, evidence)
    if output is None:
        return list(records(result))
    if not is_main_process():
        deque(result.rows, 0)  # do this process's share of the work
    elif output == STANDARD_STREAM:
        sys.stdout.writelines(f"{to_json(record)}\n" for record in records(result))
    else:
        with staged_file(Path(output)) as scratch:
            WRITERS[suffix](result, scratch)
    return None


def _with_findings(
    table: Table, analysed: Iterator[tuple[Row, list[Finding]]], analyzer: Analyzer, suffix: str, evidence: bool
) -> Table:
    """Add `aspects`, or for a spreadsheet a column for each aspect, which holds its polarity where it was found."""
    aspects = list(dict.fromkeys(aspect for aspect, _ in analyzer.config.label_space))
    prefixes = (PREDICTED_PREFIX, "evidence_") if evidence else (PREDICTED_PREFIX,)

    def flat(findings: list[Finding]) -> list[Any]:
        cells: list[Any] = [None] * (len(aspects) * len(prefixes))
        for finding in findings:
            index = aspects.index(finding["aspect"])
            cells[index] = finding["polarity"] or "yes"
            if evidence:
                cells[len(aspects) + index] = " … ".join(span["text"] for span in finding["evidence"])
        return cells

    nested = suffix in NESTED_FORMATS
    added = ["aspects"] if nested else [f"{prefix}{aspect or 'polarity'}" for prefix in prefixes for aspect in aspects]
    columns = table.columns + distinct(table.columns + added)[len(table.columns) :]
    rows = ((number, cells + ([found] if nested else flat(found))) for (number, cells), found in analysed)
    ours = pa.list_(pa.struct(_FINDING | (_EVIDENCE if evidence else {})))
    return Table(
        table.source, columns, rows, table.layout, [*arrow_types(table), ours] if suffix == ".parquet" else None
    )
