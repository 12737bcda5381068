"""Running an encoder's frozen layers once for each text, and not once in each epoch."""

from typing import cast

import torch
from torch import Tensor, nn

from hf_absa.models.modeling_absa import Computed
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.scores import Scores
from hf_absa.models.segments import length_batches
from hf_absa.models.unpadded import BertModule
from hf_absa.text.encoding import Tokens

# About 2 GB. Texts past this go through the frozen layers each time.
_MOST_NUMBERS = 1_000_000_000
_BATCH_TOKENS = 1024


class CachedScorer:
    """Scores segments as `score_with_encoder` does, for a BERT whose first `frozen` layers and embeddings are fixed."""

    def __init__(self, model: TRFBertModel, frozen: int) -> None:
        self.model, self.frozen = model, frozen
        self.encoder = cast(BertModule, model.encoder)
        self.layers: list[nn.Module] = list(self.encoder.encoder.layer)
        self.states: dict[bytes, Tensor] = {}

    @torch.no_grad()
    def remember(self, texts: Tokens) -> None:
        """Fill the cache in a fixed order, so that a resumed run finds the very same numbers in it."""
        room = _MOST_NUMBERS // self.model.config.encoder_config.hidden_size
        texts = texts.select(texts.lengths.cumsum() <= room)

        def keep(input_ids: Tensor, mask: Tensor) -> Scores:
            for ids, real, states in zip(input_ids, mask, self._run_frozen(input_ids, mask), strict=True):
                self.states[_key(ids[real])] = states[real].cpu()
            blank = input_ids.new_zeros(len(input_ids), *self.model.config.grid, dtype=torch.float32)
            return Scores(blank[..., 0], blank)

        for rows in length_batches(texts.lengths.tolist(), _BATCH_TOKENS):
            self.model.score_texts(*texts.select(rows).padded(self.model.device), keep)

    def __call__(self, input_ids: Tensor, mask: Tensor) -> Scores:
        keys = [_key(ids[real]) for ids, real in zip(input_ids, mask, strict=True)]
        if all(key in self.states for key in keys):
            states = nn.utils.rnn.pad_sequence([self.states[key] for key in keys], batch_first=True).to(mask.device)
        else:
            states = self._run_frozen(input_ids, mask)
        tokens = _run(self.layers[self.frozen :], states.float(), mask)
        return self.model.read_segments(input_ids, mask, Computed(tokens=tokens)).scores

    @torch.no_grad()
    def _run_frozen(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        return _run(self.layers[: self.frozen], self.encoder.embeddings(input_ids=input_ids), mask).half()


def _run(layers: list[nn.Module], states: Tensor, mask: Tensor) -> Tensor:
    for layer in layers:
        states = layer(states, mask[:, None, None])
    return states


def _key(ids: Tensor) -> bytes:
    return ids.cpu().numpy().tobytes()
