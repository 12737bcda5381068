"""TRFBert's recipe: the encoder and the forest on the training texts, the fusion on the validation texts."""

import logging
from collections.abc import Sequence
from functools import partial

from transformers import PreTrainedTokenizerFast

from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.models.sidecar import Sidecar
from hf_absa.processes import from_main_process
from hf_absa.starter.adapter import load_starter
from hf_absa.starter.base_encoder import LABSE, load_encoder
from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.text.vocabulary import cut_vocabulary
from hf_absa.training.aspect_names import start_from_names, start_from_starter
from hf_absa.training.classifier import Classifier
from hf_absa.training.encoder import check_reads, freeze, window
from hf_absa.training.examples import Encoded
from hf_absa.training.forest_fitting import fit_sidecar
from hf_absa.training.job import Job, Tuned
from hf_absa.training.recipes.trf_fusion import fit_fusion
from hf_absa.training.recipes.trf_starter import LONG_TEXT_PENALTIES, for_starter, forest_trust
from hf_absa.training.settings import TRFBertSettings

logger = logging.getLogger(__name__)

# Without the starter, more layers than this gain nothing.
_PLAIN_LAYERS = 6


def starter_fits(settings: TRFBertSettings) -> bool:
    return settings.starter and settings.encoder == LABSE and settings.pooling == "attention"


def train_trf_bert(job: Job[TRFBertSettings]) -> Tuned:
    settings = job.settings
    model, tokenizer, spellings = _initial_model(job)
    analyzer, config = Analyzer(model, tokenizer, "fp32"), model.config
    if not job.train:
        return Tuned(analyzer, lambda: None)

    train, validation = job.encode(tokenizer, config)
    freeze(model.encoder, settings.trained_layers, settings.train_embeddings)
    pretrained = [parameter for parameter in model.encoder.parameters() if parameter.requires_grad]
    new = [parameter for name, parameter in model.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": pretrained, "lr": settings.learning_rate}, {"params": new, "lr": settings.head_learning_rate}]
    classifier = Classifier("encoder", job, model, tokenizer, model.score_with_encoder, groups)
    if job.from_starter:
        classifier = for_starter(classifier, model)
    classifier.fit(train, validation)
    model.round_weights()

    def sidecar_of(texts: Encoded) -> Sidecar:
        logger.info("Fitting the forest on %d texts", len(texts.examples))
        sidecar, job.details["forests"] = from_main_process(lambda: fit_sidecar(texts, spellings, settings))
        return sidecar

    def refit() -> None:
        final = Encoded.of(job.final_texts(config), tokenizer, config)
        classifier.refit(final)
        model.round_weights()
        if model.fusion is not None:
            model.set_forest(sidecar_of(final), model.fusion)

    if settings.use_forest:
        if job.from_starter:
            config.forest_trust = forest_trust(train.select(range(len(job.originals))))
        sidecar = sidecar_of(train)
        scorers = (model.score_with_encoder, partial(sidecar.score, config=config))
        parts = [validation.scores(model, scorer) for scorer in scorers]
        # Frozen, or several processes would wait for its gradients in the last pass.
        model.set_forest(sidecar, fit_fusion(job, config, parts, validation).requires_grad_(False))
    return Tuned(analyzer, refit)


def _initial_model(job: Job[TRFBertSettings]) -> tuple[TRFBertModel, PreTrainedTokenizerFast, list[str]]:
    """Return the model before it sees a label, with its tokenizer and the spelling of each token."""
    settings, layers = job.settings, job.settings.encoder_layers
    if layers == "auto":
        layers = None if job.from_starter else _PLAIN_LAYERS
    if job.from_starter and (layers not in job.starters or settings.train_embeddings):
        job.starters[layers] = load_starter(layers)
    starter = job.starters[layers].copy() if job.from_starter else None
    encoder, tokenizer = (starter.encoder, starter.tokenizer) if starter else load_encoder(settings.encoder, layers)
    needed: Sequence[int] = ()
    if starter:
        # Now, while its tokenizer still matches its vectors.
        names = starter.name_vectors({name: job.aspects.get(name, "") for name in job.labels["aspects"]})
        needed = starter.own_token_ids
    tokenizer = cut_vocabulary(encoder, tokenizer, job.texts, needed=needed)
    tokens, spellings = encode(tokenizer, job.texts), spell_tokens(tokenizer)
    check_reads(tokens, tokenizer, settings.encoder)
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
    model = TRFBertModel(config, encoder)
    if starter:
        start_from_starter(model, starter.head, names)
        config.long_text_penalties = LONG_TEXT_PENALTIES
    elif settings.read_names:
        start_from_names(model, tokenizer, tokens.select(slice(len(job.train))))
    model.round_weights()
    return model, tokenizer, spellings
