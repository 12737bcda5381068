"""Loading a pretrained encoder, cut to the depth that is wanted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.errors import AbsaError, first_line
from hf_absa.pretrained import load_whole
from hf_absa.text.encoding import Tokens
from hf_absa.text.tokenizer import adapt_tokenizer

logger = logging.getLogger(__name__)

# Shares of unknown tokens in the training texts.
_POORLY_READ, _UNREADABLE = 0.05, 0.5


def load_encoder(name: str, layers: int | None) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    """Return at most the encoder's first `layers`, and its tokenizer."""
    logger.info("Loading %s", name)
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise ValueError(f"a {config.model_type} model is not of the BERT or RoBERTa family")
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        tokenizer = adapt_tokenizer(AutoTokenizer.from_pretrained(name))
        with _no_load_report():
            encoder = load_whole(AutoModel, name, ("pooler",), config=config, dtype=torch.float32)
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(f"Cannot load the encoder {name}: {first_line(error)}") from error
    encoder.config.name_or_path = ""  # a local path has no place in a model that gets shared
    return encoder, tokenizer


def window(encoder: PreTrainedModel) -> int:
    """Return how many tokens the encoder reads. RoBERTa's positions start after its padding index."""
    offset = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    return int(encoder.config.max_position_embeddings - offset)


def check_reads(tokens: Tokens, tokenizer: Any, name: str) -> None:
    share = (tokens.ids == tokenizer.unk_token_id).sum() / max(1, (tokens.lengths - 2).sum())
    message = f"{name} does not know {share:.0%} of the tokens in these texts. Choose a model for their language."
    if share > _UNREADABLE:
        raise AbsaError(message)
    if share > _POORLY_READ:
        logger.warning(message)


def freeze(encoder: PreTrainedModel, trained_layers: int | None, train_embeddings: bool) -> None:
    """Leave only the last `trained_layers` trainable, and the word vectors if asked."""
    depth = encoder.config.num_hidden_layers
    stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList) and len(module) == depth)
    layers = next(stacks, None)  # ALBERT shares one layer, and has no stack to freeze part of
    if layers is not None and trained_layers is not None and trained_layers < depth:
        encoder.requires_grad_(False)
        trained = layers[depth - trained_layers :].requires_grad_(True)
        # Dropout is slow on a CPU, and frozen layers cannot overfit.
        for module in set(encoder.modules()) - set(trained.modules()):
            if isinstance(module, nn.Dropout):
                module.p = 0.0
    encoder.get_input_embeddings().requires_grad_(train_embeddings)


@contextmanager
def _no_load_report() -> Iterator[None]:
    """The dropped layers would be listed, weight by weight, as a surprise."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
