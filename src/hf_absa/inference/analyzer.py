"""What `load` returns: a model with its tokenizer, run in the fastest format that the device has."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.errors import AbsaError
from hf_absa.inference.answering import BaseAnalyzer, Progress
from hf_absa.inference.inputs import texts_in
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel, Computed
from hf_absa.models.reading import Reading, count_tokens
from hf_absa.precision import fastest_precision
from hf_absa.processes import join_group, summed
from hf_absa.text.encoding import Tokens, encode

Encoder = Callable[[Tensor, Tensor], Tensor]

# Below this many tokens, converting the weights to 16 bits takes longer than it saves.
_FEWEST_TOKENS_FOR_HALF = 512
_HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
# Models of earlier formats go on answering as they did, in floating point.
_FIRST_FORMAT_IN_INT8 = 3


class Analyzer(BaseAnalyzer):
    """Call it with a text to get its findings, or with many to get a list for each.

    Args:
        model: A saved or exported model.
        tokenizer: Its tokenizer.
        precision: `fp32`, or `auto` to run an encoder in int8 on a CPU and in 16 bits on a GPU.
    """

    def __init__(self, model: AbsaPreTrainedModel, tokenizer: PreTrainedTokenizerFast, precision: str = "auto") -> None:
        if precision not in ("auto", "fp32"):
            raise AbsaError(f"precision must be auto or fp32, not {precision!r}")
        self.model = model
        self.tokenizer = tokenizer
        self.precision = precision
        self._group: PartialState | None = None
        self._int8 = _Int8Copy()

    @property
    def config(self) -> AbsaConfig:  # type: ignore[override]
        return self.model.config

    @property
    def token_budget(self) -> int:  # type: ignore[override]
        return self.model.token_budget(self.model.device)

    @property
    def has_quick_evidence(self) -> bool:  # type: ignore[override]
        return self.model.gives_support

    def shared(self) -> "Analyzer":
        """Return an analyzer that splits its work among the launched processes, which must all call it alike."""
        shared = copy(self)
        shared._group = join_group()
        return shared

    def exact(self) -> "Analyzer":
        """Return an analyzer that runs in fp32, so that a score does not depend on the machine."""
        exact = copy(self)
        exact.precision, exact._int8 = "fp32", _Int8Copy()
        return exact

    def logits(self, texts: Sequence[str], progress: Progress | None = None) -> Tensor:
        """Return a row of logits for each text, in the order of the config's `id2label`."""
        return torch.from_numpy(super().logits(texts, progress))

    def check_readable(self, texts: Sequence[str], source: str) -> None:
        """Refuse texts that are mostly in a script that the model does not know."""
        if not texts:
            return
        known, unknown = count_tokens(*self._encode([text[:1000] for text in texts]).matrix(), self.config)
        foreign = unknown > known
        if 2 * foreign.sum() > (known + unknown > 0).sum():
            example = " ".join(texts[int(foreign.argmax())].split())[:40]
            raise AbsaError(
                f"{source}: the model's vocabulary cannot read most of these texts, such as {example!r}. Use a model "
                "trained on their language or, for an English model, translate them first."
            )

    def _texts_in(self, inputs: Iterable[Any] | Mapping[str, Any], text_column: str | None) -> str | Iterable[Any]:
        return texts_in(inputs, text_column)

    def _encode(self, texts: Sequence[str]) -> Tokens:
        return encode(self.tokenizer, texts)

    def _read_segments(self, input_ids: np.ndarray, mask: np.ndarray) -> Reading:
        ids, is_real = (torch.as_tensor(array, device=self.model.device) for array in (input_ids, mask))
        computed = Computed(tokens=self._int8.encoder(ids, is_real) if self._int8.encoder else None)
        return self.model.read_segments(ids, is_real, computed).converted(lambda tensor: tensor.float().cpu().numpy())

    @contextmanager
    def _running(self, tokens: int) -> Iterator[None]:
        model, device = self.model, self.model.device.type
        if model.training:
            model.eval()
        is_free = self.precision == "auto" and model.parts().encoder is not None and model.dtype == torch.float32
        self._int8.update(model, is_free and device == "cpu" and self.config.format_version >= _FIRST_FORMAT_IN_INT8)
        wants_half = is_free and not self._int8.encoder and tokens >= _FEWEST_TOKENS_FOR_HALF
        half = _HALF_TYPES.get(fastest_precision(device)) if wants_half else None
        with torch.no_grad(), torch.autocast(device, half, enabled=half is not None):
            yield

    def _takes(self, turn: int) -> bool:
        return self._group is None or turn % self._group.num_processes == self._group.process_index

    def _gather(self, part: np.ndarray) -> np.ndarray:
        return summed(torch.from_numpy(part), self._group).numpy() if self._group and part.size else part


class _Int8Copy:
    """A model's encoder in int8: made at its first use, and again if the model has been trained since."""

    def __init__(self) -> None:
        self.encoder: Encoder | None = None
        self._versions: list[int] = []

    def update(self, model: AbsaPreTrainedModel, wanted: bool) -> None:
        source = model.parts().encoder if wanted else None
        weights = () if source is None else source.parameters()
        versions = [0 if weight.is_inference() else weight._version for weight in weights]
        if versions != self._versions:
            from hf_absa.inference.int8_layers import Int8Encoder, suits_int8  # ONNX is slow to import

            self.encoder = Int8Encoder(source, tuple(model.config.frame_ids)) if suits_int8(source) else None
            self._versions = versions

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A session cannot be copied to another process, as `datasets.map` does, so the copy makes its own."""
        return type(self), ()
