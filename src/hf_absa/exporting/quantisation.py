"""Changes to a model that make its export small."""

from collections.abc import Mapping, Sequence

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedTokenizerFast

from hf_absa.inference import int8_layers
from hf_absa.inference.onnx_nodes import Nodes
from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.text.scripts import ranks_within_scripts
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.text.vocabulary import cut_vocabulary

# Past this many of a script's commonest tokens, vectors get 4 bits a number.
_FINE_TOKENS_A_SCRIPT = 40_000
# For normally distributed numbers, the step between 4-bit levels that loses least, in standard deviations.
_STEP_OF_4_BITS = 0.335


class PackedEmbedding(nn.Module):
    """Token vectors in 8 bits a number, or 4 for the `rare` tokens. Each vector has its own scale."""

    centre: Tensor
    scales: Tensor
    fine: Tensor
    coarse: Tensor
    fine_rows: Tensor
    coarse_rows: Tensor

    def __init__(self, vectors: Tensor, rare: Sequence[int]) -> None:
        super().__init__()
        is_rare = torch.zeros(len(vectors), dtype=torch.bool)
        is_rare[list(rare)] = True
        centre = vectors.mean(0)
        vectors = vectors - centre
        scales = torch.where(is_rare, vectors.std(1) * _STEP_OF_4_BITS, vectors.abs().amax(1) / 127)[:, None]
        vectors /= scales.clamp(min=1e-12)
        high, low = (vectors[is_rare] + 8).clamp_(0, 15).to(torch.uint8).chunk(2, 1)
        tables = {
            # Row 0 of each table is for the other table's tokens.
            "fine": functional.pad(vectors[~is_rare].round().to(torch.int8), (0, 0, 1, 0)),
            "coarse": functional.pad(16 * high + low, (0, 0, 1, 0)),
            "fine_rows": ((~is_rare).cumsum(0) * ~is_rare).int(),
            "coarse_rows": (is_rare.cumsum(0) * is_rare).int(),
        }
        for name, table in (tables | {"centre": centre, "scales": scales}).items():
            self.register_buffer(name, table)

    def forward(self, input_ids: Tensor) -> Tensor:
        coarse_rows = self.coarse_rows[input_ids]
        pairs = functional.embedding(coarse_rows, self.coarse).float()
        high = (pairs / 16).floor()
        coarse = torch.cat([high, pairs - 16 * high], -1) - 7.5
        fine = functional.embedding(self.fine_rows[input_ids], self.fine).float()
        codes = torch.where(coarse_rows[..., None] > 0, coarse, fine)
        return codes * functional.embedding(input_ids, self.scales) + self.centre


def pack_vectors(model: AbsaPreTrainedModel, tokenizer: PreTrainedTokenizerFast) -> PreTrainedTokenizerFast:
    """Cut an encoder's vocabulary, if training has not, and pack its vectors, in place. Return the new tokenizer."""
    parts, config = model.parts(), model.config
    if parts.encoder is None:
        return tokenizer
    smaller = cut_vocabulary(parts.encoder, tokenizer, scripts=config.scripts, letters=config.latin_letters)
    spellings = spell_tokens(smaller)
    if len(smaller) < len(tokenizer):
        new_ids = {tokenizer.convert_tokens_to_ids(token): new for token, new in smaller.get_vocab().items()}
        for name in ("sentence_end_ids", "frame_ids", "silent_ids", "unknown_ids"):
            setattr(config, name, [new_ids[old] for old in getattr(config, name) if old in new_ids])
        config.pad_token_id = new_ids[config.pad_token_id]
        # TF-IDF reads characters, so its features stay the same however a word is now split.
        if parts.tfidf is not None:
            parts.tfidf.set_spellings(spellings)
    ranks = ranks_within_scripts(spelling.strip() for spelling in spellings)
    rare = [token for token, rank in enumerate(ranks) if rank > _FINE_TOKENS_A_SCRIPT]
    vectors = parts.encoder.get_input_embeddings().get_parameter("weight").detach()
    parts.encoder.set_input_embeddings(PackedEmbedding(vectors, rare))
    return smaller


def quantise_products(graph: onnx.GraphProto, node: Nodes, peaks: Mapping[nn.Linear, Tensor]) -> None:
    """Move the linear layers of an encoder that `add_layers` does not know from the graph to `node`, in int8."""
    large = [linear for linear in peaks if min(linear.weight.shape) >= int8_layers.NARROWEST_INT8]
    for constant in [one for one in graph.initializer if len(one.dims) == 2]:
        matrix = torch.tensor(numpy_helper.to_array(constant))
        linear = next((one for one in large if matrix.is_floating_point() and one.weight.T.equal(matrix)), None)
        users = [one for one in graph.node if constant.name in one.input]
        if linear is None or any(one.op_type != "MatMul" for one in users):
            continue
        for product in users:
            rows = node("Reshape", product.input[0], [-1, linear.in_features])
            result = int8_layers.add_linear(node, rows, linear.weight, None, peaks[linear])
            shape = node("Concat", node("Shape", product.input[0], end=-1), [linear.out_features], axis=0)
            node("Reshape", result, shape, output=product.output[0])
            graph.node.remove(product)
        graph.initializer.remove(constant)
