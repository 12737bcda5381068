"""TRFBert: a transformer encoder and a random forest, fused by a small network."""

import os
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from .configuration_trf_bert import TRFBertConfig
from .fusion import Fusion
from .head import AbsaHead, AspectAttention
from .modeling_absa import AbsaPreTrainedModel
from .scores import Scores
from .sidecar import Sidecar

_DOWNLOAD_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


class TRFBertModel(AbsaPreTrainedModel):
    """The tRF-BERT hybrid (doi 10.1371/journal.pone.0308050).

    In training mode only the encoder and its head run. The forest all but knows its training
    texts by heart, so a loss through it would teach the rest to trust it blindly.
    """

    config: TRFBertConfig
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    gains_from_half = True

    def __init__(self, config: TRFBertConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.encoder = encoder or AutoModel.from_config(config.encoder_config)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        size = config.encoder_config.hidden_size
        self.attention = AspectAttention(config, size) if config.pooling == "attention" else None
        self.head = AbsaHead(config, size, config.head_dropout)
        self.fusion = Fusion(config) if config.use_forest else None
        self.sidecar: Sidecar | None = None
        self.post_init()

    def set_forest(self, sidecar: Sidecar, fusion: Fusion) -> None:
        """Adopt a fitted forest and the fusion that goes with it."""
        self.sidecar, self.fusion = sidecar, fusion
        self.config.use_forest = True
        self.config.forest_sha256 = sidecar.checksum()

    def score_with_encoder(self, input_ids: Tensor, mask: Tensor) -> Scores:
        tokens = self.encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state
        # What follows the encoder is cheap, and its rounding would move labels.
        with torch.autocast(tokens.device.type, enabled=False):
            tokens = tokens.to(self.head.aspect.weight.dtype)
            return self.head(tokens[:, :1] if self.attention is None else self.attention(tokens, mask))

    def score_segments(self, input_ids: Tensor, mask: Tensor) -> Scores:
        if self.fusion is None:
            return self.score_with_encoder(input_ids, mask)
        if self.sidecar is None:
            raise RuntimeError(
                "This TRFBert's forest was never fitted. Train the model with `hf-absa train` or "
                "`hf_absa.train` first, or set use_forest=False in its config to use the encoder alone."
            )
        scores = self.score_with_encoder(input_ids, mask)
        if self.training:
            return scores
        with torch.autocast(input_ids.device.type, enabled=False):
            return self.fusion(scores, self.sidecar.score(input_ids, mask, self.config))

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike[str], is_main_process: bool = True, **kwargs: Any
    ) -> None:
        # The sidecar goes first, so that `push_to_hub=True` finds it in the folder.
        if self.sidecar is not None and is_main_process:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            self.sidecar.write(Path(save_directory))
        super().save_pretrained(save_directory, is_main_process, **kwargs)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        download = {name: kwargs[name] for name in _DOWNLOAD_OPTIONS if name in kwargs}
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if kwargs.get("output_loading_info") else loaded
        if model.config.use_forest and model.config.forest_sha256:
            model.sidecar = Sidecar.read(str(pretrained_model_name_or_path), model.config.forest_sha256, **download)
        return loaded

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Fusion):
            module.start_from_average()
