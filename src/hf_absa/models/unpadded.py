"""Running a BERT-like encoder on a batch's real tokens alone.

Comments differ so much in length that most of an unsorted batch is padding. Only attention needs the padded shape.
"""

from typing import Any, TypeAlias

from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedModel

# These families have the same layers, under the same names.
_BERT_FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")
# An encoder of one of those families, or a part of it. Their classes share no base that names the layers.
BertModule: TypeAlias = Any


def has_bert_layers(encoder: PreTrainedModel) -> bool:
    return encoder.config.model_type in _BERT_FAMILIES and not encoder.config.is_decoder


def encode_unpadded(encoder: BertModule, input_ids: Tensor, mask: Tensor) -> Tensor:
    """Return what the encoder's `last_hidden_state` holds for the real tokens. The padding's vectors are arbitrary."""
    real = mask.flatten().nonzero()[:, 0]
    places = (mask.flatten().cumsum(0) - 1).view(mask.shape)
    heads = encoder.config.num_attention_heads
    hidden = encoder.embeddings(input_ids=input_ids).flatten(0, 1)[real]
    for layer in encoder.encoder.layer:
        projections = (layer.attention.self.query, layer.attention.self.key, layer.attention.self.value)
        padded = (functional.embedding(places, project(hidden)) for project in projections)
        query, key, value = (one.unflatten(2, (heads, -1)).transpose(1, 2) for one in padded)
        context = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        hidden = layer.attention.output(context.transpose(1, 2).reshape(mask.numel(), -1)[real], hidden)
        hidden = layer.output(layer.intermediate(hidden), hidden)
    return functional.embedding(places, hidden)
