"""Aspect-based sentiment analysis for low-resource languages.

Importing the package registers its models with the Auto classes, and the `aspect-sentiment` pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, PreTrainedConfig
from transformers.pipelines import PIPELINE_REGISTRY

from hf_absa.errors import AbsaError
from hf_absa.inference.model_loading import load
from hf_absa.inference.pipeline import AspectSentimentPipeline
from hf_absa.models.configuration_cnn_attention import CNNAttentionConfig
from hf_absa.models.configuration_stacked_cae import StackedCAEConfig
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.kinds import MODEL_CLASSES
from hf_absa.models.modeling_cnn_attention import CNNAttentionModel
from hf_absa.models.modeling_stacked_cae import StackedCAEModel
from hf_absa.models.modeling_trf_bert import TRFBertModel

if TYPE_CHECKING:
    from hf_absa.commands.annotate_dataset import annotate_dataset
    from hf_absa.commands.benchmark import benchmark
    from hf_absa.commands.evaluate import evaluate
    from hf_absa.commands.export import export
    from hf_absa.commands.export_dataset import export_dataset
    from hf_absa.commands.inspect_dataset import inspect_dataset
    from hf_absa.commands.label import label
    from hf_absa.commands.load_dataset import load_dataset
    from hf_absa.commands.predict import predict
    from hf_absa.commands.push import push
    from hf_absa.commands.report import report
    from hf_absa.commands.serve import serve
    from hf_absa.commands.summarize import summarize
    from hf_absa.commands.topics import topics
    from hf_absa.commands.train import train
    from hf_absa.commands.translate_dataset import translate_dataset
    from hf_absa.evaluation.metric import AbsaMetric

__all__ = [
    "AbsaError",
    "AbsaMetric",
    "CNNAttentionConfig",
    "CNNAttentionModel",
    "StackedCAEConfig",
    "StackedCAEModel",
    "TRFBertConfig",
    "TRFBertModel",
    "annotate_dataset",
    "benchmark",
    "evaluate",
    "export",
    "export_dataset",
    "inspect_dataset",
    "label",
    "load",
    "load_dataset",
    "predict",
    "push",
    "report",
    "serve",
    "summarize",
    "topics",
    "train",
    "translate_dataset",
]


def __getattr__(name: str) -> object:
    """Import a command on first use, so that running a model does not wait for the training libraries."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "evaluation.metric" if name == "AbsaMetric" else f"commands.{name}"
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__


for _name, _model in MODEL_CLASSES.items():
    _config = cast(type[PreTrainedConfig], _model.config_class)
    AutoConfig.register(_name, _config)
    AutoModel.register(_config, _model)
    AutoModelForSequenceClassification.register(_config, _model)
PIPELINE_REGISTRY.register_pipeline(
    "aspect-sentiment", AspectSentimentPipeline, pt_model=AutoModelForSequenceClassification, type="text"
)
