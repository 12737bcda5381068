"""`evaluate`: score a saved model on labelled texts that it has not seen."""

import logging
import os
from typing import Any, Unpack

from tqdm.auto import tqdm

from hf_absa.data.dataset_loading import load_splits, read_splits
from hf_absa.data.opening import UNSPLIT, Data
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError
from hf_absa.evaluation.scoring import score_logits, warn_of_unknown_labels
from hf_absa.inference.model_loading import load
from hf_absa.processes import is_main_process
from hf_absa.storage.folder import seen_groups
from hf_absa.tables.table import Layout
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)


def evaluate(
    model: str | os.PathLike[str], data: Data, *, split: str | None = None, **layout: Unpack[Layout]
) -> dict[str, Any]:
    """Return the metric's scores, and the number of `texts` behind them.

    By default this scores the data's test split, or all of a single file, without the texts that
    the model was trained or tuned on. A named `split`, or `all`, is scored whole.
    """
    analyzer = load(model, precision="fp32").shared()
    config = analyzer.model.config
    examples = _choose(data, split, config.task, layout)
    seen = seen_groups(model)
    unseen = [example for example in examples if group_id(example["text"]) not in seen]
    if overlap := len(examples) - len(unseen):
        if split is not None:
            logger.warning(
                "The model has seen %d of these %d texts, so the scores are too high", overlap, len(examples)
            )
        elif unseen:
            logger.warning("Left out %d of %d texts, which the model was trained or tuned on", overlap, len(examples))
            examples = unseen
        else:
            raise AbsaError(f"{model} was trained or tuned on all these texts. To score them anyway, add --split all.")
    warn_of_unknown_labels(examples, config)
    texts = [example["text"] for example in examples]
    analyzer.check_readable(texts[:: len(texts) // 500 + 1], str(data) if isinstance(data, str) else "the data")
    with tqdm(total=len(texts), unit="text", disable=not is_main_process(), delay=2, leave=False) as bar:
        return score_logits(analyzer.logits(texts, bar.update), examples, config)


def _choose(data: Data, split: str | None, task: str, layout: Layout) -> list[Example]:
    if split in (None, UNSPLIT):
        splits = read_splits(data, task, layout)
        if split == UNSPLIT or UNSPLIT in splits:
            splits = {"test": [example for examples in splits.values() for example in examples]}
        split = "test"
    else:
        splits = load_splits(data, task, layout)
    if not splits.get(str(split)):
        raise AbsaError(f"The data has no labelled texts in a {split} split. Choose another with --split.")
    return splits[str(split)]
