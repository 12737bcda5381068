"""StackedCAE's recipe: pre-train each layer as an auto-encoder, then fine-tune without the decoders."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast

from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.configuration_stacked_cae import StackedCAEConfig
from hf_absa.models.modeling_stacked_cae import ContractiveLayer, StackedCAEModel
from hf_absa.models.scores import Scores
from hf_absa.models.sparse import SparseRows
from hf_absa.text.encoding import Tokens, encode
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.text.vocabulary import own_tokenizer
from hf_absa.training.classifier import Classifier
from hf_absa.training.examples import Encoded
from hf_absa.training.job import Job, Tuned
from hf_absa.training.loop import Objective, Record, Stage
from hf_absa.training.settings import StackedCAESettings
from hf_absa.training.tfidf_fitting import fit_tfidf

_VALIDATED_TEXTS = 256
# More texts need less holding back, as with any prior.
_FULLY_CONTRACTED_TEXTS = 2000


def train_stacked_cae(job: Job[StackedCAESettings]) -> Tuned:
    settings = job.settings
    tokenizer = own_tokenizer(job.texts, settings.cleaning)
    spellings = spell_tokens(tokenizer)
    shared = job.shared_config(tokenizer, spellings)
    train, validation = job.encode(tokenizer, AbsaConfig(**shared))
    texts = encode(tokenizer, job.texts)
    tfidf = fit_tfidf(train, spellings, settings, texts)
    config = StackedCAEConfig(
        features=tfidf.description,
        input_form=settings.input_form,
        input_size=len(tfidf.terms) if settings.input_form == "vocabulary" else settings.input_size,
        hidden_sizes=settings.hidden_sizes,
        activation=settings.activation,
        input_dropout=settings.input_dropout,
        head_dropout=settings.head_dropout,
        **shared,
    )
    model = StackedCAEModel(config)
    model.tfidf = tfidf
    model.to(job.accelerator.device)

    depth = len(model.layers)
    spans = {"stacked": [(index, index + 1) for index in range(depth)], "end-to-end": [(0, depth)], "none": []}
    for first, end in spans[settings.pretraining]:
        _pretrain(job, model, first, end, texts, validation.tokens.select(slice(_VALIDATED_TEXTS)))
    classifier = _classifier(job, model, tokenizer)
    pretrained = deepcopy(model.state_dict())
    classifier.fit(train, validation)

    def refit() -> None:
        # A short pass over the new texts makes this network worse, and a whole run takes seconds.
        classifier.repeat(Encoded.of(job.final_texts(config), tokenizer, config), pretrained)

    return Tuned(Analyzer(model, tokenizer, "fp32"), refit)


def _penalty(layers: Sequence[ContractiveLayer], outputs: Sequence[Tensor]) -> Tensor:
    return torch.stack([layer.penalty(output) for layer, output in zip(layers, outputs, strict=True)]).sum()


def _pretrain(
    job: Job[StackedCAESettings], model: StackedCAEModel, first: int, end: int, texts: Tokens, validation: Tokens
) -> None:
    """Train these layers to reconstruct their input, through a decoder that mirrors them."""
    settings, every_layer = job.settings, list(model.layers)
    layers: list[Any] = every_layer[first:end]
    shapes = [layer.weight.shape for layer in layers]
    inner = [ContractiveLayer(outputs, inputs, settings.activation) for inputs, outputs in reversed(shapes[1:])]
    for layer in inner:
        layer.reset_parameters()
    # From zero: most targets are zero, and random outputs would be silenced by killing the ReLUs.
    last = nn.Linear(shapes[0][1], shapes[0][0])
    for parameter in last.parameters():
        nn.init.zeros_(parameter)
    decoder = nn.Sequential(*inner, last)

    def loss(tokens: Tokens) -> Tensor:
        with torch.no_grad():
            inputs = model.inputs(*tokens.padded(model.device))
            for lower in every_layer[:first]:
                inputs = lower(inputs)
        target = inputs.dense() if isinstance(inputs, SparseRows) else inputs
        outputs = []
        for layer in layers:
            outputs.append(inputs := layer(inputs))
        error = nn.functional.mse_loss(decoder(outputs[-1]).float(), target.float(), reduction="sum") / len(tokens)
        return error + settings.contraction * _penalty(layers, outputs)

    def validate() -> Record:
        return {"validation_loss": float(loss(validation))}

    objective = Objective(lambda rows: loss(texts.select(rows)), *layers, decoder)
    name = f"auto-encoder {end}" if end - first == 1 else "auto-encoder"
    groups = [{"params": list(objective.parameters()), "lr": settings.pretraining_learning_rate}]
    job.fit(Stage(name, objective, [1] * len(texts), validate, groups), epochs=settings.pretraining_epochs, min_steps=0)


def _classifier(job: Job[StackedCAESettings], model: StackedCAEModel, tokenizer: PreTrainedTokenizerFast) -> Classifier:
    outputs: list[Tensor] = []
    weight = job.settings.fine_tuning_contraction * min(1, _FULLY_CONTRACTED_TEXTS / len(job.train))

    def scorer(input_ids: Tensor, mask: Tensor) -> Scores:
        outputs[:] = model.activations(model.inputs(input_ids, mask))
        return model.head(outputs[-1][:, None])

    def penalty() -> Tensor:
        return weight * _penalty(list(model.layers), outputs)  # type: ignore[arg-type]

    groups = [{"params": list(model.parameters()), "lr": job.settings.learning_rate}]
    return Classifier("classifier", job, model, tokenizer, scorer, groups, penalty)
