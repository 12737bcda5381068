"""Running ONNX graphs on the CPU."""

import os

import numpy as np
import onnxruntime

from hf_absa.errors import first_line
from hf_absa.models.reading import Reading
from hf_absa.models.scores import Scores

GRAPH_TOKEN_BUDGET = 1024
# Its kernel is several times slower than the two that it replaces.
_SLOW_FUSIONS = ["SkipLayerNormFusion"]


def open_session(graph: str | bytes, threads: int | None = None) -> onnxruntime.InferenceSession:
    """Open a graph, given as a path or as its bytes. By default it runs on every core that this process may use."""
    options = onnxruntime.SessionOptions()
    if hasattr(os, "sched_getaffinity") and len(allowed := os.sched_getaffinity(0)) != os.cpu_count():
        threads = threads or len(allowed)
    options.intra_op_num_threads = threads or 0
    options.log_severity_level = 3
    # Between runs, its threads would go on spinning, and hold up the tokenizer's and torch's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Every batch has another shape, so a plan of one batch's memory would never be used again.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS)


class ExportedGraph:
    """An export's graph, which reads a batch of segments. Older ones have no `coverage` or `support`."""

    def __init__(self, path: str, threads: int | None = None) -> None:
        self.path, self.threads = path, threads
        try:
            self.session = open_session(path, threads)
        except Exception as error:  # its errors share no base class
            raise ValueError(f"its graph is damaged ({first_line(error)[-120:]})") from error
        self.outputs = [output.name for output in self.session.get_outputs()]

    def __call__(self, input_ids: np.ndarray, mask: np.ndarray) -> Reading:
        inputs = {"input_ids": np.ascontiguousarray(input_ids), "attention_mask": mask.astype(np.int64)}
        found = dict(zip(self.outputs, self.session.run(self.outputs, inputs), strict=True))
        return Reading(
            Scores(found["aspect_logits"], found["polarity_logits"]), found.get("coverage"), found.get("support")
        )

    def __reduce__(self) -> tuple[type, tuple[str, int | None]]:
        """A session cannot be copied to another process, as `datasets.map` does, so the copy opens its own."""
        return type(self), (self.path, self.threads)
