"""TRFBert's forest with its features, and the file that holds them.

They are not buffers of the model: `.half()` would round the thresholds and change decisions, and
an optimizer or a checkpoint has no business with them. They stay on the CPU.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from transformers.utils import cached_file

from .configuration_absa import AbsaConfig
from .forest import Forest
from .scores import Scores
from .tfidf import Tfidf

SIDECAR_NAME = "forest.safetensors"

# No vote of a few hundred trees is certain; this keeps its logit finite.
_SMOOTHING = 0.01


@dataclass(frozen=True)
class Sidecar:
    """A yes/no forest for each aspect (one softmax forest if `single_aspect`), then one for polarity."""

    tfidf: Tfidf
    forest: Forest

    def score(self, input_ids: Tensor, mask: Tensor, config: AbsaConfig) -> Scores:
        features = self.tfidf(input_ids.cpu(), mask.cpu()).to_dense()
        votes = (self.forest(features) + _SMOOTHING).log().to(input_ids.device)
        aspects, polarities = config.grid
        aspect = votes[:, 0, :aspects] if config.single_label else votes[:, :aspects, 1] - votes[:, :aspects, 0]
        return Scores(aspect, votes[:, -1:, :polarities].expand(-1, aspects, -1))

    def tensors(self) -> dict[str, Tensor]:
        parts = vars(self).items()
        return {f"{part}.{name}": tensor for part, held in parts for name, tensor in vars(held).items()}

    def write(self, folder: Path) -> None:
        (folder / SIDECAR_NAME).write_bytes(save(self.tensors()))

    def checksum(self) -> str:
        """Return a SHA-256 of the tensors, which does not depend on how a file lays them out."""
        digest = hashlib.sha256()
        for name, tensor in sorted(self.tensors().items()):
            digest.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode())
            digest.update(tensor.numpy().tobytes())
        return digest.hexdigest()

    @classmethod
    def read(cls, model: str, checksum: str, **download: Any) -> "Sidecar":
        """Load the sidecar of a folder or Hub repository, which must be the one with this checksum."""
        advice = "The model cannot run without its own forest: copy or download the whole folder again."
        try:
            path = cached_file(model, SIDECAR_NAME, **download)
            content = Path(str(path)).read_bytes()
        except OSError as error:
            raise OSError(f"{model}: {SIDECAR_NAME} is missing. {advice}") from error
        try:
            parts: dict[str, dict[str, Tensor]] = {"tfidf": {}, "forest": {}}
            for key, tensor in load(content).items():
                part, name = key.split(".")
                parts[part][name] = tensor
            sidecar = cls(Tfidf(**parts["tfidf"]), Forest(**parts["forest"]))
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise OSError(f"{model}: {SIDECAR_NAME} is damaged. {advice}") from error
        if sidecar.checksum() != checksum:
            raise OSError(f"{model}: {SIDECAR_NAME} is damaged or belongs to another model. {advice}")
        return sidecar
