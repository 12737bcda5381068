"""`report`: from a file of comments to one HTML page."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_output_file, output_file
from hf_absa.data.data_names import Data, data_files
from hf_absa.data.layout import Layout
from hf_absa.inference.model_loading import Model, load
from hf_absa.inference.rows import analyse_rows
from hf_absa.processes import from_main_process, is_main_process
from hf_absa.reporting.accuracy import measure
from hf_absa.reporting.dates import find_dates
from hf_absa.reporting.groups import choose_groupings
from hf_absa.reporting.input_table import open_comments, without_paths
from hf_absa.reporting.page_data import fitting
from hf_absa.reporting.rendering import Contents, is_report, render
from hf_absa.reporting.sampling import Sample, mark_evidence
from hf_absa.reporting.summary import Summary
from hf_absa.reporting.tally import Tally
from hf_absa.reporting.themes import find_themes
from hf_absa.reporting.tones import tones_of

logger = logging.getLogger(__name__)

EVIDENCE_SECONDS = 20.0


def report(
    model: Model,
    file: Data,
    *,
    output: str | os.PathLike[str],
    overwrite: bool = False,
    by: Sequence[str] | str | None = None,
    date_column: str | None = None,
    day_first: bool | None = None,
    themes: bool | None = None,
    split: str | None = None,
    **layout: Unpack[Layout],
) -> Path:
    """Write one self-contained page on what the comments say, and return its path. Its counts are `summarize`'s.

    Args:
        model: A saved or exported model, or what `load` returned.
        file: A file, a list of files, or anything else that `predict` takes. Labels in it correct the counts and
            score the model.
        output: The HTML file to write. An earlier report there is replaced.
        overwrite: Replace `output` even if it is not a report.
        by: Columns to break the comments down by. Those with few values are offered anyway, unless they are hidden
            or hold contacts or personal names.
        date_column: The column for the trend, if its name does not give it away.
        day_first: Whether 01/02 is the first of February. By default the column's other dates settle it.
        themes: Whether to find themes within the complaints, which takes the encoder LaBSE. True downloads it
            (1.9 GB) if need be. By default they are found only if it is on this computer.
        split: Report on this split only.
        **layout: How to read data that does not explain itself: `text_column`, `sheet`, `aspect_column`,
            `polarity_column`, `aspect_columns`, `rename_labels` and `keep_labels`. By default, those that the model
            was trained with, where they fit.

    Example:
        >>> hf_absa.report("m", "comments.csv", output="report.html").name
        'report.html'
    """
    output = Path(output)
    overwrite = overwrite or is_report(output)
    from_main_process(lambda: check_output_file(output, (".html", ".htm"), data_files(file), overwrite))
    analyzer = load(model)
    table, rows = open_comments(analyzer, file, layout, split)
    wanted = [table.position(name) for name in ([by] if isinstance(by, str) else by or [])]
    dates = find_dates(table, date_column, day_first)

    table = without_paths(table, file)
    summary = Summary(analyzer, table)
    taken = [table.text_position, dates.position if dates else None, *summary.labels.in_file.columns]
    groupings = choose_groupings(table, wanted, taken)
    tones = tones_of(analyzer.config.polarities)
    tally, sample = Tally([name for name, tone in tones.items() if tone == "negative"]), Sample()
    for comment, (_, cells) in summary.comments(analyse_rows(analyzer, table, rows, analyzer.has_quick_evidence)):
        comment.day = dates.read(cells) if dates else None
        comment.groups = [grouping.group(cells) for grouping in groupings]
        tally.add(comment)
        sample.add(comment)
    accuracy = measure(analyzer, summary.labels)
    if not is_main_process():
        return output

    examples = fitting(sample.ordered(tally), table)
    complaints_first = sorted(examples, key=lambda comment: not tally.complains(comment))
    mark_evidence([*(accuracy.mistakes if accuracy else []), *complaints_first], analyzer, EVIDENCE_SECONDS)
    found = find_themes(examples, analyzer.config.aspects, tally, themes)
    page = render(
        Contents(table, rows, analyzer.config, tones, summary, tally, dates, groupings, examples, found, accuracy)
    )
    with output_file(output, overwrite) as written:
        written.write(page.encode(errors="replace"))  # a cell or a file name may hold half a character
    logger.info(" ".join(summary.basis()))
    return output
