"""The words that support a finding: those whose deletion lowers its score most.

This needs nothing of a model but its scores, so it serves every kind, exported ones too.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from hf_absa.inference.decoding import Finding, Span
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.text.sentences import SENTENCE_ENDS, sentence_spans

_Range = tuple[int, int]
_Scorer = Callable[[Sequence[str]], Tensor]

_WORD = re.compile(rf"[^\s,;:()\"“”{re.escape(SENTENCE_ENDS)}]+")
# In a longer text, the sentence that scores highest is found first, and the words within it.
_PASSAGE_WORDS = 40
_MOST_WORDS = 4
# A word is evidence if deleting it costs this share of what deleting the weightiest word does.
_LEAST_SHARE = 0.3
_TEXTS_AT_ONCE = 128


def add_evidence(
    texts: Sequence[str],
    findings: Sequence[list[Finding]],
    logits: _Scorer,
    config: AbsaConfig,
    progress: Callable[[int], Any] | None = None,
) -> None:
    """Give each finding its `evidence`, as offsets into its text."""
    label_ids = {label: index for index, label in enumerate(config.label_space)}

    def score(groups: list[list[str]], labels: list[int]) -> list[Tensor]:
        found = logits([text for group in groups for text in group])
        found = found.log_softmax(-1) if config.single_label else found
        return [part[:, label] for part, label in zip(found.split(list(map(len, groups))), labels, strict=True)]

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        rows = range(start, min(start + _TEXTS_AT_ONCE, len(texts)))
        cases = [(texts[row], finding) for row in rows for finding in findings[row]]
        labels = [label_ids[finding["aspect"], finding["polarity"]] for _, finding in cases]
        choices = [_passages(text) for text, _ in cases]
        groups = [[text[a:b] for a, b in some] for (text, _), some in zip(cases, choices, strict=True)]
        passages = [some[int(scores.argmax())] for some, scores in zip(choices, score(groups, labels), strict=True)]
        groups = [_with_each_word_deleted(text, passage) for (text, _), passage in zip(cases, passages, strict=True)]
        for (text, finding), passage, scores in zip(cases, passages, score(groups, labels), strict=True):
            finding["evidence"] = _spans(text, passage, scores[0] - scores[1:])
        if progress:
            progress(len(rows))


def _words(text: str, passage: _Range) -> list[_Range]:
    return [word.span() for word in _WORD.finditer(text, *passage)]


def _passages(text: str) -> list[_Range]:
    whole = (0, len(text))
    if len(_words(text, whole)) <= _PASSAGE_WORDS:
        return [whole]
    sentences = [_words(text, sentence) for sentence in sentence_spans(text)]
    parts = (words[at : at + _PASSAGE_WORDS] for words in sentences for at in range(0, len(words), _PASSAGE_WORDS))
    return [(words[0][0], words[-1][1]) for words in parts]


def _with_each_word_deleted(text: str, passage: _Range) -> list[str]:
    start, end = passage
    return [text[start:end], *(text[start:a] + text[b:end] for a, b in _words(text, passage))]


def _spans(text: str, passage: _Range, drops: Tensor) -> list[Span]:
    """Return the weightiest words, with neighbours joined; or the passage, if no single word matters."""
    words = _words(text, passage)
    ranked = drops.argsort(descending=True, stable=True)[:_MOST_WORDS].tolist()
    chosen = sorted(words[index] for index in ranked if 0 < drops[index] >= _LEAST_SHARE * drops.max())
    joined: list[_Range] = []
    for start, end in chosen or [passage]:
        if joined and text[joined[-1][1] : start].isspace():
            start = joined.pop()[0]
        joined.append((start, end))
    return [Span(start=start, end=end, text=text[start:end]) for start, end in joined]
