"""A model as one ONNX graph: token ids of one segment in, scores out."""

import contextlib
import io
import logging
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from hf_absa.errors import AbsaError
from hf_absa.exporting.nodes import ML_DOMAIN, Nodes, add_forest, add_tfidf, can_export
from hf_absa.inference.decoding import label_probabilities
from hf_absa.models.scores import to_logits

_OPSET, _ML_OPSET = 20, 3
_INPUTS = ("input_ids", "attention_mask", "features", "votes")
OUTPUTS = ("probabilities", "aspect_logits", "polarity_logits")
# Smaller weights stay in floating point: they cost little, and their rounding moves labels most.
_FEWEST_QUANTISED_OUTPUTS = 256


class _Network(nn.Module):
    """All that torch can export: the model, given its features and its forest's votes."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.linear = getattr(getattr(model, "sidecar", None), "linear", None)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, *computed: Tensor) -> tuple[Tensor, ...]:
        scores = self.model.score_features(input_ids, attention_mask.bool(), *computed)
        return label_probabilities(to_logits(scores, self.model.config), self.model.config), *scores


def tfidf_of(model: Any) -> Any:
    """Return the model's TF-IDF, if it has one, and refuse those that the graph cannot compute."""
    tfidf = getattr(getattr(model, "sidecar", None) or model, "tfidf", None)
    if tfidf is not None and not can_export(tfidf):
        raise AbsaError(
            "Only models whose features are character n-grams can be exported, as in the fast and best presets. "
            "This one has the whole words or the weighting of a paper."
        )
    return tfidf


def write_graph(model: Any, path: Path) -> None:
    tfidf, forest = tfidf_of(model), getattr(getattr(model, "sidecar", None), "forest", None)
    before = Nodes()
    texts, tokens = torch.export.Dim.DYNAMIC, torch.export.Dim.DYNAMIC
    example = [torch.zeros(3, 5, dtype=torch.long), torch.ones(3, 5, dtype=torch.long)]
    if tfidf is not None:
        add_tfidf(before, tfidf)
        example.append(torch.zeros(3, len(tfidf.terms)))
    if forest is not None:
        add_forest(before, forest)
        example.append(torch.zeros(3, len(forest.roots), forest.probabilities.shape[1]))
    shapes: list[Any] = [{0: texts, 1: tokens}] * 2 + ([({0: texts},) * len(example[2:])] if example[2:] else [])

    with _quietly(), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        program = torch.onnx.export(
            _Network(model).eval(),
            tuple(example),
            input_names=_INPUTS[: len(example)],
            output_names=OUTPUTS,
            dynamic_shapes=tuple(shapes),
            opset_version=_OPSET,
        )
        assert program is not None
        graph = program.model_proto
        _strip(graph)
        quantised = Path(scratch, "network.onnx")
        quantize_dynamic(
            graph,
            quantised,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,  # or sums overflow on processors without VNNI
            weight_type=QuantType.QInt8,
            nodes_to_quantize=_large_products(graph),
        )
        graph = onnx.load(quantised)

    del graph.graph.input[2:]
    nodes = [*before.nodes, *graph.graph.node]
    del graph.graph.node[:]
    graph.graph.node.extend(nodes)
    graph.graph.initializer.extend(before.constants)
    graph.opset_import.append(onnx.helper.make_opsetid(ML_DOMAIN, _ML_OPSET))
    onnx.save(graph, path)


def _strip(model: onnx.ModelProto) -> None:
    """Drop the exporter's notes, which hold local paths."""
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]  # type: ignore[attr-defined]


def _large_products(model: onnx.ModelProto) -> list[str]:
    large = {
        one.name for one in model.graph.initializer if len(one.dims) == 2 and min(one.dims) >= _FEWEST_QUANTISED_OUTPUTS
    }
    return [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in large] or ["none"]


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    logging.root.addHandler(silence := logging.NullHandler())  # or the quantiser would install a handler of its own
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(level)
        logging.root.removeHandler(silence)
