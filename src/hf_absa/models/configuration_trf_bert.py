"""TRFBert's settings."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .configuration_absa import AbsaConfig


class TRFBertConfig(AbsaConfig):
    """An encoder, a random forest and the network that fuses them.

    Attributes:
        encoder_config: The encoder's whole config, so that loading fetches nothing else.
        pooling: `attention` gives each aspect its own view of the tokens; `first` reads `[CLS]`.
        use_forest: False leaves the encoder alone, with no forest and no fusion.
        forest_sha256: The checksum of this model's sidecar; None until a forest is fitted.
        features: The description of the forest's `Tfidf`.
        linear_share: The share, in the forest's scores, of logistic regressions over the same features.
        forest_share: The forest's share of the average that the fusion starts from.
        forest_trust: From 0 to 1 for each aspect, and then for polarity: how far the forest's scores are used in place
            of the encoder's. It also falls for a text whose n-grams the forest does not know. Empty for full trust.
        fusion_input: What the fusion sees of the forest: its `scores` or its predicted `class`.
    """

    model_type = "trf-bert"
    choices: ClassVar = {"pooling": ("attention", "first"), "fusion_input": ("scores", "class")}
    sub_configs: ClassVar = {"encoder_config": AutoConfig}

    encoder_config: Any = None
    pooling: str = "attention"
    head_dropout: float = 0.1
    use_forest: bool = True
    forest_sha256: str | None = None
    features: dict[str, Any] | None = None
    linear_share: float = 0.0
    forest_share: float = 0.5
    forest_trust: list[float] | tuple[float, ...] = ()
    fusion_input: str = "scores"
    fusion_size: int = 128
    fusion_dropout: float = 0.3

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.encoder_config, PreTrainedConfig):
            self.encoder_config = AutoConfig.for_model(**{"model_type": "bert", **(self.encoder_config or {})})
        super().__post_init__(**kwargs)
