"""TRFBert's settings."""

from typing import Any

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
        fusion_input: What the fusion sees of the forest: its `scores` or its predicted `class`.
    """

    model_type = "trf-bert"
    sub_configs_defaults = {"encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")}  # noqa: RUF012

    encoder_config: Any = None
    pooling: str = "attention"
    head_dropout: float = 0.1
    use_forest: bool = True
    forest_sha256: str | None = None
    fusion_input: str = "scores"
    fusion_size: int = 128
    fusion_dropout: float = 0.3

    def __post_init__(self, **kwargs: Any) -> None:
        for name, choices in (("pooling", ("attention", "first")), ("fusion_input", ("scores", "class"))):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be {' or '.join(choices)}, not {getattr(self, name)!r}")
        super().__post_init__(**kwargs)
