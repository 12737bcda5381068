"""`load`: open a saved model."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import cached_file

from hf_absa.errors import AbsaError, first_line
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.names import is_repository
from hf_absa.pretrained import load_whole
from hf_absa.processes import join_group
from hf_absa.storage.folder import GRAPH_FILE

Model: TypeAlias = str | os.PathLike[str] | Analyzer


def load(model: Model, *, device: str | None = None, precision: str = "auto", **options: Any) -> Analyzer:
    """Open a saved or exported model, on the GPU if there is one. `options` go to `from_pretrained`."""
    if isinstance(model, Analyzer):
        return model
    name = str(model)
    if not (Path(name, options.get("subfolder", ""), "config.json").is_file() or is_repository(name)):
        raise AbsaError(f"{name} is not a saved model: expected a folder with a config.json, or OWNER/NAME on the Hub")
    options["trust_remote_code"] = False
    try:
        config = AutoConfig.from_pretrained(name, **options)
        if not isinstance(config, AbsaConfig):
            raise ValueError(f"it is a {config.model_type} model, not one trained by hf-absa")
        tokenizer = AutoTokenizer.from_pretrained(name, config=config, **options)
        if config.exported:
            from hf_absa.inference.exported_model import ExportedModel  # ONNX Runtime is slow to import

            return Analyzer(ExportedModel(config, str(cached_file(name, GRAPH_FILE, **options))), tokenizer, precision)
        network = load_whole(AutoModel, name, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(f"Cannot load {name}: {first_line(error).removeprefix(f'{name}: ')}") from error
    return Analyzer(network.to(device or _default_device()), tokenizer, precision)


def _default_device() -> Any:
    if group := join_group():
        return group.device
    return "cuda" if torch.cuda.is_available() else "cpu"
