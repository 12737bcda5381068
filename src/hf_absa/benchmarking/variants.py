"""TRFBert's parts alone, or with other partners, from one run of its encoder."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from hf_absa.benchmarking.experiment import OWN_FOREST, Variant
from hf_absa.data.dataset_loading import Splits
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError
from hf_absa.evaluation.classifiers import Classifiers, Features
from hf_absa.evaluation.tuning import choose_threshold
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.fusion import Fusion
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.scores import Scores, to_logits
from hf_absa.training.examples import Encoded
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.recipes.trf_fusion import fit_fusion
from hf_absa.training.settings import Settings
from hf_absa.training.tfidf_fitting import feature_matrix


class Variants:
    """Scores a run's variants. As with the hybrid, each is tuned before the refit, and tested after it.

    Attributes:
        seconds: What each took beyond the encoder's training.
    """

    def __init__(self, variants: Sequence[Variant], fold: Splits, settings: Settings) -> None:
        self.variants, self.test_texts = variants, fold["test"]
        self.job: Job[Any] = Job(fold["train"], fold["validation"], settings, create_accelerator(settings.precision))
        self.seconds: dict[str, float] = defaultdict(float)
        self._fusions: dict[str, Fusion] = {}
        self._configs: dict[str, AbsaConfig] = {}

    def tune(self, analyzer: Analyzer) -> None:
        job = self.job
        config = cast(TRFBertConfig, analyzer.config)
        if not config.use_forest:
            raise AbsaError("Variants need use_forest")
        for name, parts, validation in self._parts(analyzer, job.train, job.validation):
            if len(parts) > 1:
                self._fusions[name] = fit_fusion(job, config, parts, validation)
            own = copy(config)
            own.threshold = AbsaConfig.threshold  # the search starts from the default, as the hybrid's did
            if not own.single_label:
                own.threshold = choose_threshold(self._logits(name, parts, config), job.validation, own)
            self._configs[name] = own

    def test(self, analyzer: Analyzer) -> Iterator[tuple[str, Tensor, AbsaConfig]]:
        """Yield each variant's name, its logits for the test texts, and its config."""
        for name, parts, _ in self._parts(analyzer, self.job.final_texts(analyzer.config), self.test_texts):
            yield name, self._logits(name, parts, analyzer.config), self._configs[name]

    def _parts(
        self, analyzer: Analyzer, train_texts: Sequence[Example], asked_texts: Sequence[Example]
    ) -> Iterator[tuple[str, list[Scores], Encoded]]:
        model = cast(TRFBertModel, analyzer.model)
        train, asked = (Encoded.of(texts, analyzer.tokenizer, model.config) for texts in (train_texts, asked_texts))
        encoder = asked.scores(model, model.score_with_encoder)
        for variant in self.variants:
            started = time.perf_counter()
            partner = [] if variant.partner is None else [_partner_scores(variant, model, train, asked)]
            yield variant.name, [encoder, *partner] if variant.encoder or not partner else partner, asked
            self.seconds[variant.name] += time.perf_counter() - started

    @torch.no_grad()
    def _logits(self, name: str, parts: list[Scores], config: AbsaConfig) -> Tensor:
        return to_logits(self._fusions[name](*parts) if len(parts) > 1 else parts[0], config).cpu()


def _partner_scores(variant: Variant, model: TRFBertModel, train: Encoded, asked: Encoded) -> Scores:
    sidecar = model.sidecar
    assert sidecar is not None
    if variant.partner == OWN_FOREST:
        return asked.scores(model, partial(sidecar.score, config=model.config))

    @torch.no_grad()
    def features(texts: Encoded) -> Features:
        if variant.features == "tfidf":
            return feature_matrix(sidecar.tfidf, texts.tokens)
        input_ids, mask = (part[:, : model.config.max_length] for part in texts.tokens.padded(model.device))
        if variant.features == "token-ids":
            return np.pad(input_ids.cpu().numpy(), ((0, 0), (0, model.config.max_length - input_ids.shape[1])))
        weights = mask / mask.sum(1, keepdim=True)
        table = model.get_input_embeddings().get_parameter("weight")
        return torch.nn.functional.embedding_bag(input_ids, table, mode="sum", per_sample_weights=weights).cpu().numpy()

    fitted = Classifiers(str(variant.partner), features(train), train.examples, model.config)
    return Scores(*(part.clamp(-5, 5).to(model.device) for part in fitted.scores(features(asked))))
