"""The words that support a finding.

A model that attends to each aspect's words says which they are as it answers. For any other, they are found by
deleting each word in turn, which needs nothing of the model but its scores.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from hf_absa.inference.decoding import Finding, Span
from hf_absa.models.arrays import Array, softmax, to_numpy
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.text.encoding import TokenIds
from hf_absa.text.sentences import SENTENCE_ENDS, sentence_spans

_Range = tuple[int, int]

_WORD = re.compile(rf"[^\s,;:()\"“”{re.escape(SENTENCE_ENDS)}]+")
# In a longer text, deletion first finds the sentence that scores highest, and then the words within it.
_PASSAGE_WORDS = 40
_MOST_WORDS = 4
# A word is evidence if it weighs this share of what the weightiest word does.
_LEAST_SHARE_OF_SUPPORT, _LEAST_SHARE_OF_FALL = 0.25, 0.3


def add_evidence_from_support(
    texts: Sequence[str],
    findings: Sequence[Sequence[Finding]],
    supports: Sequence[np.ndarray],
    encode: Callable[[Sequence[str]], TokenIds],
    config: AbsaConfig,
) -> None:
    """Give each finding its `evidence`. `supports` holds a (tokens, labels) array for each text, as in `Reading`."""
    label_ids = config.label_ids
    rows = [row for row in range(len(texts)) if findings[row]]
    words = [_words(texts[row], (0, len(texts[row]))) for row in rows]
    for row, spans, edges in zip(rows, words, _token_edges([texts[row] for row in rows], words, encode), strict=True):
        totals = np.pad(supports[row].cumsum(0, dtype=float), ((1, 0), (0, 0))).take(edges, 0, mode="clip")
        weights = totals[1::2] - totals[::2]
        for finding in findings[row]:
            label = label_ids[finding["aspect"], finding["polarity"]]
            chosen = _weightiest(spans, weights[:, label], _LEAST_SHARE_OF_SUPPORT)
            finding["evidence"] = _spans(texts[row], chosen or [(0, len(texts[row]))])


def _token_edges(
    texts: Sequence[str], words: Sequence[Sequence[_Range]], encode: Callable[[Sequence[str]], TokenIds]
) -> list[np.ndarray]:
    """Return, for each text, the number of tokens before the start and before the end of each word, in turn.

    The tokenizers library gives no offsets from version 1.0 on, so each word is tokenised again. It follows the same
    spaces and marks as in its text, and a letter before those keeps them from being stripped.
    """
    pieces = []
    for text, spans in zip(texts, words, strict=True):
        for last, (start, end) in zip([0, *(end for _, end in spans)], spans, strict=False):
            context = "a" if last else ""
            pieces += [context, context + text[last:start], context + text[last:end]]
    distinct = list(dict.fromkeys(pieces))
    lengths = dict(zip(distinct, encode(distinct).lengths.tolist(), strict=True))
    counts = np.diff(np.array([lengths[piece] for piece in pieces], int).reshape(-1, 3))
    return [part.cumsum() for part in np.split(counts, np.cumsum([len(spans) for spans in words], dtype=int))[:-1]]


def add_evidence(
    texts: Sequence[str],
    findings: Sequence[Sequence[Finding]],
    logits: Callable[[Sequence[str]], Array],
    config: AbsaConfig,
) -> None:
    """Give each finding its `evidence`: the words whose deletion lowers its score most."""
    label_ids = config.label_ids
    cases = [(text, finding) for text, some in zip(texts, findings, strict=True) for finding in some]
    labels = [label_ids[finding["aspect"], finding["polarity"]] for _, finding in cases]

    def score(groups: list[list[str]]) -> list[np.ndarray]:
        found = to_numpy(logits([text for group in groups for text in group]))
        found = np.log(softmax(found)) if config.single_label else found
        parts = np.split(found, np.cumsum([len(group) for group in groups], dtype=int))[:-1]
        return [part[:, label] for part, label in zip(parts, labels, strict=True)]

    choices = [_passages(text) for text, _ in cases]
    groups = [[text[a:b] for a, b in some] for (text, _), some in zip(cases, choices, strict=True)]
    passages = [some[scores.argmax()] for some, scores in zip(choices, score(groups), strict=True)]
    groups = [_with_each_word_deleted(text, passage) for (text, _), passage in zip(cases, passages, strict=True)]
    for (text, finding), passage, scores in zip(cases, passages, score(groups), strict=True):
        chosen = _weightiest(_words(text, passage), scores[0] - scores[1:], _LEAST_SHARE_OF_FALL)
        finding["evidence"] = _spans(text, chosen or [passage])  # the whole, if no single word matters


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


def _weightiest(words: Sequence[_Range], weights: np.ndarray, least_share: float) -> list[_Range]:
    ranked = np.argsort(-weights, kind="stable")[:_MOST_WORDS]
    return sorted(words[index] for index in ranked if 0 < weights[index] >= least_share * weights.max())


def _spans(text: str, chosen: Sequence[_Range]) -> list[Span]:
    """Return these parts of the text, with neighbours joined."""
    joined: list[_Range] = []
    for start, end in chosen:
        if joined and text[joined[-1][1] : start].isspace():
            start = joined.pop()[0]
        joined.append((start, end))
    return [Span(start=start, end=end, text=text[start:end]) for start, end in joined]
