"""`predict`: label files or some texts, keeping every row and column."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from hf_absa.atomic import check_output_file
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Data, data_files, open_splits, open_table, with_remembered
from hf_absa.errors import AbsaError, option
from hf_absa.inference.model_loading import Model, load
from hf_absa.inference.rows import AnalysedRow, AnswerCounts, analyse_rows, survey
from hf_absa.processes import from_main_process, is_main_process
from hf_absa.reporting.answer_columns import flat_columns, frame_with_answers, nested_columns, with_answers
from hf_absa.storage.folder import remembered_layout
from hf_absa.tables.output_cells import to_json
from hf_absa.tables.readers import STANDARD_STREAM
from hf_absa.tables.table import Table
from hf_absa.tables.writers import NESTED_FORMATS, TABLE_SUFFIXES, arrow_types, check_fits_xlsx, records, write_table

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def predict(
    model: Model,
    file: Data | None = None,
    *,
    text: str | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    as_frame: bool = False,
    evidence: bool = False,
    split: str | None = None,
    **layout: Unpack[Layout],
) -> "list[dict[str, Any]] | pd.DataFrame | None":
    """Return a record for each row, in order: its own columns plus `aspects`. With `output`, write them instead.

    Args:
        model: A saved or exported model, or what `load` returned.
        file: A file, a list of files, a DataFrame, a list of texts, or anything else that `load_dataset` takes.
            `-` is standard input.
        text: One text, in place of `file`.
        output: A CSV, xlsx, JSON Lines or Parquet file. `-` prints JSON Lines. An xlsx output of an xlsx input is
            a copy of that workbook with the answers added.
        overwrite: Replace `output` if it exists.
        as_frame: Return a DataFrame, with `aspects` and a `predicted_` column for each aspect. It keeps the index
            and the types of a DataFrame that was given.
        evidence: Give each finding the words that support it.
        split: Label only this split.
        **layout: How to read data that does not explain itself: `text_column` and `sheet`, and for the labels that
            correct a workbook's summary, `aspect_column`, `polarity_column`, `aspect_columns`, `rename_labels` and
            `keep_labels`. By default, those that the model was trained with, where they fit.

    Example:
        >>> records = hf_absa.predict("m", ["Good food, but too expensive."])
        >>> list(records[0])
        ['text', 'aspects']
        >>> hf_absa.predict("m", "comments.csv", output="answers.xlsx", overwrite=True)

        >>> import pandas as pd
        >>> frame = pd.DataFrame({"text": ["Good food.", "Rude staff."]}, index=["a", "b"])
        >>> list(hf_absa.predict("m", frame, as_frame=True).index)
        ['a', 'b']
    """
    if (file is None) == (text is None):
        raise AbsaError(f"Give either a file or {option('text')}")
    if as_frame and output is not None:
        raise AbsaError(f"Give either {option('output')} or {option('as_frame', True)}")
    path = None if output in (None, STANDARD_STREAM) else Path(output)
    suffix = path.suffix.lower() if path else ".jsonl"
    files = [] if file is None else data_files(file)
    if path:
        from_main_process(lambda: check_output_file(path, TABLE_SUFFIXES, files, overwrite))

    if file is None:
        table = open_table(open_splits([{layout.get("text_column") or "text": text}], layout, quiet=True), {})
    else:
        table = open_table(file, with_remembered(file, layout, remembered_layout(model)), split)
    total, sample = survey(table)
    if suffix == ".xlsx":
        check_fits_xlsx(table)
    analyzer = load(model)
    if files or isinstance(file, str):
        analyzer.check_readable(sample, table.source)

    analysed = _counted(table, analyse_rows(analyzer, table, total, evidence))
    nested, flat = nested_columns(evidence), flat_columns(analyzer.config.aspects, evidence)
    if as_frame:
        return frame_with_answers(file, table, analysed, [*nested, *flat])
    if output is None:
        return list(records(with_answers(table, analysed, nested)))
    if not is_main_process():
        deque(analysed, 0)  # do this process's share of the work
    elif path is None:
        sys.stdout.writelines(f"{to_json(record)}\n" for record in records(with_answers(table, analysed, nested)))
    elif suffix == ".xlsx":
        from hf_absa.reporting.spreadsheet import write_workbook  # slow to import

        write_workbook(analyzer, table, analysed, flat, path, overwrite)
    else:
        typed = replace(table, types=arrow_types(table)) if suffix == ".parquet" else table
        write_table(with_answers(typed, analysed, nested if suffix in NESTED_FORMATS else flat), path, overwrite)
    return None


def _counted(table: Table, analysed: Iterator[AnalysedRow]) -> Iterator[AnalysedRow]:
    """Pass the rows through. After the last, say how many got no answer."""
    counts = AnswerCounts(table)
    yield from counts.counting(analysed)
    if counts.unread:
        first = f" The first that it could not read is {table.where(counts.first_unread)}."
        logger.warning("%s%s", counts.sentence(), first if counts.texts > 1 else "")
    elif counts.texts != 1 or counts.no_aspect:
        logger.info(counts.sentence())
