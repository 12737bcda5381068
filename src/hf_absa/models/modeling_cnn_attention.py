"""CNNAttention: convolutions, an LSTM and attention over word vectors."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import initialization

from .configuration_cnn_attention import CNNAttentionConfig
from .head import AbsaHead, AspectAttention
from .linear import LinearScorer
from .modeling_absa import NOTHING_COMPUTED, AbsaPreTrainedModel, Computed, Parts
from .reading import Reading
from .scores import Scores, mix
from .sparse import coverage_of
from .tfidf import Tfidf


class CNNAttentionModel(AbsaPreTrainedModel):
    """The CNN with attention of arXiv 2405.19575.

    In training mode only the network runs: the regressions have fitted the training texts already.
    """

    config: CNNAttentionConfig
    cpu_token_budget = 8192

    def __init__(self, config: CNNAttentionConfig) -> None:
        super().__init__(config)
        self.tfidf = Tfidf(**config.features or {})
        self.linear = LinearScorer(config, len(self.tfidf.terms)) if config.linear_share else None
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(config.input_dropout)
        channels = pairwise([config.embedding_size, *config.filters])
        self.convolutions = nn.ModuleList(nn.Conv1d(*pair, config.kernel_size) for pair in channels)
        self.lstm = nn.LSTM(config.filters[-1], config.lstm_size, batch_first=True)
        self.dense = nn.Linear(config.lstm_size, config.dense_size)
        self.attention = AspectAttention(config, config.embedding_size) if config.aspect_attention else None
        size = config.dense_size + config.aspect_attention * config.embedding_size
        self.head = AbsaHead(config, size, config.head_dropout)
        self.post_init()

    def score_with_network(self, input_ids: Tensor, mask: Tensor) -> Scores:
        words = self.dropout(self.embeddings(input_ids))
        if self.config.tfidf_weights:
            words = words * self.tfidf.by_position(input_ids, mask)[..., None].to(words.dtype)
        # Convolutions and LSTM look only backwards, so the padding on the right reaches no word.
        hidden = words
        for convolution in self.convolutions:
            hidden = _convolve(hidden, convolution).relu_()  # type: ignore[arg-type]
        hidden = self.lstm(hidden)[0][:, None]
        attended = functional.scaled_dot_product_attention(hidden, hidden, hidden, mask[:, None, None], scale=1.0)
        views = self.dense(attended.masked_fill(~mask[:, None, :, None], -torch.inf).amax(2)).relu()
        if self.attention is not None:
            views = torch.cat([views.expand(-1, self.config.grid[0], -1), self.attention(words, mask)], 2)
        return self.head(views)

    def parts(self) -> Parts:
        return Parts(self.tfidf, checks_coverage=self.linear is not None)

    def read_segments(self, input_ids: Tensor, mask: Tensor, computed: Computed = NOTHING_COMPUTED) -> Reading:
        scores = self.score_with_network(input_ids, mask)
        if self.linear is None or self.training:
            return Reading(scores)
        features = self.tfidf(input_ids, mask) if computed.features is None else computed.features
        return Reading(mix(scores, self.linear(features), self.config.linear_share), coverage_of(features))

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings

    def _init_weights(self, module: nn.Module) -> None:
        # Keras's defaults, which the paper used. Ours are too small for a stack with no normalisation.
        for name, parameter in module.named_parameters(recurse=False):
            if parameter.dim() == 1:
                initialization.zeros_(parameter)
            elif isinstance(module, nn.Embedding):
                initialization.uniform_(parameter, -0.05, 0.05)
            elif "weight" in name:
                initialization.xavier_uniform_(parameter)


def _convolve(tokens: Tensor, convolution: nn.Conv1d) -> Tensor:
    """A causal convolution as matrix products, which spares the transposing and padding that cost more than it."""
    *earlier, current = convolution.weight.unbind(2)
    summed = functional.linear(tokens, current, convolution.bias)
    for distance, weight in enumerate(reversed(earlier), 1):
        summed = summed + functional.pad(functional.linear(tokens, weight), (0, 0, distance, 0))[:, : tokens.shape[1]]
    return summed
