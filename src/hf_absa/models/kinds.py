"""Every kind of model, by the `model_type` in its config."""

from .modeling_absa import GRAPH_FILE, PREDICTOR_FILE, AbsaPreTrainedModel
from .modeling_cnn_attention import CNNAttentionModel
from .modeling_stacked_cae import StackedCAEModel
from .modeling_trf_bert import TRFBertModel

MODEL_CLASSES: dict[str, type[AbsaPreTrainedModel]] = {
    "trf-bert": TRFBertModel,
    "stacked-cae": StackedCAEModel,
    "cnn-attention": CNNAttentionModel,
}
# What only some models' folders hold.
OPTIONAL_FILES = frozenset({GRAPH_FILE, PREDICTOR_FILE}.union(*(model.own_files for model in MODEL_CLASSES.values())))
