"""Aspect-based sentiment analysis for low-resource languages.

Importing the package registers its models with the Auto classes, and the `aspect-sentiment` pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification
from transformers.pipelines import PIPELINE_REGISTRY

from hf_absa.errors import AbsaError
from hf_absa.inference.loading import load
from hf_absa.inference.pipeline import AspectSentimentPipeline
from hf_absa.models.configuration_cnn_attention import CNNAttentionConfig
from hf_absa.models.configuration_stacked_cae import StackedCAEConfig
from hf_absa.models.configuration_trf_bert import TRFBertConfig
from hf_absa.models.modeling_cnn_attention import CNNAttentionModel
from hf_absa.models.modeling_stacked_cae import StackedCAEModel
from hf_absa.models.modeling_trf_bert import TRFBertModel

if TYPE_CHECKING:
    from hf_absa.benchmarking.run import benchmark
    from hf_absa.data.export import export_dataset
    from hf_absa.data.inspection import inspect_dataset
    from hf_absa.data.loading import load_dataset
    from hf_absa.data.translation import translate_dataset
    from hf_absa.evaluation.metric import AbsaMetric
    from hf_absa.evaluation.scoring import evaluate
    from hf_absa.exporting.run import export
    from hf_absa.hub.upload import push
    from hf_absa.inference.prediction import predict
    from hf_absa.reporting.page import report
    from hf_absa.training.run import train

__all__ = [
    "AbsaError",
    "AbsaMetric",
    "CNNAttentionConfig",
    "CNNAttentionModel",
    "StackedCAEConfig",
    "StackedCAEModel",
    "TRFBertConfig",
    "TRFBertModel",
    "benchmark",
    "evaluate",
    "export",
    "export_dataset",
    "inspect_dataset",
    "load",
    "load_dataset",
    "predict",
    "push",
    "report",
    "train",
    "translate_dataset",
]

# Imported on first use, so that running a model does not wait for the training libraries.
_LAZY = {
    "AbsaMetric": "evaluation.metric",
    "benchmark": "benchmarking.run",
    "evaluate": "evaluation.scoring",
    "export": "exporting.run",
    "export_dataset": "data.export",
    "inspect_dataset": "data.inspection",
    "load_dataset": "data.loading",
    "predict": "inference.prediction",
    "push": "hub.upload",
    "report": "reporting.page",
    "train": "training.run",
    "translate_dataset": "data.translation",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


for _config, _model in (
    (TRFBertConfig, TRFBertModel),
    (StackedCAEConfig, StackedCAEModel),
    (CNNAttentionConfig, CNNAttentionModel),
):
    AutoConfig.register(_config.model_type, _config)
    AutoModel.register(_config, _model)
    AutoModelForSequenceClassification.register(_config, _model)
PIPELINE_REGISTRY.register_pipeline(
    "aspect-sentiment", AspectSentimentPipeline, pt_model=AutoModelForSequenceClassification, type="text"
)
