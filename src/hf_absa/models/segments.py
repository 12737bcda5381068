"""Long text: cut token ids into segments, then pool the segments' scores."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from .configuration_absa import AbsaConfig
from .scores import Scores

# A shorter "sentence" is an abbreviation or a list number, and joins the next.
_SHORTEST_SENTENCE = 3
# A segment's say in an aspect's polarity is P(aspect) to this power: high enough that many
# segments which hardly mention an aspect cannot outvote the one that does.
_MENTION_POWER = 8


class Segments(NamedTuple):
    """Right-padded segments, each framed by the special tokens, and the text each came from."""

    input_ids: Tensor
    lengths: Tensor
    owner: Tensor

    def select(self, rows: Tensor | slice) -> tuple[Tensor, Tensor]:
        """Return these segments' token ids and mask, with no more padding than they need."""
        lengths = self.lengths[rows]
        mask = torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
        return self.input_ids[rows, : mask.shape[1]], mask


def is_among(input_ids: Tensor, ids: Sequence[int]) -> Tensor:
    table = _membership(tuple(ids), input_ids.device)
    return table[input_ids.clamp(max=len(table) - 1)]


@lru_cache(32)
def _membership(ids: tuple[int, ...], device: torch.device) -> Tensor:
    """A look-up is many times faster than `torch.isin`. The last entry stands for all higher ids."""
    table = torch.zeros(max(ids, default=0) + 2, dtype=torch.bool, device=device)
    table[list(ids)] = True
    return table


def cut(input_ids: Tensor, mask: Tensor, config: AbsaConfig) -> Segments:
    """Return at least one segment for each text. A text's segments depend on that text alone."""
    window = config.max_length - 2
    content = mask & ~is_among(input_ids, config.frame_ids)
    if config.truncate:
        content &= content.cumsum(1) <= window
    text_lengths = content.sum(1)
    # The closing token stands in for an empty text's content, so that it too gets a segment.
    empty = text_lengths == 0
    content = torch.cat([content, empty[:, None]], 1)
    tokens = torch.nn.functional.pad(input_ids, (0, 1), value=config.frame_ids[1])[content]
    owner = content.nonzero()[:, 0]

    starts = torch.ones_like(owner, dtype=torch.bool)
    starts[1:] = owner[1:] != owner[:-1]
    if not config.truncate:
        is_end = is_among(tokens, config.sentence_end_ids)
        after_end = is_end.roll(1) & ~is_end & (text_lengths[owner] + 2 > config.whole_length)
        _, position, _ = runs(starts | after_end)
        starts |= after_end & (position.roll(1) + 1 >= _SHORTEST_SENTENCE)
        # A sentence longer than the window is cut into equal parts.
        sentence, position, lengths = runs(starts)
        parts = (lengths + window - 1) // window
        starts = position % ((lengths + parts - 1) // parts)[sentence] == 0

    segment, position, lengths = runs(starts)
    framed = tokens.new_full((len(lengths), int(lengths.max()) + 2), config.pad_token_id)
    framed[:, 0] = config.frame_ids[0]
    framed[segment, position + 1] = tokens
    framed.scatter_(1, lengths[:, None] + 1, config.frame_ids[1])
    return Segments(framed, lengths + 2, owner[starts])


def pool(scores: Scores, segments: Segments, config: AbsaConfig) -> Scores:
    """Return each text's scores.

    An aspect is as present as in its strongest segment, and takes its polarity from the segments
    that mention it. The polarity task has no aspects, and weighs segments by their length.
    """
    owner = segments.owner
    texts = int(owner[-1]) + 1
    if texts == len(owner):
        return scores
    index = owner[:, None].expand_as(scores.aspect)
    blank = scores.aspect.new_zeros(texts, scores.aspect.shape[1])
    aspect = blank.scatter_reduce(0, index, scores.aspect, "amax", include_self=False)

    if config.task == "polarity":
        weights = segments.lengths[:, None].float()
    else:
        log_presence = torch.nn.functional.logsigmoid
        weights = (_MENTION_POWER * (log_presence(scores.aspect) - log_presence(aspect)[owner])).exp().detach()
    weights = weights / blank.index_add(0, owner, weights)[owner]
    polarity = scores.polarity.new_zeros(texts, *config.grid)
    penalties = aspect.new_tensor(config.long_text_penalties)
    penalty = penalties[torch.bincount(owner).clamp(max=len(penalties)) - 1, None]
    return Scores(aspect - penalty, polarity.index_add(0, owner, weights[..., None] * scores.polarity))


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


def runs(starts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Given where runs start, return each item's run, its position in it, and the runs' lengths."""
    run = starts.cumsum(0) - 1
    position = torch.arange(len(starts), device=starts.device) - starts.nonzero()[:, 0][run]
    return run, position, torch.bincount(run)
