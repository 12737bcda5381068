from hf_absa.models.kinds import MODEL_CLASSES
from hf_absa.training.registry import MODELS


def test_every_model_that_can_be_loaded_can_be_trained_under_the_same_name():
    assert {name: kind.model_class for name, kind in MODELS.items()} == MODEL_CLASSES
    assert [model.config_class.model_type for model in MODEL_CLASSES.values()] == list(MODEL_CLASSES)
