"""Loading a pretrained encoder, cut to the depth that is wanted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.errors import AbsaError, first_line
from hf_absa.pretrained import load_whole
from hf_absa.text.tokenizer import adapt_tokenizer

logger = logging.getLogger(__name__)

LABSE = "sentence-transformers/LaBSE"


def load_encoder(
    name: str, layers: int | None, download: bool = True
) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    """Return at most the encoder's first `layers`, and its tokenizer."""
    logger.info("Loading %s", name)
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False, local_files_only=not download)
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise ValueError(f"a {config.model_type} model is not of the BERT or RoBERTa family")
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        if getattr(config, "layer_types", None):  # a config that lists more than it has cannot be loaded again
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        tokenizer = adapt_tokenizer(AutoTokenizer.from_pretrained(name, local_files_only=not download))
        with _no_load_report():
            encoder = load_whole(
                AutoModel, name, ("pooler",), config=config, dtype=torch.float32, local_files_only=not download
            )
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(f"Cannot load the encoder {name}: {first_line(error)}") from error
    encoder.config.name_or_path = ""  # a local path has no place in a model that gets shared
    return encoder, tokenizer


@contextmanager
def _no_load_report() -> Iterator[None]:
    """The dropped layers would be listed, weight by weight, as a surprise."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
