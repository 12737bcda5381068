"""TRFBert's recipe: the encoder and the forest on the training texts, the fusion on held-out ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from hf_absa.data.schema import Example
from hf_absa.inference.analyzer import Analyzer, encode, pad
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.fusion import Fusion
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.scores import compute_loss
from hf_absa.models.sidecar import Sidecar
from hf_absa.text.tokenizer import spell_tokens, token_settings
from hf_absa.training.encoder import check_reads, load_encoder, window
from hf_absa.training.examples import Encoded, label_settings
from hf_absa.training.forest import fit_sidecar
from hf_absa.training.loop import Record, Stage, fit
from hf_absa.training.settings import Settings, TRFBertSettings

logger = logging.getLogger(__name__)

# Texts up to this quantile of the training lengths are read whole; longer ones by sentence.
_WHOLE_QUANTILE = 0.9
_FUSION = Settings(epochs=30, min_steps=0, batch_size=32, learning_rate=1e-3, schedule="constant")
# With fewer held-out texts, a gain could not be told from luck, and the average stands.
_FEWEST_FOR_FUSION = 90


def train_trf_bert(
    train: Sequence[Example], validation: Sequence[Example], settings: TRFBertSettings, accelerator: Accelerator
) -> tuple[Analyzer, dict[str, Any]]:
    """Return the trained model with its tokenizer, and what to record of the run."""
    labels = label_settings(train, settings)
    logger.info("Loading %s", settings.encoder)
    encoder, tokenizer = load_encoder(settings)
    spellings = spell_tokens(tokenizer)
    config = TRFBertConfig(
        encoder_config=encoder.config,
        max_length=min(settings.max_length, window(encoder)),
        truncate=settings.truncate,
        pooling=settings.pooling,
        fusion_input=settings.fusion_input,
        use_forest=False,
        **labels,
        **token_settings(tokenizer, spellings, encode(tokenizer, [one["text"] for one in train])),
    )
    known, held_out = (Encoded.of(examples, tokenizer, config) for examples in (train, validation))
    check_reads(known.token_ids, tokenizer, settings.encoder)
    usual_length = np.quantile([len(ids) for ids in known.token_ids], _WHOLE_QUANTILE)
    config.whole_length = min(int(usual_length), config.max_length)
    model = TRFBertModel(config, encoder)

    logger.info("Fitting the forest")
    sidecar, forests = fit_sidecar(known, spellings, settings)
    history = {"encoder": _fit_encoder(model, known, held_out, settings, accelerator)}
    fusion = Fusion(config).to(model.device)
    fusion.start_from_average()
    if len(validation) >= _FEWEST_FOR_FUSION:
        history["fusion"] = _fit_fusion(fusion, model, sidecar, held_out, settings.seed, accelerator)
    model.set_forest(sidecar, fusion)
    return Analyzer(model.requires_grad_().eval(), tokenizer), {"history": history, "forests": forests}


def _fit_encoder(
    model: TRFBertModel, known: Encoded, held_out: Encoded, settings: Settings, accelerator: Accelerator
) -> list[Record]:
    if model.config.single_label:
        known = known.one_for_each_label()

    def loss(module: nn.Module, rows: list[int]) -> Tensor:
        batch = known.select(rows)
        return module(*pad(batch.token_ids, model.device), labels=batch.targets.to(model.device)).loss

    def validate() -> Record:
        with accelerator.autocast():
            return held_out.validation_record(held_out.scores(model, model.score_with_encoder))

    pretrained = [parameter for parameter in model.encoder.parameters() if parameter.requires_grad]
    new = [parameter for name, parameter in model.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": pretrained, "lr": settings.learning_rate}, {"params": new, "lr": settings.head_learning_rate}]
    lengths = [len(ids) for ids in known.token_ids]
    return fit(Stage("encoder", model, lengths, loss, validate, groups), settings, accelerator)


def _fit_fusion(
    fusion: Fusion, model: TRFBertModel, sidecar: Sidecar, held_out: Encoded, seed: int, accelerator: Accelerator
) -> list[Record]:
    """Learn on two thirds of the held-out texts, for as long as that helps on the other third."""
    scorers = (model.score_with_encoder, partial(sidecar.score, config=model.config))
    parts = [held_out.scores(model, scorer) for scorer in scorers]
    targets = held_out.targets.to(model.device)
    order = torch.randperm(len(targets), generator=torch.Generator().manual_seed(seed))
    checking, learning = order.tensor_split([len(order) // 3])
    checked = held_out.select(checking.tolist())

    def loss(module: nn.Module, rows: list[int]) -> Tensor:
        batch = learning[rows]
        return compute_loss(module(*(part.select(batch) for part in parts)), targets[batch], model.config)

    def validate() -> Record:
        return checked.validation_record(fusion(*(part.select(checking) for part in parts)))

    groups = [{"params": list(fusion.parameters()), "lr": _FUSION.learning_rate}]
    stage = Stage("fusion", fusion, [1] * len(learning), loss, validate, groups, refines=True)
    return fit(stage, replace(_FUSION, seed=seed), accelerator)
