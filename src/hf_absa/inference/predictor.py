"""An export, run with only numpy, onnxruntime and tokenizers. Each export holds this with all the code that it uses."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from tokenizers import Tokenizer

from hf_absa.errors import AbsaError, first_line
from hf_absa.inference.answering import BaseAnalyzer
from hf_absa.inference.sessions import GRAPH_TOKEN_BUDGET, ExportedGraph
from hf_absa.models.label_space import LabelSpace
from hf_absa.models.modeling_absa import GRAPH_FILE
from hf_absa.models.reading import Reading
from hf_absa.text.encoding import TokenIds, whole_characters


class ExportedConfig(SimpleNamespace, LabelSpace):
    """The values in an export's config.json."""


class Predictor(BaseAnalyzer):
    """Call it with a text to get its findings, or with many to get a list for each.

    Args:
        folder: An exported model.
        threads: How many cores to use. By default, all.
    """

    token_budget = GRAPH_TOKEN_BUDGET

    def __init__(self, folder: str | os.PathLike[str], threads: int | None = None) -> None:
        file = Path(folder, "config.json")
        try:
            self.config = ExportedConfig(**json.loads(file.read_bytes()))  # type: ignore[assignment]
            # The graph goes first, while memory is free: opening it takes twice its size for a moment.
            self._graph = ExportedGraph(str(file := Path(folder, GRAPH_FILE)), threads)
            self._tokenizer = Tokenizer.from_file(str(file := Path(folder, "tokenizer.json")))
        except Exception as error:  # the tokenizers library raises no narrower class
            raise AbsaError(f"Cannot load {file}: {first_line(error)}") from error
        self.has_quick_evidence = "support" in self._graph.outputs
        # A literal "[PAD]" in a comment is text. The two versions of the library are told so in different ways.
        if hasattr(self._tokenizer, "compile"):
            self._tokenizer, self._options = self._tokenizer.compile(), {"encode_special_tokens": True}
        else:
            self._tokenizer.encode_special_tokens, self._options = True, {}

    def _encode(self, texts: Sequence[str]) -> TokenIds:
        with whole_characters():
            return TokenIds.of([one.ids for one in self._tokenizer.encode_batch(list(texts), **self._options)])

    def _read_segments(self, input_ids: np.ndarray, mask: np.ndarray) -> Reading:
        return self._graph(input_ids, mask)
