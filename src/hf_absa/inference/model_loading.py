"""`load`: open a saved or exported model."""

import json
import os
from pathlib import Path
from typing import Any, TypeAlias

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerFast
from transformers.utils import cached_file

from hf_absa.errors import AbsaError, first_line
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import GRAPH_FILE, AbsaPreTrainedModel
from hf_absa.names import is_repository
from hf_absa.pretrained import load_whole
from hf_absa.processes import join_group

Model: TypeAlias = str | os.PathLike[str] | Analyzer


def load(model: Model, *, device: str | None = None, precision: str = "auto", **options: Any) -> Analyzer:
    """Open a saved or exported model. Call the result with a text, or with a list, Series, DataFrame or Dataset.

    Args:
        model: A folder, or OWNER/NAME on the Hugging Face Hub.
        device: Where to run it, such as `cpu` or `cuda:1`. By default, on a CUDA GPU if there is one. An export always
            runs on the CPU.
        precision: `auto` runs a TRFBert's encoder in int8 on a CPU and in 16 bits on a GPU, which is several times
            faster and changes few labels. `fp32` gives exactly the saved model's scores.
        **options: Passed to `from_pretrained`, such as `revision`, `token` or `subfolder`.

    Example:
        >>> model = hf_absa.load("m")
        >>> findings = model("Good food, but too dear.", evidence=True)
        >>> len(model(["Good food.", "Slow service."], threshold=0.6))
        2
        >>> sorted(model("The rice was great.", all_scores=True)[0])
        ['aspect', 'polarity', 'score']
    """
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
        tokenizer = _load_tokenizer(name, config, options)
        if config.exported:
            return Analyzer(open_export(name, config, **options), tokenizer, precision)
        network = load_whole(AutoModel, name, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(f"Cannot load {name}: {first_line(error).removeprefix(f'{name}: ')}") from error
    return Analyzer(network.to(device or default_device()), tokenizer, precision)


def default_device() -> torch.device:
    """Return CUDA's device or the CPU. Other accelerators, such as Apple's MPS, are used only when asked for."""
    if group := join_group():
        return group.device
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def open_export(name: str, config: AbsaConfig, **options: Any) -> AbsaPreTrainedModel:
    from hf_absa.inference.exported_model import ExportedModel  # ONNX Runtime is slow to import

    return ExportedModel(config, str(cached_file(name, GRAPH_FILE, **options)))


def _load_tokenizer(name: str, config: AbsaConfig, options: dict[str, Any]) -> PreTrainedTokenizerFast:
    """Read the tokenizer, and name the file at fault if that fails."""
    advice, file = "Copy or download the whole folder again.", "tokenizer_config.json"
    try:
        dict(json.loads(Path(str(cached_file(name, file, **options))).read_bytes()))
        cached_file(name, file := "tokenizer.json", **options)
        return AutoTokenizer.from_pretrained(name, config=config, **options)  # type: ignore[return-value]
    except Exception as error:  # the tokenizers library raises no narrower class
        raise ValueError(f"its {file} is missing or damaged ({first_line(error)[:80]}). {advice}") from error


# So that the Auto classes and the pipelines open an export too.
AbsaPreTrainedModel.open_export = staticmethod(open_export)
