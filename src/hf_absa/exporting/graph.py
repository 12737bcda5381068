"""A model as one ONNX graph: token ids of segments in, scores out.

torch exports what it can. TF-IDF, the forest and the encoder's int8 layers are written by hand, and joined to that.
"""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import onnx
import torch
from onnxscript import ir
from torch import Tensor, nn

from hf_absa.errors import AbsaError
from hf_absa.exporting.feature_nodes import add_forest, add_tfidf, can_export
from hf_absa.exporting.quantisation import quantise_products
from hf_absa.inference.int8_layers import add_layers, input_peaks, suits_int8
from hf_absa.inference.onnx_nodes import OPSETS, Nodes
from hf_absa.models.modeling_absa import AbsaPreTrainedModel, Computed
from hf_absa.models.scores import label_probabilities, to_logits

_INPUTS = ("input_ids", "attention_mask")
_EXAMPLE_SHAPE = (3, 5)
# ONNX orders an LSTM's gates as input, output, forget, cell.
_ONNX_GATES = [0, 3, 1, 2]


class _Network(nn.Module):
    """All that torch can export: the model, given the results of its other parts, which are named in `given`."""

    def __init__(self, model: AbsaPreTrainedModel, given: list[str]) -> None:
        super().__init__()
        self.model, self.given = model, given
        self.outputs = ["probabilities", "aspect_logits", "polarity_logits"]
        self.outputs += ["support"] * model.gives_support + ["embedded"] * ("tokens" in given)
        self.unregistered = nn.ModuleList(model.parts().other_modules)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, *results: Tensor) -> tuple[Tensor, ...]:
        model, computed = self.model, Computed(**dict(zip(self.given, results, strict=True)))
        scores, _, support = model.read_segments(input_ids, attention_mask.bool(), computed)
        outputs = [label_probabilities(to_logits(scores, model.config), model.config), *scores]
        if "support" in self.outputs:
            outputs.append(support)
        if "embedded" in self.outputs:
            outputs.append(model.parts().encoder.embeddings(input_ids=input_ids))  # type: ignore[union-attr, operator]
        return tuple(outputs)


class _WholeLSTM(nn.Module):
    """A one-layer LSTM as ONNX's own operator. torch 2.11 would unroll it for the length of the example."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.size = lstm.hidden_size
        inward, recurrent, *biases = (
            one.detach().unflatten(0, (4, -1))[_ONNX_GATES].flatten(0, 1) for one in lstm.parameters()
        )
        self.weights = nn.ParameterList(one[None] for one in (inward, recurrent, torch.cat(biases)))

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        inputs, shape = (tokens.transpose(0, 1), *self.weights), (tokens.shape[1], 1, tokens.shape[0], self.size)
        states = torch.onnx.ops.symbolic(
            "LSTM", inputs, {"hidden_size": self.size}, dtype=tokens.dtype, shape=shape, version=OPSETS[""]
        )
        return (states[:, 0].transpose(0, 1),)


def check_exportable(model: AbsaPreTrainedModel) -> None:
    if (tfidf := model.parts().tfidf) is not None and not can_export(tfidf):
        raise AbsaError(
            "Only models whose features are character n-grams can be exported, as in every preset but paper. "
            "This one has the whole words or the weighting of a paper."
        )


def write_graph(model: AbsaPreTrainedModel, path: Path) -> None:
    """The model is changed on the way, and is of no further use."""
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.LSTM):
            model.set_submodule(name, _WholeLSTM(module))
    parts, node = model.parts(), Nodes()
    given: dict[str, Tensor] = {}  # an example of each result that the hand-written nodes give
    if parts.tfidf is not None:
        add_tfidf(node, parts.tfidf)
        given["features"] = torch.zeros(_EXAMPLE_SHAPE[0], len(parts.tfidf.terms))
        given["coverage"] = torch.zeros(_EXAMPLE_SHAPE[0], 2)
    if parts.forest is not None:
        add_forest(node, parts.forest)
        given["votes"] = torch.zeros(_EXAMPLE_SHAPE[0], len(parts.forest.roots), parts.forest.probabilities.shape[1])
    peaks = {} if parts.encoder is None else input_peaks(parts.encoder, tuple(model.config.frame_ids))
    if parts.encoder is not None and suits_int8(parts.encoder):
        node("Identity", add_layers(node, parts.encoder, peaks), output="tokens")
        given["tokens"] = torch.zeros(*_EXAMPLE_SHAPE, parts.encoder.config.hidden_size)

    proto = _export(_Network(model, list(given)).eval(), list(given.values()))
    graph = proto.graph
    quantise_products(graph, node, peaks)
    if "tokens" in given:
        graph.value_info.append(graph.output.pop())  # `embedded` only feeds the layers
    if parts.checks_coverage:
        graph.output.append(onnx.helper.make_tensor_value_info("coverage", onnx.TensorProto.FLOAT, [None, 2]))
    del graph.input[len(_INPUTS) :]
    node.add_to(proto)
    joined = ir.from_proto(proto)
    joined.graph.sort()
    ir.save(joined, path)


def _export(network: _Network, results: list[Tensor]) -> onnx.ModelProto:
    dynamic = torch.export.Dim.DYNAMIC
    texts, texts_and_tokens = {0: dynamic}, {0: dynamic, 1: dynamic}
    shapes = tuple(texts_and_tokens if name == "tokens" else texts for name in network.given)
    with _quietly():
        program = torch.onnx.export(
            network,
            (torch.zeros(_EXAMPLE_SHAPE, dtype=torch.long), torch.ones(_EXAMPLE_SHAPE, dtype=torch.long), *results),
            input_names=[*_INPUTS, *network.given],
            output_names=network.outputs,
            dynamic_shapes=(texts_and_tokens, texts_and_tokens, *([shapes] if shapes else [])),
            opset_version=OPSETS[""],
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold local paths.
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # type: ignore[attr-defined]
    return model


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(level)
