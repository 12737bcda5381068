"""Loading weights that must be whole."""

from typing import Any

from transformers import PreTrainedModel


def load_whole(auto_class: Any, name: str, optional: tuple[str, ...] = (), **options: Any) -> PreTrainedModel:
    """Call `from_pretrained`, which would fill a missing weight with noise. Weights named `optional` may be absent."""
    model, report = auto_class.from_pretrained(name, output_loading_info=True, **options)
    if missing := [key for key in report["missing_keys"] if not key.startswith(optional)]:
        raise ValueError(f"its weights lack {min(missing)}")
    return model
