"""TRFBert's settings."""

from typing import Any, ClassVar

from transformers import AutoConfig
from transformers.configuration_utils import SubConfigSpec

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
        fusion_input: What the fusion sees of the forest: its `scores` or its predicted `class`.
    """

    model_type = "trf-bert"
    choices: ClassVar = {"pooling": ("attention", "first"), "fusion_input": ("scores", "class")}
    sub_configs_defaults = {"encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")}  # noqa: RUF012

    encoder_config: Any = None
    pooling: str = "attention"
    head_dropout: float = 0.1
    use_forest: bool = True
    forest_sha256: str | None = None
    features: Any = None
    linear_share: float = 0.0
    forest_share: float = 0.5
    fusion_input: str = "scores"
    fusion_size: int = 128
    fusion_dropout: float = 0.3
