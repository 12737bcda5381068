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

from .configuration_trf_bert import TRFBertConfig
from .forest import Forest
from .linear import LinearScorer
from .reading import Reading
from .scores import Scores, mix
from .sparse import SparseRows
from .tfidf import Tfidf

SIDECAR_NAME = "forest.safetensors"

# No vote of a few hundred trees is certain; this keeps its logit finite.
_SMOOTHING = 0.01


@dataclass(frozen=True)
class Sidecar:
    """A yes/no forest for each aspect (one softmax forest if `single_aspect`), then one for polarity."""

    tfidf: Tfidf
    forest: Forest
    linear: LinearScorer | None

    def score(self, input_ids: Tensor, mask: Tensor, config: TRFBertConfig) -> Scores:
        return self.read_segments(input_ids, mask, config).scores

    def read_segments(self, input_ids: Tensor, mask: Tensor, config: TRFBertConfig) -> Reading:
        features = self.tfidf(input_ids.cpu(), mask.cpu())
        scores = self.score_votes(self.forest(features.dense()), features, config)
        return Reading(Scores(*(part.to(input_ids.device) for part in scores)), features.coverage.to(input_ids.device))

    def score_votes(self, votes: Tensor, features: Tensor | SparseRows, config: TRFBertConfig) -> Scores:
        votes = (votes + _SMOOTHING).log()
        aspects, polarities = config.grid
        aspect = votes[:, 0, :aspects] if config.single_label else votes[:, :aspects, 1] - votes[:, :aspects, 0]
        scores = Scores(aspect, votes[:, -1:, :polarities].expand(-1, aspects, -1))
        return scores if self.linear is None else mix(scores, self.linear(features), config.linear_share)

    def tensors(self) -> dict[str, Tensor]:
        parts = {"tfidf": self.tfidf.state_dict(), "forest": vars(self.forest)}
        parts["linear"] = {} if self.linear is None else self.linear.state_dict()
        return {f"{part}.{name}": tensor for part, held in parts.items() for name, tensor in held.items()}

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
    def read(cls, model: str, config: TRFBertConfig, **download: Any) -> "Sidecar":
        """Load the sidecar of a folder or Hub repository, which must be the one that the config names."""
        advice = "The model cannot run without its own forest: copy or download the whole folder again."
        try:
            path = cached_file(model, SIDECAR_NAME, **download)
            content = Path(str(path)).read_bytes()
        except OSError as error:
            raise OSError(f"{model}: {SIDECAR_NAME} is missing. {advice}") from error
        mismatch = OSError(f"{model}: {SIDECAR_NAME} is damaged or belongs to another model. {advice}")
        try:
            parts: dict[str, dict[str, Tensor]] = {"tfidf": {}, "forest": {}, "linear": {}}
            for key, tensor in load(content).items():
                part, name = key.split(".")
                parts[part][name] = tensor
            (tfidf := Tfidf(**config.features or {})).load_state_dict(parts["tfidf"])
            if (linear := LinearScorer(config, len(tfidf.terms)) if config.linear_share else None) is not None:
                linear.load_state_dict(parts["linear"])
            sidecar = cls(tfidf, Forest(**parts["forest"]), linear)
        except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise mismatch from error
        if sidecar.checksum() != config.forest_sha256:
            raise mismatch
        return sidecar
