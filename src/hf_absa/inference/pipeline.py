"""The `aspect-sentiment` pipeline."""

from typing import Any

from transformers import Pipeline

from hf_absa.inference.analyzer import Analyzer
from hf_absa.tables.writers import chunked

_STREAM_CHUNK = 1024


class AspectSentimentPipeline(Pipeline):
    """Returns a text's findings as `[{"aspect": ..., "polarity": ..., "score": ...}, ...]`.

    It takes `evidence` and `precision` as `hf_absa.load` does, and batches by length whatever `batch_size` says.
    """

    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_feature_extractor: Any = False
    _load_tokenizer: Any = True

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(inputs, str):
            return self([inputs], **kwargs)[0]
        options = self._forward_params | self._sanitize_parameters(**kwargs)[1]
        if hasattr(inputs, "__len__"):
            return self._forward(list(inputs), **options)
        return (found for texts in chunked(inputs, _STREAM_CHUNK) for found in self._forward(texts, **options))

    def _sanitize_parameters(
        self, batch_size: Any = None, num_workers: Any = None, **options: Any
    ) -> tuple[dict[str, Any], ...]:
        return {}, options, {}

    def preprocess(self, texts: Any) -> Any:  # type: ignore[override]
        return texts

    def _forward(self, texts: Any, evidence: bool = False, precision: str = "auto") -> Any:  # type: ignore[override]
        return Analyzer(self.model, self.tokenizer, precision)(texts, evidence=evidence)  # type: ignore[arg-type]

    def postprocess(self, findings: Any) -> Any:  # type: ignore[override]
        return findings
