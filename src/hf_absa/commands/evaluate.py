"""`evaluate`: score a model on labelled texts that it has not seen."""

import logging
from typing import Any, Unpack

from tqdm.auto import tqdm

from hf_absa.data.data_names import UNSPLIT, Data
from hf_absa.data.dataset_loading import Splits, load_splits, read_splits
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Opened, open_splits, with_remembered
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError, option
from hf_absa.evaluation.scoring import score_cross_validated, score_logits, warn_of_unknown_labels
from hf_absa.evaluation.seen import drop_seen, learned_groups
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.model_loading import Model, load
from hf_absa.processes import is_main_process
from hf_absa.storage.folder import remembered_layout
from hf_absa.storage.held_out import read_held_out

logger = logging.getLogger(__name__)

_CHECKED_TEXTS = 500
_CANNOT_TELL = (
    "This model does not list the texts that it was trained on, so hf-absa cannot tell whether it has seen these. "
    "If it has, the scores are too high."
)
_CROSS_VALIDATED = (
    "The model learned all these texts, so these are the scores of its cross-validation, in which each text was "
    "answered by a model that had not learned it."
)


def evaluate(model: Model, data: Data, *, split: str | None = None, **layout: Unpack[Layout]) -> dict[str, Any]:
    """Score a model on the data's test split, or on all of it if it has no splits, without the texts that it learned.

    If it learned them all and was scored by cross-validation, the result is those scores, with a `note` that says so.

    Args:
        model: A saved or exported model's folder, its name on the Hub, or what `load` returned.
        data: Anything that `load_dataset` takes or returns, or a list of files.
        split: Score this split whole, with any texts that the model learned: `train`, `validation`, `test` or `all`.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`. Those that the model was trained with apply
            where they fit.

    Returns:
        The metric's scores, their `intervals` and `class_intervals`, and the number of `texts` behind them. Scores
        that are or may be on learned texts also have a `warning`, and `seen`: how many such texts, or None if unknown.

    Example:
        >>> scores = hf_absa.evaluate("m", "labelled.csv")
        >>> low, high = scores["intervals"]["pair_f1_micro"]
        >>> low <= scores["pair_f1_micro"] <= high
        True
    """
    analyzer = load(model).shared().exact()
    opened = open_splits(data, with_remembered(data, layout, remembered_layout(analyzer)))
    splits = load_splits(opened, analyzer.config.task, layout)
    examples = _chosen(opened, splits, split, analyzer.config.task)
    seen = learned_groups(analyzer, splits)
    unseen = drop_seen(examples, seen)
    overlap = len(examples) - len(unseen)

    if seen is None:
        return _with_warning(_scores(analyzer, examples, opened), _CANNOT_TELL, None)
    if overlap and split is not None:
        warning = f"The model has seen {overlap} of these {len(examples)} texts, so the scores are too high."
        return _with_warning(_scores(analyzer, examples, opened), warning, overlap)
    if not unseen:
        return _cross_validated(analyzer, examples)
    if overlap:
        logger.warning("Left out %d of %d texts, which the model was trained or tuned on", overlap, len(examples))
    return _scores(analyzer, unseen, opened)


def _chosen(opened: Opened, splits: Splits, split: str | None, task: str) -> list[Example]:
    if split in (None, UNSPLIT) and set(opened) == {UNSPLIT}:
        examples = [example for some in splits.values() for example in some]
    elif split == UNSPLIT or (split is None and UNSPLIT in opened):
        # Beside data with splits of its own, a file with none joins the test split.
        names = opened if split else (UNSPLIT, "test")
        examples = [one for name, some in read_splits(opened, task, {}).items() if name in names for one in some]
    else:
        examples = splits.get(split or "test", [])
    if not examples:
        raise AbsaError(
            f"The data has no labelled texts in a {split or 'test'} split. Choose another with {option('split')}."
        )
    return examples


def _scores(analyzer: Analyzer, examples: list[Example], opened: Opened) -> dict[str, Any]:
    warn_of_unknown_labels(examples, analyzer.config)
    texts = [example["text"] for example in examples]
    source = ", ".join(table.source for table in opened.values())
    analyzer.check_readable(texts[:: len(texts) // _CHECKED_TEXTS + 1], source)
    with tqdm(total=len(texts), unit="text", disable=not is_main_process(), delay=2, leave=False) as bar:
        return score_logits(analyzer.logits(texts, bar.update), examples, analyzer.config, intervals=True)


def _cross_validated(analyzer: Analyzer, examples: list[Example]) -> dict[str, Any]:
    scores = score_cross_validated(read_held_out(analyzer), examples)
    if scores is None:
        raise AbsaError(
            "The model was trained or tuned on all these texts. Its card has its scores on texts that it had not "
            f"learned. To score these anyway, add {option('split', UNSPLIT)}."
        )
    return {"note": _CROSS_VALIDATED, **scores}


def _with_warning(scores: dict[str, Any], warning: str, seen: int | None) -> dict[str, Any]:
    logger.warning(warning)
    return {"warning": warning, "seen": seen, **scores}
