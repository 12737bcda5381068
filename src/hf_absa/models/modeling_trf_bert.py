"""TRFBert: a transformer encoder and a random forest, fused by a small network."""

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
        self.config.use_forest, self.config.features = True, sidecar.tfidf.description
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

    def score_features(self, input_ids: Tensor, mask: Tensor, *computed: Tensor) -> Scores:
        """Score segments whose TF-IDF features and forest's votes are given, as in an exported graph."""
        scores = self.score_with_encoder(input_ids, mask)
        if self.fusion is None or self.sidecar is None:
            return scores
        features, votes = computed
        return self.fusion(scores, self.sidecar.score_votes(votes, features, self.config))

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    @torch.no_grad()
    def round_weights(self) -> None:
        """Round the encoder's matrices to float16 values, which halves the saved file. They stay in float32."""
        for weight in self.encoder.parameters():
            if weight.dim() > 1:
                weight.copy_(weight.half())

    def save_beside_weights(self, folder: Path) -> None:
        super().save_beside_weights(folder)
        if self.sidecar is not None:
            self.sidecar.write(folder)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        download = {name: kwargs[name] for name in _DOWNLOAD_OPTIONS if name in kwargs}
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if kwargs.get("output_loading_info") else loaded
        if model.config.use_forest and model.config.forest_sha256:
            model.sidecar = Sidecar.read(str(pretrained_model_name_or_path), model.config, **download)
        return loaded

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Fusion):
            module.start_from_average()
