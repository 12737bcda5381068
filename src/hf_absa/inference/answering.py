"""From texts to findings. `hf_absa.load` and an export's `Predictor` both run this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias, overload

import numpy as np

from hf_absa.errors import AbsaError
from hf_absa.inference.decoding import Answers, Findings, decode, decode_above, list_findings
from hf_absa.inference.evidence import add_evidence, add_evidence_from_support
from hf_absa.models.arrays import Array, ranges
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.reading import Reading, answer_logits, read_texts
from hf_absa.models.segments import length_batches
from hf_absa.tables.damage import MAX_CHARACTERS, check_length
from hf_absa.text.encoding import TokenIds

Progress: TypeAlias = Callable[[int], object]

# Evidence takes memory for every token or every deleted word, so it is found for this many texts at a time.
_TEXTS_WITH_EVIDENCE = 512
# Texts are cut into segments this many batches at a time, which brings segments of like length together.
_BATCHES_CUT_TOGETHER = 8


class BaseAnalyzer:
    """A subclass turns texts into token ids, and reads a batch of segments.

    Attributes:
        config: The model's labels and reading rules.
        token_budget: How many padded tokens are read at once.
        has_quick_evidence: Evidence comes with the answer, and does not cost a pass for each word.
    """

    config: AbsaConfig
    token_budget: int
    has_quick_evidence: bool

    @overload
    def __call__(self, texts: str, **options: Any) -> Findings: ...
    @overload
    def __call__(self, texts: Iterable[Any], **options: Any) -> Answers: ...
    def __call__(  # type: ignore[misc]
        self,
        texts: str | Iterable[Any],
        *,
        threshold: float | None = None,
        all_scores: bool = False,
        evidence: bool = False,
        text_column: str | None = None,
        progress: Progress | None = None,
    ) -> Findings | Answers:
        """Return a text's findings, or a list of findings for each of many texts.

        A text's list is empty if no aspect fits, and also if the model cannot read it; then its `unread` is true.

        Args:
            texts: A text, or a list, Series, DataFrame, Dataset or dict that holds texts. A missing one is blank.
            threshold: Report the aspects whose probability reaches this, in place of the model's own rule.
            all_scores: Report every (aspect, polarity) with its score, however low.
            evidence: Add to each finding the words that support it.
            text_column: Where the texts are, in a table or dict.
            progress: Called with the number of texts that have been done since its last call.
        """
        if threshold is not None and (all_scores or not 0 <= threshold <= 1):
            raise AbsaError(f"threshold must lie between 0 and 1, and does not go with all_scores; it is {threshold}")
        found = texts if isinstance(texts, str) else self._texts_in(texts, text_column)
        many, answers = _as_strings([found] if isinstance(found, str) else found), Answers()
        answers.with_evidence = evidence
        step = _TEXTS_WITH_EVIDENCE if evidence else max(len(many), 1)
        for start in range(0, len(many), step):
            some = many[start : start + step]
            logits, supports = self._read(some, progress, evidence and self.has_quick_evidence)
            if all_scores:
                findings = list_findings(logits, self.config)
            else:
                findings = (
                    decode(logits, self.config) if threshold is None else decode_above(logits, self.config, threshold)
                )
            if evidence and self.has_quick_evidence:
                add_evidence_from_support(some, findings, supports, self._encode, self.config)
            elif evidence:
                add_evidence(some, findings, self.logits, self.config)
            answers += findings
        return answers[0] if isinstance(found, str) else answers

    def logits(self, texts: Sequence[str], progress: Progress | None = None) -> Array:
        """Return a row of logits for each text, in the order of the config's `id2label`."""
        return self._read(_as_strings(texts), progress, False)[0]

    def _read(
        self, texts: Sequence[str], progress: Progress | None, with_support: bool
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the texts' logits and, if asked, each one's support. A repeated text is computed once."""
        config, rows = self.config, {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = self._encode(list(rows))
        logits = np.zeros((len(rows), len(config.label_space)), np.float32)
        ends = tokens.lengths.cumsum()
        starts = ends - tokens.lengths
        support = np.zeros((with_support * tokens.lengths.sum(), logits.shape[1]), np.float32)
        with self._running(int(tokens.lengths.sum())):
            for turn, batch in enumerate(
                length_batches(tokens.lengths.tolist(), _BATCHES_CUT_TOGETHER * self.token_budget)
            ):
                if self._takes(turn):
                    input_ids, mask = tokens.select(batch).matrix()
                    reading = read_texts(input_ids, mask, config, self._read_segments, self.token_budget, with_support)
                    logits[batch] = answer_logits(reading, input_ids, mask, config)
                    if with_support:
                        lengths = tokens.lengths[batch].clip(max=reading.support.shape[1])
                        is_real = np.arange(reading.support.shape[1]) < lengths[:, None]
                        support[ranges(starts[batch], lengths)] = reading.support[is_real]
                if progress:
                    progress(len(batch))
        if progress:
            progress(len(texts) - len(rows))
        order, support = [rows[text] for text in texts], self._gather(support)
        return self._gather(logits)[order], [support[starts[row] : ends[row]] for row in order if with_support]

    def _encode(self, texts: Sequence[str]) -> TokenIds:
        raise NotImplementedError

    def _read_segments(self, input_ids: np.ndarray, mask: np.ndarray) -> Reading:
        raise NotImplementedError

    def _texts_in(self, inputs: Iterable[Any], text_column: str | None) -> str | Iterable[Any]:
        """Take the texts out of a table, a dict or a list of dicts."""
        name = text_column or "text"
        try:
            if isinstance(inputs, Mapping) or hasattr(inputs, "columns"):
                return inputs[name]  # type: ignore[index]
            return [one[name] if isinstance(one, Mapping) else one for one in inputs]
        except KeyError:
            raise AbsaError(f"No column is named {name!r}. Name the one with the texts in text_column=.") from None

    def _running(self, tokens: int) -> AbstractContextManager[object]:
        """Return the context in which so many tokens are read."""
        return nullcontext()

    def _takes(self, turn: int) -> bool:
        """Whether a batch is this process's to read. What the others read arrives in `_gather`."""
        return True

    def _gather(self, part: np.ndarray) -> np.ndarray:
        return part


def _as_strings(texts: Iterable[Any]) -> list[str]:
    texts = list(texts)
    if not all(isinstance(text, str) and len(text) <= MAX_CHARACTERS for text in texts):
        texts = ["" if text is None or (isinstance(text, float) and np.isnan(text)) else text for text in texts]
        for number, text in enumerate(texts, 1):
            check_length(text, "the texts", number)
    return texts
