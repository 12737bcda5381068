"""The `aspect-sentiment` pipeline."""

from typing import Any

from transformers import Pipeline

from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.decoding import Finding, decode


class AspectSentimentPipeline(Pipeline):
    """Returns a text's findings as `[{"aspect": ..., "polarity": ..., "score": ...}, ...]`."""

    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_feature_extractor: Any = False
    _load_tokenizer: Any = True

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        # A list is all there at once, so it can be batched by length whatever `batch_size` says.
        if isinstance(inputs, list | tuple):
            return Analyzer(self.model, self.tokenizer)(inputs)  # type: ignore[arg-type]
        return super().__call__(inputs, *args, **kwargs)

    def _sanitize_parameters(self) -> tuple[dict[str, Any], ...]:  # type: ignore[override]
        return {}, {}, {}

    def preprocess(self, text: str) -> Any:  # type: ignore[override]
        return self.tokenizer(text, return_tensors="pt")  # type: ignore[misc]

    def _forward(self, inputs: Any) -> Any:  # type: ignore[override]
        return self.model(**inputs)

    def postprocess(self, outputs: Any) -> list[Finding]:  # type: ignore[override]
        return decode(outputs["logits"], self.model.config)[0]  # type: ignore[arg-type]
