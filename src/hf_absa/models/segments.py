"""Long text: cut token ids into segments, then pool the segments' scores.

The token ids and the scores may be numpy arrays or torch tensors.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import Array, library_of, like, ranges, to_numpy
from .configuration_absa import AbsaConfig
from .scores import Scores

# A shorter "sentence" is an abbreviation or a list number, and joins the next.
_SHORTEST_SENTENCE = 3
# A sentence of more words than this is taken to be several with no stops between them.
_RUN_ON_WORDS = 36
# A segment's say in an aspect's polarity is P(aspect) to this power: high enough that many
# segments which hardly mention an aspect cannot outvote the one that does.
_MENTION_POWER = 8


class Segments(NamedTuple):
    """The pieces of some texts, in the texts' order.

    Attributes:
        input_ids: A row for each segment, framed by the two special tokens and padded on the right.
        lengths: Each segment's number of tokens, the special ones included.
        owner: The text that each segment came from.
        starts: Where each segment starts among its text's tokens, the special ones not counted.
    """

    input_ids: Array
    lengths: np.ndarray
    owner: np.ndarray
    starts: np.ndarray

    def select(self, rows: list[int] | slice) -> tuple[Array, Array]:
        """Return these segments' token ids and mask, with no more padding than they need."""
        lengths = self.lengths[rows]
        mask = np.arange(lengths.max()) < lengths[:, None]
        return self.input_ids[rows, : mask.shape[1]], like(mask, self.input_ids)


def is_among(input_ids: Array, ids: Sequence[int]) -> Array:
    return like(_membership(tuple(ids)).take(to_numpy(input_ids), mode="clip"), input_ids)


@lru_cache(32)
def _membership(ids: tuple[int, ...]) -> np.ndarray:
    """A look-up is many times faster than `isin`. The last entry stands for all higher ids."""
    table = np.zeros(max(ids, default=0) + 2, bool)
    table[list(ids)] = True
    return table


def cut(input_ids: Array, mask: Array, config: AbsaConfig) -> Segments:
    """Return at least one segment for each text. A text's segments depend on that text alone."""
    ids, room = to_numpy(input_ids), config.max_length - 2
    content = to_numpy(mask) & ~is_among(ids, config.frame_ids)
    if config.truncate:
        content &= content.cumsum(1) <= room
    tokens, text_lengths = ids[content], content.sum(1)
    # The closing token stands in for an empty text's content, so that it too gets a segment.
    tokens = np.insert(tokens, text_lengths.cumsum()[text_lengths == 0], config.frame_ids[1])
    text_lengths = text_lengths.clip(min=1)
    text_starts = text_lengths.cumsum() - text_lengths

    starts, lengths = text_starts, text_lengths
    if not config.truncate and text_lengths.max() + 2 > min(config.whole_length, config.max_length):
        starts, lengths = _sentences(tokens, text_starts, text_lengths, config)
        if config.window_length:
            starts, lengths = _windows(tokens, starts, lengths, config)
        starts, lengths = _equal_parts(starts, lengths, room)
    owner = text_starts.searchsorted(starts, "right") - 1

    framed = np.full((len(lengths), lengths.max() + 2), config.pad_token_id, np.int64)
    framed[:, 0] = config.frame_ids[0]
    framed[:, 1:-1][np.arange(lengths.max()) < lengths[:, None]] = tokens[ranges(starts, lengths)]
    framed[np.arange(len(lengths)), lengths + 1] = config.frame_ids[1]
    return Segments(like(framed, input_ids), lengths + 2, owner, starts - text_starts[owner])


def _sentences(
    tokens: np.ndarray, text_starts: np.ndarray, text_lengths: np.ndarray, config: AbsaConfig
) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and lengths of the long texts' sentences, and of the short texts whole."""
    is_end = is_among(tokens, config.sentence_end_ids)
    is_start = np.roll(is_end, 1) & ~is_end & (text_lengths + 2 > config.whole_length).repeat(text_lengths)
    is_start[text_starts] = True
    candidates = np.flatnonzero(is_start)
    is_start[candidates[1:]] = np.diff(candidates) >= _SHORTEST_SENTENCE
    is_start[text_starts] = True
    starts = np.flatnonzero(is_start)
    return starts, np.diff(starts, append=len(tokens))


def _windows(
    tokens: np.ndarray, starts: np.ndarray, lengths: np.ndarray, config: AbsaConfig
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each run-on sentence by windows of a few words, which overlap by half."""
    # The letters that spell out a rare word are silent, so they stay with the one that opens it.
    word_starts = np.append(np.flatnonzero(~is_among(tokens, config.silent_ids)), len(tokens))
    first_words = word_starts.searchsorted(starts)
    words = word_starts.searchsorted(starts + lengths) - first_words
    is_run_on = (words > _RUN_ON_WORDS) & (lengths + 2 > config.whole_length)
    sizes = np.where(is_run_on, words.clip(max=config.window_length), words)
    steps = (sizes // 2).clip(min=1)
    sentence, number = _numbered(_divide_up(words - sizes, steps) + 1)
    last = (words - sizes)[sentence]
    skipped = np.minimum(number * steps[sentence], last)
    first = first_words[sentence] + skipped
    begins = np.where(skipped == 0, starts[sentence], word_starts[first])
    ends = np.where(skipped == last, (starts + lengths)[sentence], word_starts[first + sizes[sentence]])
    return begins, ends - begins


def _equal_parts(starts: np.ndarray, lengths: np.ndarray, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Cut each stretch that has more tokens than there is room for."""
    sizes = _divide_up(lengths, _divide_up(lengths, room))
    stretch, number = _numbered(_divide_up(lengths, sizes))
    skipped = number * sizes[stretch]
    return starts[stretch] + skipped, np.minimum(sizes[stretch], lengths[stretch] - skipped)


def _numbered(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Given how many parts each thing has, return each part's thing, and its number within that."""
    return np.arange(len(counts)).repeat(counts), ranges(np.zeros_like(counts), counts)


def _divide_up(numbers: np.ndarray, by: np.ndarray | int) -> np.ndarray:
    return -(-numbers // by)


def pool(scores: Scores, segments: Segments, config: AbsaConfig) -> Scores:
    """Return each text's scores.

    An aspect is as present as in its strongest segment, and takes its polarity from the segments
    that mention it. The polarity task has no aspects, and weighs segments by their length.
    """
    counts = np.bincount(segments.owner)
    if len(counts) == len(segments.owner):
        return scores
    # A row of segments for each text. A short row repeats its first, with no weight.
    is_real = np.arange(counts.max()) < counts[:, None]
    rows = (counts.cumsum() - counts)[:, None] + np.arange(counts.max()) * is_real
    aspect, polarity = scores.select(like(rows, scores.aspect))

    if config.task == "polarity":
        weights = segments.lengths[rows, None] * is_real[..., None]
    else:
        log_presence = -np.logaddexp(0, -to_numpy(aspect))
        weights = np.exp(_MENTION_POWER * (log_presence - log_presence.max(1, keepdims=True))) * is_real[..., None]
    shares = like(weights / weights.sum(1, keepdims=True), polarity)
    penalties = like(np.take(config.long_text_penalties, counts - 1, mode="clip"), aspect)
    return Scores(library_of(aspect).amax(aspect, 1) - penalties[:, None], (shares[..., None] * polarity).sum(1))


def length_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yield every index once, shortest first, in batches of at most `budget` padded tokens."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
