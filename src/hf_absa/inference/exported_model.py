"""An exported graph behind a model's interface, so that `load` and the pipelines take it."""

import torch
from torch import Tensor

from hf_absa.inference.sessions import GRAPH_TOKEN_BUDGET, ExportedGraph
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import NOTHING_COMPUTED, AbsaPreTrainedModel, Computed
from hf_absa.models.reading import Reading


class ExportedModel(AbsaPreTrainedModel):
    """It runs on the CPU, whatever device its inputs are on."""

    _supports_sdpa = True
    cpu_token_budget = GRAPH_TOKEN_BUDGET

    def __init__(self, config: AbsaConfig, graph: str) -> None:
        super().__init__(config)
        self.anchor = torch.nn.Parameter(torch.zeros(1))  # `device` and `dtype` are read off a parameter
        self.graph = ExportedGraph(graph, torch.get_num_threads())
        self.eval()

    @property
    def gives_support(self) -> bool:
        return "support" in self.graph.outputs

    def read_segments(self, input_ids: Tensor, mask: Tensor, computed: Computed = NOTHING_COMPUTED) -> Reading:
        reading = self.graph(input_ids.cpu().numpy(), mask.cpu().numpy())
        return reading.converted(lambda array: torch.as_tensor(array, device=input_ids.device))
