"""`summarize`: how many comments have each aspect and polarity."""

import logging
from typing import Unpack

from hf_absa.data.data_names import Data
from hf_absa.data.layout import Layout
from hf_absa.inference.model_loading import Model, load
from hf_absa.inference.rows import analyse_rows
from hf_absa.reporting.input_table import open_comments
from hf_absa.reporting.summary import CountRow, summarize_rows

logger = logging.getLogger(__name__)


def summarize(model: Model, data: Data, *, split: str | None = None, **layout: Unpack[Layout]) -> list[CountRow]:
    """Return, for each aspect and polarity, the best estimate of how many comments have it.

    The model's counts are corrected by its errors on randomly picked, labelled comments of this data. Their labels may
    be in the data, or be those that the model was trained on, since its folder keeps what it answered before learning
    them. `low` and `high` bound each count at 95%. With no such labels they are None, and the counts are unchecked.

    Args:
        model: A saved or exported model, or what `load` returned.
        data: A file, a list of files, a DataFrame, a list of texts, or anything else that `predict` takes.
        split: Count only this split.
        **layout: How to read data that does not explain itself: `text_column`, `sheet`, `aspect_column`,
            `polarity_column`, `aspect_columns`, `rename_labels` and `keep_labels`. By default, those that the model
            was trained with, where they fit.

    Example:
        >>> counts = hf_absa.summarize("m", "comments.csv")
        >>> list(counts[0])
        ['aspect', 'polarity', 'count', 'low', 'high']
    """
    analyzer = load(model)
    table, rows = open_comments(analyzer, data, layout, split)
    summary = summarize_rows(analyzer, table, analyse_rows(analyzer, table, rows))
    logger.info(" ".join(summary.basis()))
    return summary.rows()
