"""`export`: a small, fast copy of a model, checked against it."""

import logging
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_unused, check_writable
from hf_absa.data.data_names import Data
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_table, with_remembered
from hf_absa.data.provenance import SAMPLE_NAME
from hf_absa.errors import AbsaError, option
from hf_absa.exporting.bundling import predictor_source
from hf_absa.exporting.graph import check_exportable, write_graph
from hf_absa.exporting.quantisation import pack_vectors
from hf_absa.exporting.snippet import SNIPPET
from hf_absa.hub.cards import write_card
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding, Findings
from hf_absa.inference.model_loading import load
from hf_absa.models.modeling_absa import GRAPH_FILE, PREDICTOR_FILE
from hf_absa.storage.folder import holds_model, locked, read_seen, remembered_layout, save_model
from hf_absa.storage.held_out import read_held_out
from hf_absa.storage.location import check_not_loaded
from hf_absa.storage.record import ExportRecord, read_record
from hf_absa.text.scripts import main_scripts
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.training.registry import MODELS

logger = logging.getLogger(__name__)

_LEAST_AGREEMENT = 0.95
_CHECKED_TEXTS, _FEWEST_SAMPLE_TEXTS, _COMMON_WORDS = 500, 100, 2000


def export(
    model: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    check_on: Data | None = None,
    overwrite: bool = False,
    **layout: Unpack[Layout],
) -> Path:
    """Write an int8 ONNX graph with its tokenizer and card, unless its labels differ too often from the model's.

    Args:
        model: A saved model.
        output: A new or empty folder.
        check_on: Texts to compare the two on. By default, the embedded sample's.
        overwrite: Replace an earlier export in `output`.
        **layout: How to read `check_on`: `text_column`, `sheet` and the other keywords of `inspect_dataset`. By
            default, those that the model was trained with, where they fit.

    Example:
        >>> folder = hf_absa.export("m", "m-onnx", check_on="labelled.csv")
        >>> findings = hf_absa.load(folder)("Good food, but too dear.")
    """
    check_not_loaded(model, "export")
    folder = Path(output)
    if not (overwrite and holds_model(folder) and (folder / GRAPH_FILE).is_file()):
        check_unused(folder)
    check_writable(folder)
    source = load(model, device="cpu", precision="fp32")
    if source.config.exported:
        raise AbsaError(f"{model} is an export already")
    check_exportable(source.model)
    answers = _answers_to_check(source, check_on, layout)
    texts, expected = list(answers), list(answers.values())

    logger.info("Building the graph")
    tokenizer = pack_vectors(source.model, source.tokenizer)
    config = source.config
    config.exported, config.auto_map = True, {}
    record = read_record(model)

    def write(staging: Path) -> None:
        write_graph(source.model, staging / GRAPH_FILE)
        (staging / PREDICTOR_FILE).write_text(predictor_source(), "utf-8")
        config.save_pretrained(staging)
        tokenizer.save_pretrained(staging)
        agreement = label_agreement(expected, load(staging)(texts), config.grid[0])
        logger.info("On %d texts, %.1f%% of the labels are the source model's", len(texts), 100 * agreement)
        if agreement < _LEAST_AGREEMENT:
            raise AbsaError(
                f"The export agrees with {model} on only {agreement:.1%} of the labels, so it was not saved. "
                f"Use the model as it is, or compare on texts of its own kind with {option('check_on')}."
            )
        if record:
            scripts, size = list(config.scripts), len(tokenizer)
            record["export"] = ExportRecord(
                agreement=agreement, texts=len(texts), scripts=scripts, vocabulary=size, snippet=SNIPPET
            )
            write_card(staging, record, config, MODELS[record["model"]])

    with locked(folder):
        save_model(folder, write, record, read_seen(model), read_held_out(model))
    return folder


def label_agreement(first: Sequence[list[Finding]], second: Sequence[list[Finding]], aspects: int) -> float:
    """Return the share of (text, aspect) cells with the same answer: absent, or present with the same polarity."""
    differing = 0
    for pair in zip(first, second, strict=True):
        one, other = ({(finding["aspect"], finding["polarity"]) for finding in findings} for findings in pair)
        differing += len({aspect for aspect, _ in one ^ other})
    return 1 - differing / (len(first) * aspects)


def _answers_to_check(source: Analyzer, data: Data | None, layout: Layout) -> dict[str, Findings]:
    """Return the model's answers to texts that it reads. On the others, even a broken export would agree with it."""
    if data is not None:
        layout = with_remembered(data, layout, remembered_layout(source))
    table, pick = open_table(SAMPLE_NAME if data is None else data, layout), random.Random(0)

    def answers(texts: list[str]) -> dict[str, Findings]:
        texts = pick.sample(texts, min(len(texts), _CHECKED_TEXTS))
        return {text: findings for text, findings in zip(texts, source(texts), strict=True) if not findings.unread}

    found = answers(list(dict.fromkeys(text for _, text in table.texts() if text.strip())))
    if data is None and len(found) < _FEWEST_SAMPLE_TEXTS:
        # The sample has little in this model's language, so string its own words together.
        scripts = set(source.config.scripts)
        words = [one for one in spell_tokens(source.tokenizer) if one[0] == " " and len(one) > 3]
        words = [one for one in words if scripts & {*main_scripts([one])}][:_COMMON_WORDS]
        found |= answers(["".join(pick.choices(words, k=6)) for _ in range(_CHECKED_TEXTS if words else 0)])
    if not found:
        raise AbsaError(
            f"{table.source}: there are no texts that the model can read, so the export cannot be checked. "
            f"Give texts in the model's language with {option('check_on')}."
        )
    return found
