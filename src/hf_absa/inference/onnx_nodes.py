"""Writing an ONNX graph by hand, a node at a time."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

ML_DOMAIN, RUNTIME_DOMAIN = "ai.onnx.ml", "com.microsoft"
OPSETS = {"": 20, ML_DOMAIN: 3, RUNTIME_DOMAIN: 1}


class Nodes:
    """Gathers nodes and their constants. Calling it adds a node and returns its output's name.

    An input is another node's output, by name, or a constant.
    """

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: str | ArrayLike, output: str | None = None, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = output or f"hf_absa/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], output, **attributes))
        return output

    def constant(self, value: ArrayLike) -> str:
        """Add a constant. Python's numbers become int64 and float32."""
        name, array = f"hf_absa/constant{len(self.constants)}", np.asarray(value)
        self.constants.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype == float else array, name)
        )
        return name

    def add_to(self, model: onnx.ModelProto) -> None:
        model.graph.node.extend(self.nodes)
        model.graph.initializer.extend(self.constants)
        del model.opset_import[:]
        model.opset_import.extend(helper.make_opsetid(*one) for one in OPSETS.items())
