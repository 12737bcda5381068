"""Fitting TRFBert's fusion, on texts that neither the encoder nor the forest has learned."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.fusion import Fusion
from hf_absa.models.scores import Scores, compute_loss
from hf_absa.processes import from_main_process
from hf_absa.training.examples import Encoded
from hf_absa.training.job import Job
from hf_absa.training.loop import Objective, Record, Stage
from hf_absa.training.settings import TRFBertSettings

_FUSION = {"min_steps": 0, "patience": 3, "batch_size": 32, "gradient_accumulation": 1}
_FUSION_RATE = 1e-3
# With fewer held-out texts, a gain could not be told from luck, and the average stands.
_FEWEST_FOR_FUSION = 90
# On few texts, a lucky streak on the checked third would let the network learn the rest by heart.
_TEXTS_A_FUSION_EPOCH, _MOST_FUSION_EPOCHS = 50, 30
# How far the average's weights are expected to lie from their start.
_WEIGHT_SPREAD = 0.2


def fit_fusion(
    job: Job[TRFBertSettings], config: TRFBertConfig, parts: Sequence[Scores], validation: Encoded
) -> Fusion:
    """Weigh the two parts' scores of the held-out texts; then let the network correct the average, if that helps."""
    device = parts[0].aspect.device
    fusion = Fusion(config).to(device).eval()
    fusion.start_from_average()
    targets = validation.targets.to(device)
    fusion.weight_shift.data.copy_(from_main_process(lambda: _best_weights(fusion, parts, targets, config)))
    if len(targets) < _FEWEST_FOR_FUSION:
        return fusion

    order = torch.randperm(len(targets), generator=torch.Generator().manual_seed(job.settings.seed))
    checking, learning = order.tensor_split([len(order) // 3])
    checked = validation.select(checking.tolist())

    def loss(rows: list[int]) -> Tensor:
        batch = learning[rows]
        return compute_loss(fusion(*(part.select(batch) for part in parts)), targets[batch], config)

    def validate() -> Record:
        return checked.validation_record(fusion(*(part.select(checking) for part in parts)))

    fusion.weight_shift.requires_grad_(False)
    groups = [{"params": [one for one in fusion.parameters() if one.requires_grad], "lr": _FUSION_RATE}]
    stage = Stage("fusion", Objective(loss, fusion), [1] * len(learning), validate, groups, refines=True)
    epochs = job.settings.fusion_epochs or min(len(targets) // _TEXTS_A_FUSION_EPOCH, _MOST_FUSION_EPOCHS)
    job.fit(stage, epochs=epochs, schedule="constant", **_FUSION)
    return fusion


@torch.enable_grad()
def _best_weights(fusion: Fusion, parts: Sequence[Scores], targets: Tensor, config: TRFBertConfig) -> Tensor:
    """Four numbers can be fitted on few texts, and a prior holds them near their start on fewer still."""
    optimizer = torch.optim.LBFGS([fusion.weight_shift], line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        fusion.zero_grad()
        prior = (fusion.weight_shift / _WEIGHT_SPREAD).square().sum() / (2 * len(targets))
        (loss := compute_loss(fusion(*parts), targets, config) + prior).backward()
        return loss.detach()

    optimizer.step(closure)
    fusion.zero_grad()
    return fusion.weight_shift.detach().cpu()
