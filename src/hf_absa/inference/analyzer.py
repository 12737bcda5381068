"""Running a model over many texts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import torch
from safetensors import SafetensorError
from torch import Tensor
from tqdm.auto import tqdm
from transformers import AutoConfig, AutoModel, AutoTokenizer

from hf_absa.errors import AbsaError, first_line
from hf_absa.inference.decoding import Finding, decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.models.segments import length_batches

# Padded tokens handed to the model at once; it batches their segments further by itself.
_TOKEN_BUDGET = 16384


class Analyzer:
    """Call it with a text to get its findings, or with many to get a list for each."""

    def __init__(self, model: AbsaPreTrainedModel, tokenizer: Any) -> None:
        self.model = model
        self.tokenizer = tokenizer

    @overload
    def __call__(self, texts: str, progress: bool = False) -> list[Finding]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, texts: Iterable[str], progress: bool = False) -> list[list[Finding]]: ...
    def __call__(self, texts: str | Iterable[str], progress: bool = False) -> list[Finding] | list[list[Finding]]:
        if isinstance(texts, str):
            return self([texts])[0]
        return decode(self.logits(list(texts), progress), self.model.config)

    @torch.no_grad()
    def logits(self, texts: Sequence[str], progress: bool = False) -> Tensor:
        """Return a row of logits for each text. A repeated text is computed once."""
        rows: dict[str, int] = {}
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise AbsaError(f"Text {index} is {text!r}, not a string")
            rows.setdefault(text, len(rows))
        token_ids = self.tokenizer(list(rows), return_attention_mask=False).input_ids if rows else []
        logits = torch.empty(len(rows), len(self.model.config.label_space))
        self.model.eval()
        with tqdm(total=len(rows), unit="text", disable=not progress, delay=2, leave=False) as bar:
            for batch in length_batches([len(ids) for ids in token_ids], _TOKEN_BUDGET):
                inputs = pad([token_ids[row] for row in batch], self.model.device)
                logits[batch] = self.model(*inputs, return_dict=True).logits.cpu()
                bar.update(len(batch))
        return logits[[rows[text] for text in texts]]


def pad(token_ids: Sequence[Sequence[int]], device: torch.device | str = "cpu") -> tuple[Tensor, Tensor]:
    """Return token ids as one matrix, and its mask."""
    lengths = torch.tensor([len(ids) for ids in token_ids])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    input_ids = torch.zeros(mask.shape, dtype=torch.long)
    input_ids[mask] = torch.tensor([token for ids in token_ids for token in ids])
    return input_ids.to(device), mask.to(device)


def load(model: str | os.PathLike[str], *, device: str | None = None, **options: Any) -> Analyzer:
    """Open a saved model, on the GPU if there is one. `options` go to `from_pretrained`."""
    name = str(model)
    if not (Path(name, options.get("subfolder", ""), "config.json").is_file() or _is_repository(name)):
        raise AbsaError(f"{name} is not a saved model: expected a folder with a config.json, or OWNER/NAME on the Hub")
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False, **options)
        if not isinstance(config, AbsaConfig):
            raise ValueError(f"it is a {config.model_type} model, not one trained by hf-absa")
        network, report = AutoModel.from_pretrained(name, output_loading_info=True, **options)
        if report["missing_keys"]:
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise AbsaError(f"Cannot load {name}: {first_line(error).removeprefix(f'{name}: ')}") from error
    return Analyzer(network.to(device or ("cuda" if torch.cuda.is_available() else "cpu")), tokenizer)


def _is_repository(name: str) -> bool:
    return name.count("/") == 1 and not name.startswith((".", "/")) and not Path(name).parent.exists()
