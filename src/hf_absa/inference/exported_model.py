"""An exported graph behind a model's interface, so that long texts are cut and pooled as ever."""

import onnxruntime
import torch
from torch import Tensor

from hf_absa.errors import first_line
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.models.scores import Scores

# Its kernel is several times slower than the two that it replaces.
_SLOW_FUSIONS = ["SkipLayerNormFusion"]


class ExportedModel(AbsaPreTrainedModel):
    """It runs on the CPU."""

    _supports_sdpa = True

    def __init__(self, config: AbsaConfig, graph: str) -> None:
        super().__init__(config)
        self.anchor = torch.nn.Parameter(torch.zeros(1))  # `device` and `dtype` are read off a parameter
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = 3
        try:
            self.session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
            )
        except Exception as error:  # its errors share no base class
            raise ValueError(f"its graph is damaged ({first_line(error)[-120:]})") from error
        self.eval()

    def score_segments(self, input_ids: Tensor, mask: Tensor) -> Scores:
        inputs = {"input_ids": input_ids.numpy(), "attention_mask": mask.long().numpy()}
        return Scores(*map(torch.from_numpy, self.session.run(["aspect_logits", "polarity_logits"], inputs)))
