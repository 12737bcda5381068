"""`report`: from a file of comments to one HTML page."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_output_file, staged_file
from hf_absa.data.opening import Data, open_table
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.model_loading import Model, load
from hf_absa.inference.rows import analyse_rows, survey
from hf_absa.processes import is_main_process
from hf_absa.reporting.accuracy import measure
from hf_absa.reporting.dates import DateColumn, find_dates
from hf_absa.reporting.groups import Grouping, choose_groupings, count_values
from hf_absa.reporting.rendering import Contents, fitting, render
from hf_absa.reporting.sampling import Sample, mark_evidence
from hf_absa.reporting.tally import Comment, Tally
from hf_absa.reporting.tones import tones_of
from hf_absa.reporting.truth import Truth, read_truth
from hf_absa.tables.readers import STANDARD_STREAM
from hf_absa.tables.table import Layout, Table, cell_text

EVIDENCE_SECONDS = 20.0


def report(
    model: Model,
    file: Data,
    *,
    output: str | os.PathLike[str],
    by: Sequence[str] | str | None = None,
    date_column: str | None = None,
    day_first: bool | None = None,
    split: str | None = None,
    **layout: Unpack[Layout],
) -> Path:
    """Write one self-contained page on what the comments say, and return its path.

    Args:
        model: A saved or exported model, or what `load` returned.
        file: Anything that `predict` takes. With labels in it, the page also scores the model.
        output: The HTML file to write.
        by: Columns to break the comments down by. Those with few values are offered anyway.
        date_column: The column for the trend, if its name does not give it away.
        day_first: Whether 01/02 is the first of February. By default the column's other dates settle it.
        split: Report on this split only.
        **layout: How to read data that does not explain itself, such as `text_column`.
    """
    output = Path(output)
    check_output_file(output, (".html", ".htm"), file)
    table = open_table(file, layout, split)
    rows, texts = survey(table)
    wanted = [table.position(name) for name in ([by] if isinstance(by, str) else by or [])]
    dates = find_dates(table, date_column, day_first)
    analyzer = load(model)
    analyzer.check_readable(texts, table.source)

    # From here on a message may end up on the page, which must not give away a local path.
    table = replace(table, source=_title(file))
    values = count_values(table, wanted)
    truth = read_truth(table, values, analyzer.config) if rows else Truth()
    taken = [table.find("text") if rows else None, dates.position if dates else None, *truth.columns]
    groupings = choose_groupings(table, values, wanted, taken)
    accuracy = measure(analyzer, truth)
    comments = _comments(analyzer, truth.comments(table), rows - len(truth.extra_rows), dates, groupings)
    if not is_main_process():
        deque(comments, 0)  # do this process's share of the work
        return output

    tones = tones_of(analyzer.config.polarities)
    tally, sample = Tally([name for name, tone in tones.items() if tone == "negative"]), Sample()
    for comment in comments:
        tally.add(comment)
        sample.add(comment)
    examples = fitting(sample.ordered(tally))
    mark_evidence(examples, analyzer, EVIDENCE_SECONDS)
    mark_evidence(accuracy.mistakes if accuracy else [], analyzer, EVIDENCE_SECONDS / 4)
    page = render(Contents(table, rows, analyzer.config, tones, tally, dates, groupings, examples, truth, accuracy))
    with staged_file(output) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")  # a cell or a file name may hold half a character
    return output


def _comments(
    analyzer: Analyzer, table: Table, rows: int, dates: DateColumn | None, groupings: Sequence[Grouping]
) -> Iterator[Comment]:
    if not rows or (column := table.find("text")) is None:
        return
    for (number, cells), findings in analyse_rows(analyzer, table, rows):
        if (text := cell_text(cells[column])).strip():
            groups = [grouping.group(cells) for grouping in groupings]
            yield Comment(text, findings, number, dates.read(cells) if dates else None, groups)


def _title(file: Data) -> str:
    if not isinstance(file, str | os.PathLike):
        return "the data"
    return "standard input" if str(file) == STANDARD_STREAM else Path(file).absolute().name
