"""CNNAttention's settings."""

from typing import Any

from .configuration_absa import AbsaConfig


class CNNAttentionConfig(AbsaConfig):
    """Embedding, two convolutions, an LSTM, attention, max pooling and a dense layer.

    Attributes:
        features: The `Tfidf`'s description.
        tfidf_weights: Scale each word's vector by its TF-IDF weight, as the paper does.
        aspect_attention: Beside the pooled LSTM, each aspect attends to the word vectors themselves.
        linear_share: The share in the result of logistic regressions over TF-IDF; 0 for none.
    """

    model_type = "cnn-attention"
    default_window_length = 8

    features: dict[str, Any] | None = None
    vocab_size: int = 1
    embedding_size: int = 128
    filters: list[int] | tuple[int, ...] = (32, 64)
    kernel_size: int = 2
    lstm_size: int = 64
    dense_size: int = 256
    input_dropout: float = 0.0
    head_dropout: float = 0.5
    tfidf_weights: bool = False
    aspect_attention: bool = False
    linear_share: float = 0.0
