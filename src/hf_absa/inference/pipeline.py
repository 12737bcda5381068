"""The `aspect-sentiment` pipeline."""

from collections.abc import Iterable, Sized
from typing import Any

import torch
from transformers import Pipeline, PreTrainedModel

from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.model_loading import default_device
from hf_absa.tables.writers import chunked

_STREAM_CHUNK = 1024


class AspectSentimentPipeline(Pipeline):
    """Returns a text's findings as `[{"aspect": ..., "polarity": ..., "score": ...}, ...]`.

    It takes the inputs and keywords of a model from `hf_absa.load`, and that function's `precision`. A generator of
    texts gives a generator. Texts are batched by length, whatever `batch_size` says.
    """

    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_feature_extractor: Any = False
    _load_tokenizer: Any = True

    def __init__(self, model: PreTrainedModel, device: int | str | torch.device | None = None, **kwargs: Any) -> None:
        if device is None and getattr(model, "hf_device_map", None) is None:
            device = "cpu" if model.config.exported else default_device()
        super().__init__(model, device=device, **kwargs)  # type: ignore[arg-type]
        self._analyzers: dict[str, Analyzer] = {}

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        options = self._forward_params | self._sanitize_parameters(**kwargs)[1]
        if isinstance(inputs, Sized):
            # A torch dataset, such as KeyDataset, can only be indexed.
            return self._forward(inputs if isinstance(inputs, Iterable) else list(inputs), **options)  # type: ignore[call-overload]
        if not isinstance(inputs, Iterable):
            return self._forward(inputs, **options)
        return (found for texts in chunked(inputs, _STREAM_CHUNK) for found in self._forward(texts, **options))

    def _sanitize_parameters(
        self, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> tuple[dict[str, Any], ...]:
        return {}, options, {}

    def preprocess(self, texts: Any) -> Any:  # type: ignore[override]
        return texts

    def _forward(self, texts: Any, precision: str = "auto", **options: Any) -> Any:  # type: ignore[override]
        # An analyzer is kept, because it holds the encoder's int8 copy.
        analyzer = self._analyzers.get(precision)
        if analyzer is None or analyzer.model is not self.model:
            analyzer = self._analyzers[precision] = Analyzer(self.model, self.tokenizer, precision)  # type: ignore[arg-type]
        return analyzer(texts, **options)

    def postprocess(self, findings: Any) -> Any:  # type: ignore[override]
        return findings
