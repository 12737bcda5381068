"""TRFBert: a transformer encoder and a random forest, fused by a small network."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from .configuration_absa import AbsaConfig
from .configuration_trf_bert import TRFBertConfig
from .fusion import Fusion
from .head import AbsaHead, AspectAttention
from .modeling_absa import NOTHING_COMPUTED, AbsaPreTrainedModel, Computed, Parts
from .reading import Reading
from .scores import Scores
from .sidecar import SIDECAR_NAME, Sidecar
from .unpadded import encode_unpadded, has_bert_layers


class TRFBertModel(AbsaPreTrainedModel):
    """The tRF-BERT hybrid (doi 10.1371/journal.pone.0308050).

    In training mode only the encoder and its head run. The forest all but knows its training
    texts by heart, so a loss through it would teach the rest to trust it blindly.
    """

    config: TRFBertConfig
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    own_files = (SIDECAR_NAME,)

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

    def parts(self) -> Parts:
        if self.fusion is None or self.sidecar is None:
            return Parts(encoder=self.encoder)
        linear = () if self.sidecar.linear is None else (self.sidecar.linear,)
        return Parts(self.sidecar.tfidf, self.sidecar.forest, self.encoder, other_modules=linear)

    @property
    def gives_support(self) -> bool:
        return self.attention is not None and self.config.format_version >= 3  # earlier ones answer as they did

    def score_with_encoder(self, input_ids: Tensor, mask: Tensor) -> Scores:
        return self._read_tokens(self._encode(input_ids, mask), mask).scores

    def read_segments(self, input_ids: Tensor, mask: Tensor, computed: Computed = NOTHING_COMPUTED) -> Reading:
        if self.fusion is not None and self.sidecar is None:
            raise RuntimeError(
                "This TRFBert's forest was never fitted. Train the model with `hf-absa train` or "
                "`hf_absa.train` first, or set use_forest=False in its config to use the encoder alone."
            )
        tokens = self._encode(input_ids, mask) if computed.tokens is None else computed.tokens
        reading = self._read_tokens(tokens, mask)
        if self.fusion is None or self.sidecar is None or self.training:
            return reading
        with _full_precision(tokens):
            if computed.votes is None or computed.features is None:
                forest = self.sidecar.read_segments(input_ids, mask, self.config)
            else:
                forest = Reading(
                    self.sidecar.score_votes(computed.votes, computed.features, self.config), computed.coverage
                )
            return reading._replace(scores=self.fusion(reading.scores, forest.scores, forest.coverage))

    def _encode(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        # A graph is traced for any input, so it cannot leave out this one's padding.
        is_plain_run = not self.training and not torch.compiler.is_compiling()
        if is_plain_run and input_ids.device.type == "cpu" and has_bert_layers(self.encoder):
            return encode_unpadded(self.encoder, input_ids, mask)
        return self.encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state

    def _read_tokens(self, tokens: Tensor, mask: Tensor) -> Reading:
        with _full_precision(tokens):
            tokens = tokens.to(self.head.aspect.weight.dtype)
            if self.attention is None:
                return Reading(self.head(tokens[:, :1]))
            attention = self.attention.weights(tokens, mask)
            support = None if self.training else self.head.support(tokens, attention)
            return Reading(self.head(attention.transpose(1, 2) @ tokens), support=support)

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

    def load_beside_weights(self, name: str, **download: Any) -> None:
        if self.config.use_forest and self.config.forest_sha256:
            self.sidecar = Sidecar.read(name, self.config, **download)

    @classmethod
    def required_files(cls, config: AbsaConfig) -> set[str]:
        return {SIDECAR_NAME} if config.use_forest and not config.exported else super().required_files(config)

    @classmethod
    def check_files(cls, folder: Path, config: TRFBertConfig) -> None:  # type: ignore[override]
        if SIDECAR_NAME in cls.required_files(config):
            if not config.forest_sha256:
                raise OSError(f"{folder} is incomplete: its forest was never fitted. Train it with `hf-absa train`.")
            Sidecar.read(str(folder), config)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Fusion):
            module.start_from_average()


def _full_precision(tokens: Tensor) -> torch.autocast:
    """What follows the encoder is cheap, and its rounding would move labels."""
    return torch.autocast(tokens.device.type, enabled=False)
