"""What every model shares: the forward pass, and saving and loading."""

import inspect
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_absa import AbsaConfig
from .forest import Forest
from .reading import Reading, answer_logits, read_texts
from .scores import Scores, compute_loss
from .tfidf import Tfidf

SegmentScorer = Callable[[Tensor, Tensor], Scores]

GRAPH_FILE, PREDICTOR_FILE = "model.onnx", "predictor.py"
_ACCELERATOR_TOKEN_BUDGET = 32768
_DOWNLOAD_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


class Parts(NamedTuple):
    """The parts of a model that ONNX Runtime computes in a way of its own.

    Attributes:
        tfidf: Gives `Computed.features` and `Computed.coverage`.
        forest: Gives `Computed.votes`, from the features.
        encoder: Gives `Computed.tokens`.
        checks_coverage: The model answers only a text of which `tfidf` has enough n-grams.
        other_modules: What `read_segments` runs, but is no submodule of the model.
    """

    tfidf: Tfidf | None = None
    forest: Forest | None = None
    encoder: PreTrainedModel | None = None
    checks_coverage: bool = False
    other_modules: tuple[nn.Module, ...] = ()


class Computed(NamedTuple):
    """The results of those `Parts` that were run elsewhere. The model computes the others itself."""

    features: Tensor | None = None
    coverage: Tensor | None = None
    votes: Tensor | None = None
    tokens: Tensor | None = None


NOTHING_COMPUTED = Computed()


class AbsaPreTrainedModel(PreTrainedModel):
    """A subclass reads one batch of segments, and names its parts and files; this class does the rest."""

    config: AbsaConfig
    cpu_token_budget = 1024
    # The files that this kind of model may save beside its weights.
    own_files: ClassVar[tuple[str, ...]] = ()
    # hf_absa sets this. The copy of this file in a saved model has no way to run an export.
    open_export: ClassVar[Callable[..., PreTrainedModel] | None] = None

    def read_segments(self, input_ids: Tensor, mask: Tensor, computed: Computed = NOTHING_COMPUTED) -> Reading:
        raise NotImplementedError

    def parts(self) -> Parts:
        return Parts()

    @property
    def gives_support(self) -> bool:
        """Whether a `Reading` says which tokens speak for each label."""
        return False

    def token_budget(self, device: torch.device) -> int:
        """Return how many padded tokens are scored at once. This bounds memory, however long a text is."""
        return self.cpu_token_budget if device.type == "cpu" else _ACCELERATOR_TOKEN_BUDGET

    def score_texts(self, input_ids: Tensor, mask: Tensor, scorer: SegmentScorer) -> Scores:
        """Return the scores of texts of any length, as `scorer` sees their segments."""
        budget = self.token_budget(input_ids.device)
        return read_texts(input_ids, mask, self.config, lambda *batch: Reading(scorer(*batch)), budget).scores

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """Return a logit for each of `config.id2label`, and the loss if there are `labels`.

        `labels` holds 0 or 1 for each label, or one class id for each text. `token_type_ids` is
        ignored: an input is one text, never a pair.
        """
        config = self.config
        mask = input_ids != config.pad_token_id if attention_mask is None else attention_mask.bool()
        # Not `self.device`: a copy made by DataParallel has no parameters to read it from.
        reading = read_texts(input_ids, mask, config, self.read_segments, self.token_budget(input_ids.device))
        return SequenceClassifierOutput(
            loss=None if labels is None else compute_loss(reading.scores, labels, config),
            logits=answer_logits(reading, input_ids, mask, config),
        )

    @classmethod
    def required_files(cls, config: AbsaConfig) -> set[str]:
        """Return what a model's folder needs beside its config, tokenizer, code and safetensors weights."""
        return {GRAPH_FILE} if config.exported else set()

    @classmethod
    def check_files(cls, folder: Path, config: AbsaConfig) -> None:
        """Raise an OSError if one of the folder's `own_files` is not fit to load."""

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike[str], is_main_process: bool = True, **kwargs: Any
    ) -> None:
        """Save the model with its code, so that it loads where this package is not installed."""
        classes = {"AutoConfig": type(self.config)}
        classes |= dict.fromkeys(("AutoModel", "AutoModelForSequenceClassification"), type(self))  # type: ignore[arg-type]
        self.config.auto_map = {
            auto: f"{one.__module__.split('.')[-1]}.{one.__name__}" for auto, one in classes.items()
        }
        if is_main_process:
            Path(save_directory).mkdir(parents=True, exist_ok=True)
            self.save_beside_weights(Path(save_directory))
        weights = kwargs.pop("state_dict", None) or self.state_dict()
        weights = {name: _halved_if_exact(tensor) for name, tensor in weights.items()}
        super().save_pretrained(save_directory, is_main_process, state_dict=weights, **kwargs)

    def save_beside_weights(self, folder: Path) -> None:
        """These files go first, so that `push_to_hub=True` finds them in the folder."""
        code = inspect.getfile(type(self))
        for file in (code, *get_relative_import_files(code)):
            shutil.copyfile(file, folder / Path(file).name)

    def load_beside_weights(self, name: str, **download: Any) -> None:
        """Read the `own_files` from a folder or Hub repository."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        name, config = str(pretrained_model_name_or_path), kwargs.get("config")
        download = {key: kwargs[key] for key in _DOWNLOAD_OPTIONS if key in kwargs}
        if getattr(config, "exported", False):
            if cls.open_export is None:
                raise OSError(f"{name} is an ONNX export. Open it with hf_absa.load, or with its {PREDICTOR_FILE}.")
            return cls.open_export(name, config, **download)
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        (loaded[0] if kwargs.get("output_loading_info") else loaded).load_beside_weights(name, **download)
        return loaded


def _halved_if_exact(tensor: Tensor) -> Tensor:
    """Store a matrix in 16 bits if that loses nothing. The config's `dtype` brings it back as it was."""
    if tensor.dtype == torch.float32 and tensor.dim() > 1 and (halved := tensor.half()).float().equal(tensor):
        return halved
    return tensor
