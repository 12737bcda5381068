"""`export`: a small, fast copy of a model, checked against it."""

import logging
import os
import random
from pathlib import Path
from typing import Any, Unpack

from hf_absa.atomic import check_unused, check_writable
from hf_absa.data.opening import Data, open_table
from hf_absa.data.provenance import SAMPLE_NAME
from hf_absa.errors import AbsaError
from hf_absa.exporting.graph import tfidf_of, write_graph
from hf_absa.exporting.quantisation import PackedEmbedding, even_out
from hf_absa.exporting.snippet import SNIPPET
from hf_absa.hub.cards import write_card
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding
from hf_absa.inference.exported_model import ExportedModel
from hf_absa.inference.model_loading import load
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.storage.folder import GRAPH_FILE, holds_model, locked, read_seen, save_model
from hf_absa.storage.held_out import read_held_out
from hf_absa.storage.record import read_record
from hf_absa.tables.table import Layout
from hf_absa.text.scripts import main_scripts, ranks_within_scripts
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.text.vocabulary import prune
from hf_absa.training.registry import MODELS

logger = logging.getLogger(__name__)

# Beside all tokens of the model's own scripts, this many of the commonest stay.
_COMMON_TOKENS = 40_000
# Past this many of a script's commonest tokens, vectors get 4 bits a number.
_FINE_TOKENS_A_SCRIPT = 40_000
_LEAST_AGREEMENT = 0.95
_CHECKED_TEXTS, _CALIBRATION_TEXTS = 500, 32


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
        **layout: How to read `check_on`.
    """
    folder = Path(output)
    if not (overwrite and holds_model(folder) and (folder / GRAPH_FILE).is_file()):
        check_unused(folder)
    check_writable(folder)
    source = load(model, device="cpu", precision="fp32")
    if isinstance(source.model, ExportedModel):
        raise AbsaError(f"{model} is an export already")
    tfidf_of(source.model)
    texts = _texts_to_check(source, check_on, layout)
    expected = source(texts)

    logger.info("Building the graph")
    tokenizer = (
        _shrink(source, texts[:_CALIBRATION_TEXTS]) if isinstance(source.model, TRFBertModel) else source.tokenizer
    )
    config = source.config
    config.exported, config.auto_map = True, {}
    record = read_record(model)

    def write(staging: Path) -> None:
        write_graph(source.model, staging / GRAPH_FILE)
        config.save_pretrained(staging)
        tokenizer.save_pretrained(staging)
        agreement = label_agreement(expected, load(staging)(texts), config.grid[0])
        logger.info("On %d texts, %.1f%% of the labels are the source model's", len(texts), 100 * agreement)
        if agreement < _LEAST_AGREEMENT:
            raise AbsaError(
                f"The export agrees with {model} on only {agreement:.1%} of the labels, so it was not saved. "
                "Use the model as it is, or compare on texts of its own kind with --check-on."
            )
        if record:
            scripts, size = list(config.scripts), len(tokenizer)
            record["export"] = {"agreement": agreement, "texts": len(texts), "scripts": scripts, "vocabulary": size}
            record["export"]["snippet"] = SNIPPET
            write_card(staging, record, config, MODELS[record["model"]])

    with locked(folder):
        save_model(folder, write, record, read_seen(model), read_held_out(model))
    return folder


def label_agreement(first: list[list[Finding]], second: list[list[Finding]], aspects: int) -> float:
    """Return the share of (text, aspect) cells with the same answer: absent, or present with the same polarity."""
    differing = 0
    for pair in zip(first, second, strict=True):
        one, other = ({(finding["aspect"], finding["polarity"]) for finding in findings} for findings in pair)
        differing += len({aspect for aspect, _ in one ^ other})
    return 1 - differing / (len(first) * aspects)


def _texts_to_check(source: Analyzer, data: Data | None, layout: Layout) -> list[str]:
    table = open_table(SAMPLE_NAME if data is None else data, layout)
    texts = list(dict.fromkeys(text for _, text in table.texts() if text.strip()))
    pick, scripts = random.Random(0), set(source.config.scripts)
    if data is not None:
        if not texts:
            raise AbsaError(f"{table.source}: there are no texts to check on")
        texts = pick.sample(texts, min(len(texts), _CHECKED_TEXTS))
        source.check_readable(texts, table.source)
        return texts
    if texts := [text for text in texts if scripts.issuperset(main_scripts([text]))]:
        return texts
    # The sample has nothing in this model's script, so string its commonest words together.
    words = [one for one in spell_tokens(source.tokenizer) if one[0] == " " and scripts & {*main_scripts([one])}][:2000]
    return ["".join(pick.choices(words, k=10)) for _ in range(_CHECKED_TEXTS)]


def _shrink(source: Analyzer, texts: list[str]) -> Any:
    """Ready the model for int8 and cut its vocabulary to what its scripts need, in place; return the new tokenizer."""
    model: Any = source.model
    config = model.config
    even_out(model.encoder, lambda: source(texts))
    tokenizer, kept = prune(source.tokenizer, config.scripts, others=_COMMON_TOKENS, latin=config.latin_letters)
    spellings = spell_tokens(tokenizer)
    ranks = ranks_within_scripts(spelling.strip() for spelling in spellings)
    rare = [token for token, rank in enumerate(ranks) if rank > _FINE_TOKENS_A_SCRIPT]
    model.set_input_embeddings(PackedEmbedding(model.get_input_embeddings().weight.detach()[kept], rare))
    new_ids = {old: new for new, old in enumerate(kept)}
    for name in ("sentence_end_ids", "frame_ids", "silent_ids", "unknown_ids"):
        setattr(config, name, [new_ids[old] for old in getattr(config, name) if old in new_ids])
    config.pad_token_id = new_ids[config.pad_token_id]
    # The forest reads characters, so its features stay the same however a word is now split.
    if model.sidecar is not None:
        model.sidecar.tfidf.set_spellings(spellings)
    return tokenizer
