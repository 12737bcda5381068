"""An encoder's layers as ONNX nodes that multiply in int8. `load` runs them on a CPU, and an export holds them.

Each token is rounded to int8 on a scale of its own, so a text's vectors do not depend on the others in its batch.
"""

from collections.abc import Mapping

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn
from transformers import PreTrainedModel

from hf_absa.inference.onnx_nodes import RUNTIME_DOMAIN, Nodes
from hf_absa.inference.sessions import open_session
from hf_absa.models.unpadded import BertModule, has_bert_layers

# Narrower products stay in floating point: they cost little, and their rounding moves labels most.
NARROWEST_INT8 = 256
# Weights take 7 bits, or the sums would overflow on processors without VNNI.
_HIGHEST_WEIGHT = 64
# GELU gives nothing below -0.17, so its outputs are counted from near the bottom of a byte's range.
_GELU_FLOOR, _GELU_ZERO = 0.17, 16
# Attention pads to a multiple of this. Its sums then run in the same order, to the last bit, whatever the padding;
# and the last bit matters, because rounding to int8 magnifies it.
_PADDING_MULTIPLE = 8
_SAMPLE_SHAPE, _COMMON_TOKENS = (4, 24), 2000
_IR_VERSION = 10


def suits_int8(encoder: BertModule | None) -> bool:
    """Whether `add_layers` can compute this encoder, and would gain by it."""
    if encoder is None or not has_bert_layers(encoder) or encoder.config.hidden_act != "gelu":
        return False
    # An adapter that wraps a layer, as LoRA does, is not in that layer's weights.
    is_plain = all(type(one).__module__.startswith(("torch.", "transformers.")) for one in encoder.encoder.modules())
    return is_plain and encoder.config.hidden_size >= NARROWEST_INT8


class Int8Encoder:
    """Gives what `encode_unpadded` gives, several times faster, from a copy of the layers' weights."""

    def __init__(self, encoder: BertModule, frame_ids: tuple[int, ...]) -> None:
        self.embeddings, node = encoder.embeddings, Nodes()
        node("Identity", add_layers(node, encoder, input_peaks(encoder, frame_ids)), output="tokens")
        embedded, mask, tokens = (
            helper.make_tensor_value_info(name, kind, [None] * rank)
            for name, kind, rank in (
                ("embedded", TensorProto.FLOAT, 3),
                ("attention_mask", TensorProto.INT64, 2),
                ("tokens", TensorProto.FLOAT, 3),
            )
        )
        model = onnx.ModelProto(
            ir_version=_IR_VERSION, graph=helper.make_graph([], "layers", [embedded, mask], [tokens])
        )
        node.add_to(model)
        self.session = open_session(model.SerializeToString(), torch.get_num_threads())

    def __call__(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"embedded": self.embeddings(input_ids=input_ids).numpy(), "attention_mask": mask.long().numpy()}
        return torch.from_numpy(self.session.run(None, inputs)[0])


@torch.no_grad()
def input_peaks(encoder: PreTrainedModel, frame_ids: tuple[int, ...]) -> dict[nn.Linear, Tensor]:
    """Return the highest value in each input channel of each linear layer.

    The same few channels stand out in any text, so a fixed sample of common tokens serves, and needs no data.
    """
    peaks = {}

    def observe(linear: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        peaks[linear] = inputs[0].abs().flatten(0, -2).amax(0)

    highest = min(_COMMON_TOKENS, encoder.config.vocab_size)
    sample = torch.randint(highest, _SAMPLE_SHAPE, generator=torch.Generator().manual_seed(0))
    sample[:, 0], sample[:, -1] = frame_ids
    hooks = [one.register_forward_pre_hook(observe) for one in encoder.modules() if isinstance(one, nn.Linear)]
    encoder(input_ids=sample)
    for hook in hooks:
        hook.remove()
    return peaks


def add_layers(node: Nodes, encoder: BertModule, peaks: Mapping[nn.Linear, Tensor]) -> str:
    """Compute the tokens' vectors from `embedded` and `attention_mask`. Only attention sees the padding."""
    size, heads = encoder.config.hidden_size, encoder.config.num_attention_heads
    head_size = size // heads

    def real_and_places(mask: str) -> tuple[str, str]:
        """Return the real tokens' rows and columns, and each cell's place among the real tokens."""
        count = node("CumSum", node("Reshape", mask, [-1]), 0)
        return node("NonZero", mask), node("Reshape", node("Max", node("Sub", count, 1), 0), node("Shape", mask))

    extra = node("Mod", node("Neg", node("Shape", "attention_mask", start=1)), _PADDING_MULTIPLE)
    mask = node("Pad", "attention_mask", node("Concat", [0, 0, 0], extra, axis=0))
    _, padded_places = real_and_places(mask)
    real, places = real_and_places("attention_mask")
    hidden_keys = node("Unsqueeze", node("Where", node("Equal", mask, 1), 0.0, -1e30), [1, 2])
    # Rows of `head_size` numbers: where each (text, head, column) is in the projections, and each (token, head) in
    # the result of attention. One Gather then does the work of padding and transposing.
    first_rows = node("Mul", node("Unsqueeze", padded_places, [1]), 3 * heads)
    to_heads = [node("Add", first_rows, part * heads + np.arange(heads)[:, None]) for part in range(3)]
    rows, columns = (node("Unsqueeze", node("Gather", real, axis), [1]) for axis in range(2))
    text_heads = node("Add", node("Mul", rows, heads), np.arange(heads))
    from_heads = node("Add", node("Mul", text_heads, node("Shape", mask, start=1)), columns)

    def add_and_norm(inputs: str, block: BertModule, skipped: str, after_gelu: bool = False) -> str:
        change = add_linear(node, inputs, block.dense.weight, block.dense.bias, after_gelu=after_gelu)
        norm = block.LayerNorm
        gains = (one.detach().numpy() for one in (norm.weight, norm.bias))
        return node("LayerNormalization", node("Add", change, skipped), *gains, epsilon=norm.eps)

    hidden = node("GatherND", "embedded", node("Transpose", real))
    for layer in encoder.encoder.layer:
        attention, widen = layer.attention.self, layer.intermediate.dense
        factors = {attention.query: head_size**-0.5, attention.key: 1, attention.value: 1}
        weight = torch.cat([linear.weight * factor for linear, factor in factors.items()])
        bias = torch.cat([linear.bias * factor for linear, factor in factors.items()])
        projected = node("Reshape", add_linear(node, hidden, weight, bias, peaks[attention.query]), [-1, head_size])
        query, key, value = (node("Gather", projected, index) for index in to_heads)
        scores = node("FusedMatMul", query, key, domain=RUNTIME_DOMAIN, transB=1)
        context = node("MatMul", node("Softmax", node("Add", scores, hidden_keys)), value)
        context = node("Reshape", node("Gather", node("Reshape", context, [-1, head_size]), from_heads), [-1, size])
        hidden = add_and_norm(context, layer.attention.output, hidden)
        wide = node(
            "BiasGelu",
            add_linear(node, hidden, widen.weight, None, peaks[widen]),
            widen.bias.detach().numpy(),
            domain=RUNTIME_DOMAIN,
        )
        hidden = add_and_norm(wide, layer.output, hidden, after_gelu=True)
    return node("Gather", hidden, places)


@torch.no_grad()
def add_linear(
    node: Nodes, inputs: str, weight: Tensor, bias: Tensor | None, peaks: Tensor | None = None, after_gelu: bool = False
) -> str:
    """Compute a linear layer in int8, for a matrix with a row for each token.

    Args:
        node: Gathers the nodes.
        inputs: The matrix.
        weight: (outputs, inputs).
        bias: Added to each row.
        peaks: Each input channel's highest value. A few huge channels would have the others rounded away, so the
            weights take over part of their range, as in SmoothQuant.
        after_gelu: The inputs are GELU's outputs.
    """
    if peaks is not None:
        # Powers of two, so that the last bits of the peaks, which vary with the processor, change nothing.
        factors = (peaks / peaks.median()).clamp(min=1).sqrt().log2().round().exp2()
        inputs, weight = node("Mul", inputs, (1 / factors).numpy()), weight * factors
    zero, floor = (_GELU_ZERO, _GELU_FLOOR / _GELU_ZERO) if after_gelu else (128, 1e-12)
    highest = node("ReduceMax", inputs if after_gelu else node("Abs", inputs), [1])
    scales = node("Max", node("Div", highest, 255.0 - zero), floor)
    flat_scales = node("Reshape", scales, [-1])
    rounded = node(
        "QuantizeLinear", inputs, flat_scales, node("Expand", np.uint8(zero), node("Shape", flat_scales)), axis=0
    )

    steps = weight.abs().amax(1).clamp(min=1e-12) / _HIGHEST_WEIGHT
    codes = (weight / steps[:, None]).round_().to(torch.int8).T.contiguous()
    product = node(
        "MatMulIntegerToFloat", rounded, codes.numpy(), 1.0, steps.numpy(), np.uint8(zero), domain=RUNTIME_DOMAIN
    )
    product = node("Mul", product, scales)
    return product if bias is None else node("Add", product, bias.detach().numpy())
