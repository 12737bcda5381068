"""The starter's file, and an encoder with it merged in. README.md beside this file is its card."""

import json
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.models.segments import length_batches
from hf_absa.precision import fastest_precision
from hf_absa.starter.base_encoder import load_encoder
from hf_absa.starter.name_head import NameHead
from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import wrap

STARTER_FILE = Path(__file__).with_name("starter.safetensors")
_BATCH_TOKENS, _MOST_TOKENS = 1024, 128


@dataclass(frozen=True)
class Starter:
    """An encoder that has learned the task, with the head for its depth.

    Attributes:
        own_token_ids: The tokens that the starter added or changed, which a smaller vocabulary must keep.
    """

    encoder: PreTrainedModel
    tokenizer: PreTrainedTokenizerFast
    head: NameHead
    own_token_ids: Sequence[int] = ()

    def copy(self) -> "Starter":
        """Return a copy to train. It shares the token vectors, which are most of the weights, until they are cut."""
        vectors = self.encoder.get_input_embeddings().get_parameter("weight")
        return replace(self, encoder=deepcopy(self.encoder, {id(vectors): torch.nn.Parameter(vectors.data)}))

    @torch.no_grad()
    def token_vectors(self, texts: Sequence[str], fast: bool = True) -> list[Tensor]:
        """Return each text's (tokens, size) vectors, its two special tokens included. A long text is cut short.

        `fast` uses bf16 on a processor that has it.
        """
        tokens, device = encode(self.tokenizer, texts), self.encoder.device
        most = min(_MOST_TOKENS, self.encoder.config.max_position_embeddings)
        lengths = tokens.lengths.clip(max=most).tolist()
        vectors: dict[int, Tensor] = {}
        with torch.autocast(device.type, torch.bfloat16, enabled=fast and fastest_precision(device.type) == "bf16"):
            for rows in length_batches(lengths, _BATCH_TOKENS):
                input_ids, mask = (part[:, :most] for part in tokens.select(rows).padded(device))
                states = self.encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state.float()
                vectors |= {row: state[: lengths[row]] for row, state in zip(rows, states, strict=True)}
        return [vectors[row] for row in range(len(texts))]

    def name_vectors(self, aspects: Mapping[str, str]) -> Tensor:
        """Return what the head takes for each aspect, given its name and its description, which may be empty."""
        phrases = [aspect_phrase(name, description) for name, description in aspects.items()]
        names = [vectors.mean(0) for vectors in self.token_vectors(phrases, fast=False)]
        return torch.stack(names) if names else torch.zeros(0, self.encoder.config.hidden_size)


def aspect_phrase(name: str, description: str) -> str:
    """Return an aspect as the starter reads it. `FOOD#quality` and `food_quality` are both two words."""
    words = " ".join(re.split(r"[\s_#]+", name.lower())).strip()
    return f"{words}: {description}" if description else words


def starter_base() -> str:
    """Return the name of the encoder that the starter adapts."""
    return _metadata()["encoder"]


@torch.no_grad()
def load_starter(layers: int | None = None, download: bool = True) -> Starter:
    """Return the starter's first `layers`, or all. Of its heads, it gets the one trained nearest to that depth."""
    encoder, tokenizer = load_encoder(starter_base(), layers, download)
    first_alias = len(tokenizer)
    tokenizer = add_aliases(encoder, tokenizer, json.loads(_metadata()["aliases"]))
    tensors = load_file(STARTER_FILE)
    for name, module in encoder.named_modules():
        if f"{name}.up" in tensors:
            module.get_parameter("weight").addmm_(tensors[f"{name}.up"].float(), tensors[f"{name}.down"].float())
    changes = tensors["tokens.codes"].float() @ tensors["tokens.basis"].float()
    encoder.get_input_embeddings().get_parameter("weight").index_add_(0, tensors["tokens.ids"].long(), changes)

    depths = {int(name.split(".")[1]) for name in tensors if name.startswith("heads.")}
    depth = min(sorted(depths), key=lambda depth: abs(depth - encoder.config.num_hidden_layers))
    head = NameHead(encoder.config.hidden_size)
    head.load_state_dict({name: tensors[f"heads.{depth}.{name}"] for name in head.state_dict()})
    own_token_ids = [*tensors["tokens.ids"].tolist(), *range(first_alias, len(tokenizer))]
    return Starter(encoder.eval(), tokenizer, head.requires_grad_(False), own_token_ids)


def add_aliases(
    encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, aliases: Mapping[str, int]
) -> PreTrainedTokenizerFast:
    """Give the encoder a copy of a vector for each alias, and return a tokenizer that has the aliases as words."""
    table: Any = encoder.get_input_embeddings()
    state = json.loads(tokenizer.backend_tokenizer.to_str())
    state["model"]["vocab"] |= {alias: token for token, alias in enumerate(aliases, len(table.weight))}
    table.weight.data = torch.cat([table.weight.data, table.weight.data[list(aliases.values())]])
    table.num_embeddings = encoder.config.vocab_size = len(table.weight)
    return wrap(Tokenizer.from_str(json.dumps(state)), **tokenizer.special_tokens_map)


def save_starter(path: Path, encoder: str, aliases: Mapping[str, int], tensors: Mapping[str, Tensor]) -> None:
    """Write a starter in 16 bits.

    Args:
        path: The file to write.
        encoder: The name of the encoder that it adapts.
        aliases: What `add_aliases` takes.
        tensors: `MODULE.up` and `MODULE.down`, whose product is added to that module's weight; `tokens.codes` and
            `tokens.basis`, whose product is added to the vectors of `tokens.ids`; and `heads.DEPTH.NAME`.
    """
    halved = {name: one.detach().half() if one.is_floating_point() else one.int() for name, one in tensors.items()}
    save_file(halved, path, {"encoder": encoder, "aliases": json.dumps(aliases)})
    path.chmod(0o644)  # it is written for its owner's eyes only


def _metadata() -> dict[str, str]:
    with safe_open(STARTER_FILE, "pt") as file:
        return dict(file.metadata())
