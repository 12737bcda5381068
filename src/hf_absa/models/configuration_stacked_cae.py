"""StackedCAE's settings."""

from typing import Any, ClassVar

from .configuration_absa import AbsaConfig


class StackedCAEConfig(AbsaConfig):
    """TF-IDF, then the encoder half of a stack of auto-encoders.

    Attributes:
        features: The `Tfidf`'s description.
        input_form: `vocabulary` has an input for each term. `word_order` is the paper's vector of
            the first `input_size` words' weights, padded with zeros.
    """

    model_type = "stacked-cae"
    default_window_length = 8
    choices: ClassVar = {"input_form": ("vocabulary", "word_order"), "activation": ("relu", "sigmoid")}

    features: dict[str, Any] | None = None
    input_form: str = "vocabulary"
    input_size: int = 34
    hidden_sizes: list[int] | tuple[int, ...] = (30, 15)
    activation: str = "relu"
    input_dropout: float = 0.0
    head_dropout: float = 0.0
