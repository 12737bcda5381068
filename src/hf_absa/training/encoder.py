"""Readying a pretrained encoder for training."""

import logging

from torch import nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.errors import AbsaError
from hf_absa.text.encoding import Tokens

logger = logging.getLogger(__name__)

# Shares of unknown tokens in the training texts.
_POORLY_READ, _UNREADABLE = 0.05, 0.5


def window(encoder: PreTrainedModel) -> int:
    """Return how many tokens the encoder reads. RoBERTa's positions start after its padding index."""
    offset = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    return int(encoder.config.max_position_embeddings - offset)


def check_reads(tokens: Tokens, tokenizer: PreTrainedTokenizerFast, name: str) -> None:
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
