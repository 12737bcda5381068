"""Running a model over many texts."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any, overload

import torch
from torch import Tensor

from hf_absa.errors import AbsaError
from hf_absa.inference.decoding import Finding, decode
from hf_absa.inference.evidence import add_evidence
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.models.segments import length_batches
from hf_absa.precision import fastest_precision
from hf_absa.processes import join_group, summed
from hf_absa.tables.damage import MAX_CHARACTERS, check_length
from hf_absa.text.encoding import encode

Progress = Callable[[int], Any]

# Below this many tokens, converting the weights to 16 bits takes longer than it saves.
_FEWEST_TOKENS_FOR_HALF = 512
_HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


class Analyzer:
    """Call it with a text to get its findings, or with many to get a list for each.

    `precision` is `fp32`, or `auto` for the fastest format that the device has.
    """

    def __init__(self, model: AbsaPreTrainedModel, tokenizer: Any, precision: str = "auto") -> None:
        if precision not in ("auto", "fp32"):
            raise AbsaError(f"precision must be auto or fp32, not {precision!r}")
        self.model = model
        self.tokenizer = tokenizer
        self.precision = precision
        self._group: Any = None

    @property
    def config(self) -> AbsaConfig:
        return self.model.config

    def shared(self) -> "Analyzer":
        """Return an analyzer that splits its work among the launched processes, which must all call it alike."""
        shared = copy(self)
        shared._group = join_group()
        return shared

    @overload
    def __call__(self, texts: str, *, evidence: bool = False) -> list[Finding]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(
        self, texts: Iterable[str], *, evidence: bool = False, progress: Progress | None = None
    ) -> list[list[Finding]]: ...
    def __call__(
        self, texts: str | Iterable[str], *, evidence: bool = False, progress: Progress | None = None
    ) -> list[Finding] | list[list[Finding]]:
        if isinstance(texts, str):
            return self([texts], evidence=evidence)[0]
        texts = list(texts)
        findings = decode(self.logits(texts, None if evidence else progress), self.config)
        if evidence:
            add_evidence(texts, findings, self.logits, self.config, progress)
        return findings

    @torch.no_grad()
    def logits(self, texts: Sequence[str], progress: Progress | None = None) -> Tensor:
        """Return a row of logits for each text. A repeated text is computed once."""
        if not all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in texts):
            for number, text in enumerate(texts, 1):
                check_length(text, "the texts", number)
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = encode(self.tokenizer, list(rows))
        lengths = tokens.lengths.tolist()
        batches = list(length_batches(lengths, 8 * self.model.token_budget()))
        rank, processes = (self._group.process_index, self._group.num_processes) if self._group else (0, 1)
        logits = torch.zeros(len(rows), len(self.config.label_space))
        if self.model.training:
            self.model.eval()
        with self._autocast(sum(lengths)):
            for turn, batch in enumerate(batches):
                if turn % processes == rank:
                    inputs = tokens.select(batch).padded(self.model.device)
                    logits[batch] = self.model(*inputs, return_dict=True).logits.cpu()
                if progress:
                    progress(len(batch))
        if progress:
            progress(len(texts) - len(rows))
        logits = summed(logits, self._group) if self._group else logits
        return logits if len(rows) == len(texts) else logits[[rows[text] for text in texts]]

    def check_readable(self, texts: Sequence[str], source: str) -> None:
        """Refuse texts that are mostly in a script that the model does not know."""
        if not texts:
            return
        known, unknown = self.model.count_tokens(*encode(self.tokenizer, [text[:1000] for text in texts]).padded())
        foreign = unknown > known
        if 2 * foreign.sum() > (known + unknown > 0).sum():
            example = " ".join(texts[int(foreign.int().argmax())].split())[:40]
            raise AbsaError(
                f"{source}: the model's vocabulary cannot read most of these texts, such as {example!r}. Use a model "
                "trained on their language or, for an English model, `hf-absa data translate` them first."
            )

    def _autocast(self, tokens: int) -> Any:
        device = self.model.device.type
        wanted = self.precision == "auto" and self.model.gains_from_half and tokens >= _FEWEST_TOKENS_FOR_HALF
        half = _HALF_TYPES.get(fastest_precision(device)) if wanted and self.model.dtype == torch.float32 else None
        return torch.autocast(device, half, enabled=half is not None)
