"""One entry for each model. Nothing else in the package asks which kind a model is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.models.modeling_cnn_attention import CNNAttentionModel
from hf_absa.models.modeling_stacked_cae import StackedCAEModel
from hf_absa.models.modeling_trf_bert import TRFBertModel
from hf_absa.training.job import Job, Tuned
from hf_absa.training.recipes.cnn_attention import train_cnn_attention
from hf_absa.training.recipes.stacked_cae import train_stacked_cae
from hf_absa.training.recipes.trf_bert import starter_fits, train_trf_bert
from hf_absa.training.settings import CNNAttentionSettings, Settings, StackedCAESettings, TRFBertSettings

Values = dict[str, object]


@dataclass(frozen=True)
class ModelKind:
    """All that is particular to one model.

    Attributes:
        title: Its name in a card.
        summary: What it is, in a card.
        paper: A Markdown link to its publication.
        model_class: It also says which files a saved model needs, and how the model is exported.
        settings: The groups of settings that it has.
        recipe: Trains it.
        defaults: Its values for the shared groups, where they are not the groups' own.
        presets: Each preset's changes to those.
        paper_datasets: The `paper` preset's further changes for one of the paper's datasets.
        starter_fits: Whether these settings let it begin from the starter.
        pretrains: Whether it learns from unlabelled texts with no teacher.
    """

    title: str
    summary: str
    paper: str
    model_class: type[AbsaPreTrainedModel]
    settings: type[Settings]
    recipe: Callable[[Job[Any]], Tuned]
    defaults: Values
    presets: dict[str, Values]
    paper_datasets: dict[str, Values] = field(default_factory=dict)
    starter_fits: Callable[[Any], bool] = lambda _: False
    pretrains: bool = False


_EVERY_PAPER: Values = {
    "task": "aspect",
    "single_aspect": True,
    "truncate": True,
    "min_steps": 0,
    "batch_size": 32,
    "weight_decay": 0.0,
    "schedule": "constant",
    "ngram_sizes": (0,),
    "min_texts": 1,
    "norm_power": 1.0,
    "weigh_by_labels": False,
    "token_dropout": 0.0,
    "plain_share": 0.0,
    "favour_rare": 0.0,
    "romanised_share": 0.0,
    "refit": False,
}
_SMALL_MODEL: Values = {"max_length": 128, "patience": 20, "precision": "fp32"}

MODELS = {
    "trf-bert": ModelKind(
        title="TRFBert",
        summary="a transformer encoder and a random forest, fused by a small network",
        paper="[doi 10.1371/journal.pone.0308050](https://doi.org/10.1371/journal.pone.0308050)",
        model_class=TRFBertModel,
        settings=TRFBertSettings,
        recipe=train_trf_bert,
        starter_fits=starter_fits,
        defaults={"norm_power": 0.0, "token_dropout": 0.1, "plain_share": 0.3, "romanised_share": 0.25},
        presets={
            "fast": {},
            "fastest": {"encoder_layers": 3},
            "best": {"encoder_layers": None, "trained_layers": 8, "learning_rate": 6e-5, "trees": 200},
            "paper": _EVERY_PAPER
            | {
                "encoder": "google-bert/bert-base-multilingual-cased",
                "starter": False,
                "encoder_layers": None,
                "trained_layers": None,
                "train_embeddings": True,
                "pooling": "first",
                "read_names": False,
                "epochs": 10,
                "learning_rate": 2e-5,
                "head_learning_rate": 2e-5,
                "max_features": 1000,
                "max_depth": 10,
                "min_samples_leaf": 1,
                "balance_polarities": False,
                "linear_share": 0.0,
                "fusion_input": "class",
                "fusion_epochs": 30,
            },
        },
    ),
    "stacked-cae": ModelKind(
        title="StackedCAE",
        summary="a stack of contractive auto-encoders over TF-IDF features",
        paper="[doi 10.1007/s12652-022-03760-w](https://doi.org/10.1007/s12652-022-03760-w)",
        model_class=StackedCAEModel,
        settings=StackedCAESettings,
        recipe=train_stacked_cae,
        pretrains=True,
        defaults=_SMALL_MODEL
        | {"epochs": 16, "batch_size": 64, "learning_rate": 0.02, "input_dropout": 0.6, "head_dropout": 0.0},
        presets={
            "fast": {},
            "best": {"hidden_sizes": (128, 96), "epochs": 40, "pretraining_epochs": 5, "max_features": 40_000},
            "paper": _EVERY_PAPER
            | {
                "cleaning": "cae",
                "weighting": "augmented",
                "norm_power": 0.0,
                "input_form": "word_order",
                "hidden_sizes": (30, 15),
                "epochs": 100,
                "patience": 100,
                "pretraining_epochs": 100,
                "learning_rate": 1e-3,
                "contraction": 1e-4,
                "fine_tuning_contraction": 0.0,
                "input_dropout": 0.0,
            },
        },
        # The paper sizes its network for each dataset. Other data gets Cricket's sizes.
        paper_datasets={"restaurant": {"input_size": 51, "hidden_sizes": (20, 10)}},
    ),
    "cnn-attention": ModelKind(
        title="CNN with attention",
        summary="a convolutional network with attention",
        paper="[arXiv 2405.19575](https://arxiv.org/abs/2405.19575)",
        model_class=CNNAttentionModel,
        settings=CNNAttentionSettings,
        recipe=train_cnn_attention,
        defaults=_SMALL_MODEL | {"epochs": 12, "batch_size": 32, "learning_rate": 5e-3, "linear_share": 0.65},
        presets={
            "fast": {},
            "best": {"embedding_size": 384, "vocabulary_size": 40_000, "epochs": 16},
            "paper": _EVERY_PAPER
            | {
                "cleaning": "cnn",
                "vectors": None,
                "embedding_size": 128,
                "epochs": 30,
                "patience": 5,
                "learning_rate": 1e-3,
                "input_dropout": 0.0,
                "head_dropout": 0.5,
                "tfidf_weights": True,
                "aspect_attention": False,
                "linear_share": 0.0,
            },
        },
    ),
}


def kind_of(settings: Settings) -> ModelKind:
    return next(kind for kind in MODELS.values() if isinstance(settings, kind.settings))
