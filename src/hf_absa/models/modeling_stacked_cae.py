"""StackedCAE: TF-IDF through the encoder half of a stack of contractive auto-encoders."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import initialization

from .configuration_stacked_cae import StackedCAEConfig
from .head import AbsaHead
from .modeling_absa import NOTHING_COMPUTED, AbsaPreTrainedModel, Computed, Parts
from .reading import Reading
from .sparse import SparseRows, coverage_of, times
from .tfidf import Tfidf


class ContractiveLayer(nn.Module):
    """An encoder layer that takes dense or sparse rows."""

    def __init__(self, inputs: int, outputs: int, activation: str) -> None:
        super().__init__()
        self.activation = activation
        self.weight = nn.Parameter(torch.empty(inputs, outputs))
        self.bias = nn.Parameter(torch.empty(outputs))

    def reset_parameters(self) -> None:
        initialization.xavier_uniform_(self.weight)
        initialization.constant_(self.bias, 0.1)  # so that no ReLU starts dead

    def forward(self, inputs: Tensor | SparseRows) -> Tensor:
        return getattr(torch, self.activation)(times(inputs, self.weight) + self.bias)

    def penalty(self, outputs: Tensor) -> Tensor:
        """Return the mean squared Frobenius norm of the Jacobian at the inputs that gave these outputs."""
        slopes = outputs * (1 - outputs) if self.activation == "sigmoid" else (outputs > 0).to(outputs.dtype)
        return (slopes.square().mean(0) * self.weight.square().sum(0)).sum()


class StackedCAEModel(AbsaPreTrainedModel):
    """The stacked contractive auto-encoder (doi 10.1007/s12652-022-03760-w), without its decoder."""

    config: StackedCAEConfig
    cpu_token_budget = 262144  # it pays for words, not for padding

    def __init__(self, config: StackedCAEConfig) -> None:
        super().__init__(config)
        self.tfidf = Tfidf(**config.features or {})
        sizes = [config.input_size, *config.hidden_sizes]
        self.layers = nn.ModuleList(ContractiveLayer(*pair, config.activation) for pair in pairwise(sizes))
        self.head = AbsaHead(config, sizes[-1], config.head_dropout)
        self.post_init()

    def inputs(self, input_ids: Tensor, mask: Tensor) -> Tensor | SparseRows:
        if self.config.input_form == "vocabulary":
            return self.tfidf(input_ids, mask)
        weights = self.tfidf.by_position(input_ids, mask)[:, 1 : 1 + self.config.input_size]
        return functional.pad(weights, (0, self.config.input_size - weights.shape[1]))

    def activations(self, inputs: Tensor | SparseRows) -> list[Tensor]:
        """Return each layer's outputs."""
        if self.training and isinstance(inputs, SparseRows):
            inputs = inputs._replace(values=functional.dropout(inputs.values, self.config.input_dropout))
        outputs = []
        for layer in self.layers:
            outputs.append(inputs := layer(inputs))
        return outputs

    def parts(self) -> Parts:
        return Parts(self.tfidf, checks_coverage=True)

    def read_segments(self, input_ids: Tensor, mask: Tensor, computed: Computed = NOTHING_COMPUTED) -> Reading:
        inputs = self.inputs(input_ids, mask) if computed.features is None else computed.features
        return Reading(self.head(self.activations(inputs)[-1][:, None]), coverage_of(inputs))

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, ContractiveLayer):
            module.reset_parameters()
        elif isinstance(module, nn.Linear):
            initialization.xavier_uniform_(module.weight)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        else:
            super()._init_weights(module)
