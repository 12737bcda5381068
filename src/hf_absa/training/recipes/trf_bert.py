"""TRFBert's recipe: the encoder and the forest on the training texts, the fusion on held-out ones."""

import logging
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.fusion import Fusion
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.scores import Scores, compute_loss
from hf_absa.models.sidecar import Sidecar
from hf_absa.processes import from_main_process
from hf_absa.starter.base_encoder import load_encoder
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.training.aspect_names import start_from_names
from hf_absa.training.classifier import Classifier
from hf_absa.training.encoder import check_reads, freeze, window
from hf_absa.training.examples import Encoded
from hf_absa.training.forest_fitting import fit_sidecar
from hf_absa.training.job import Job, Tuned
from hf_absa.training.loop import Objective, Record, Stage
from hf_absa.training.settings import TRFBertSettings

logger = logging.getLogger(__name__)

_FUSION = {"min_steps": 0, "patience": 3, "batch_size": 32, "gradient_accumulation": 1}
_FUSION_RATE = 1e-3
# With fewer held-out texts, a gain could not be told from luck, and the average stands.
_FEWEST_FOR_FUSION = 90
# On few texts, a lucky streak on the checked third would let the network learn the rest by heart.
_TEXTS_A_FUSION_EPOCH, _MOST_FUSION_EPOCHS = 50, 30
# How far the average's weights are expected to lie from their start.
_WEIGHT_SPREAD = 0.2


def train_trf_bert(job: Job[TRFBertSettings]) -> Tuned:
    settings = job.settings
    encoder, tokenizer = load_encoder(settings.encoder, settings.encoder_layers)
    freeze(encoder, settings.trained_layers, settings.train_embeddings)
    spellings = spell_tokens(tokenizer)
    config = TRFBertConfig(
        encoder_config=encoder.config,
        # Unless told, a new config resets its encoder's attention to the slow kind.
        attn_implementation={"encoder_config": encoder.config._attn_implementation},  # type: ignore[call-arg]
        pooling=settings.pooling,
        fusion_input=settings.fusion_input,
        linear_share=settings.linear_share,
        use_forest=False,
        **job.shared_config(tokenizer, spellings, window(encoder)),
    )
    known, held_out = job.encode(tokenizer, config)
    check_reads(known.tokens, tokenizer, settings.encoder)
    model = TRFBertModel(config, encoder)
    if settings.read_names:
        start_from_names(model, tokenizer, known.tokens)

    pretrained = [parameter for parameter in encoder.parameters() if parameter.requires_grad]
    new = [parameter for name, parameter in model.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": pretrained, "lr": settings.learning_rate}, {"params": new, "lr": settings.head_learning_rate}]
    classifier = Classifier("encoder", job, model, tokenizer, model.score_with_encoder, groups)
    classifier.fit(known, held_out)

    def sidecar_of(texts: Encoded) -> Sidecar:
        logger.info("Fitting the forest on %d texts", len(texts.examples))
        sidecar, job.details["forests"] = from_main_process(lambda: fit_sidecar(texts, spellings, settings))
        return sidecar

    def refit() -> None:
        final = Encoded.of(job.final_texts(config), tokenizer, config)
        classifier.refit(final)
        if model.fusion is not None:
            model.set_forest(sidecar_of(final), model.fusion)

    if settings.use_forest:
        sidecar = sidecar_of(known)
        parts = [
            held_out.scores(model, one) for one in (model.score_with_encoder, partial(sidecar.score, config=config))
        ]
        # Frozen, or several processes would wait for its gradients in the last pass.
        model.set_forest(sidecar, fit_fusion(job, config, parts, held_out).requires_grad_(False))
    return Tuned(Analyzer(model, tokenizer, "fp32"), refit)


def fit_fusion(job: Job[TRFBertSettings], config: TRFBertConfig, parts: Sequence[Scores], held_out: Encoded) -> Fusion:
    """Weigh the two parts' scores of the held-out texts; then let the network correct the average, if that helps."""
    device = parts[0].aspect.device
    fusion = Fusion(config).to(device).eval()
    fusion.start_from_average()
    targets = held_out.targets.to(device)
    fusion.weight_shift.data.copy_(from_main_process(lambda: _best_weights(fusion, parts, targets, config)))
    if len(targets) < _FEWEST_FOR_FUSION:
        return fusion

    order = torch.randperm(len(targets), generator=torch.Generator().manual_seed(job.settings.seed))
    checking, learning = order.tensor_split([len(order) // 3])
    checked = held_out.select(checking.tolist())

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
