"""CNNAttention's recipe: word vectors from a pretrained encoder or from nothing, then the network."""

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.configuration_cnn_attention import CNNAttentionConfig
from hf_absa.models.modeling_cnn_attention import CNNAttentionModel
from hf_absa.models.scores import compute_loss, mix
from hf_absa.processes import from_main_process
from hf_absa.starter.base_encoder import load_encoder
from hf_absa.text.encoding import encode
from hf_absa.text.scripts import main_scripts
from hf_absa.text.tokenizer import spell_tokens
from hf_absa.text.vocabulary import own_tokenizer, prune
from hf_absa.training.classifier import Classifier
from hf_absa.training.encoder import check_reads
from hf_absa.training.examples import Encoded
from hf_absa.training.job import Job, Tuned
from hf_absa.training.settings import CNNAttentionSettings
from hf_absa.training.tfidf_fitting import feature_matrix, fit_linear, fit_tfidf

_VECTOR_SCALE = 0.5
_SHARE_SPREAD = 0.2


def train_cnn_attention(job: Job[CNNAttentionSettings]) -> Tuned:
    settings = job.settings
    if settings.vectors:
        tokenizer, vectors = _pretrained_vectors(settings.vectors, job)
    else:
        tokenizer, vectors = own_tokenizer(job.texts, settings.cleaning), None
    spellings = spell_tokens(tokenizer)
    shared = job.shared_config(tokenizer, spellings)
    train, validation = job.encode(tokenizer, AbsaConfig(**shared))
    tfidf = fit_tfidf(train, spellings, settings)
    config = CNNAttentionConfig(
        features=tfidf.description,
        vocab_size=len(tokenizer),
        embedding_size=settings.embedding_size if vectors is None else vectors.shape[1],
        input_dropout=settings.input_dropout,
        head_dropout=settings.head_dropout,
        tfidf_weights=settings.tfidf_weights,
        aspect_attention=settings.aspect_attention,
        linear_share=settings.linear_share,
        **shared,
    )
    model = CNNAttentionModel(config)
    model.tfidf = tfidf
    if vectors is not None:
        model.embeddings.weight.data = vectors
        model.embeddings.requires_grad_(False)  # trained, they learn the few texts by heart
    groups = [{"params": [one for one in model.parameters() if one.requires_grad], "lr": settings.learning_rate}]
    classifier = Classifier("network", job, model, tokenizer, model.score_with_network, groups)

    def fit_regressions(texts: Encoded) -> None:
        if settings.linear_share:
            model.linear = from_main_process(lambda: fit_linear(feature_matrix(tfidf, texts.tokens), texts)).to(
                model.device
            )

    def refit() -> None:
        final = Encoded.of(job.final_texts(config), tokenizer, config)
        classifier.refit(final)
        fit_regressions(final)

    classifier.fit(train, validation)
    fit_regressions(train)
    if settings.linear_share:
        config.linear_share = from_main_process(lambda: _best_share(model, validation))
    return Tuned(Analyzer(model, tokenizer, "fp32"), refit)


def _best_share(model: CNNAttentionModel, validation: Encoded) -> float:
    """The vectors serve some languages far better than others, so let the held-out texts weigh the two parts."""
    linear = model.linear
    assert linear is not None
    network = validation.scores(model, model.score_with_network)
    regressions = validation.scores(model, lambda input_ids, mask: linear(model.tfidf(input_ids, mask)))
    targets, start = validation.targets.to(model.device), model.config.linear_share

    def cost(share: float) -> float:
        prior = ((share - start) / _SHARE_SPREAD) ** 2 / (2 * len(targets))
        return float(compute_loss(mix(network, regressions, share), targets, model.config)) + prior

    return min((step / 20 for step in range(1, 20)), key=cost)


def _pretrained_vectors(name: str, job: Job[CNNAttentionSettings]) -> tuple[PreTrainedTokenizerFast, Tensor]:
    """Return an encoder's tokenizer cut to these texts' scripts, and its token vectors cut to few dimensions."""
    encoder, tokenizer = load_encoder(name, layers=1)
    tokens = encode(tokenizer, job.texts)
    check_reads(tokens, tokenizer, name)
    used = torch.from_numpy(tokens.ids).unique()
    tokenizer, kept = prune(tokenizer, main_scripts(job.texts), job.settings.vocabulary_size, used.tolist())
    table = torch.nn.functional.normalize(encoder.get_input_embeddings()(torch.tensor(kept)).detach())

    def reduced() -> Tensor:
        # The principal directions of the tokens that these texts use.
        sample = table[torch.searchsorted(torch.tensor(kept), used)]
        centre = sample.mean(0)
        directions = torch.linalg.eigh(torch.cov(sample.T, correction=0)).eigenvectors[
            :, -job.settings.embedding_size :
        ]
        projected = torch.nn.functional.normalize((table - centre) @ directions)
        return projected * _VECTOR_SCALE * projected.shape[1] ** 0.5

    return tokenizer, from_main_process(reduced)
