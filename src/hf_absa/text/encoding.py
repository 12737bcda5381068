"""From texts to token ids, quickly."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Self

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from hf_absa.errors import AbsaError
from hf_absa.models.arrays import ranges

_FEWEST_TEXTS_BY_WORD = 200
_MARK, _RUN_WORDS = "^", 128


class TokenIds:
    """The token ids of many texts: each is a stretch of `ids`."""

    def __init__(self, ids: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> None:
        self.ids, self.starts, self.lengths = ids, starts, lengths

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(np.fromiter(chain.from_iterable(lists), np.int64), lengths.cumsum() - lengths, lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def select(self, rows: Sequence[int] | slice | np.ndarray) -> Self:
        return type(self)(self.ids, self.starts[rows], self.lengths[rows])

    def flat(self) -> np.ndarray:
        return self.ids[ranges(self.starts, self.lengths)]

    def matrix(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids as one matrix, padded on the right, and its mask."""
        mask = np.arange(self.lengths.max()) < self.lengths[:, None]
        input_ids = np.zeros(mask.shape, np.int64)
        input_ids[mask] = self.flat()
        return input_ids, mask


class Tokens(TokenIds):
    """The same, for a model in torch."""

    def padded(self, device: torch.device | str = "cpu") -> tuple[Tensor, Tensor]:
        input_ids, mask = self.matrix()
        return torch.from_numpy(input_ids).to(device), torch.from_numpy(mask).to(device)


def encode(tokenizer: PreTrainedTokenizerFast, texts: Sequence[str]) -> Tokens:
    """Return the ids that calling the tokenizer gives, without the offsets and masks that make that slow."""
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    if len(texts) < _FEWEST_TEXTS_BY_WORD or not isinstance(backend.model, WordPiece):
        return Tokens.of(_ids(backend, list(texts), framed=True))

    # WordPiece reads each word alone, so a repeated word is read once.
    words = " ".join(texts).split(" ")
    distinct = list(dict.fromkeys(words))
    numbers = dict(zip(distinct, range(2, len(distinct) + 2), strict=True))
    opening, closing = backend.encode("").ids
    read = _encode_words(backend, distinct)
    table = Tokens(np.r_[opening, closing, read.ids], np.r_[0, 1, read.starts + 2], np.r_[1, 1, read.lengths])
    counts = np.fromiter((text.count(" ") + 1 for text in texts), np.int64, len(texts))
    ends = (counts + 2).cumsum()
    sequence = np.zeros(ends[-1], np.int64)
    sequence[ends - 1] = 1
    places = np.arange(len(words)) + (2 * np.arange(len(texts)) + 1).repeat(counts)
    sequence[places] = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
    pieces = table.select(sequence)
    lengths = np.add.reduceat(pieces.lengths, ends - counts - 2)
    return Tokens(pieces.flat(), lengths.cumsum() - lengths, lengths)


def _encode_words(backend: Tokenizer, words: list[str]) -> Tokens:
    """The tokenizer's cost is mostly per call, so it gets long runs of words with a mark after each."""
    runs = [f" {_MARK} ".join([*words[start : start + _RUN_WORDS], ""]) for start in range(0, len(words), _RUN_WORDS)]
    ids = Tokens.of(_ids(backend, runs, framed=False)).ids
    marks = np.flatnonzero(ids == backend.token_to_id(_MARK))
    last_marks = np.fromiter(map(str.count, words, repeat(_MARK)), np.int64, len(words)).cumsum() + np.arange(
        len(words)
    )
    if len(marks) != last_marks[-1] + 1:  # the mark is no token of its own here
        return Tokens.of(_ids(backend, words, framed=False))
    ends = marks[last_marks]
    starts = np.r_[0, ends[:-1] + 1]
    return Tokens(ids, starts, ends - starts)


def _ids(backend: Tokenizer, texts: list[str], framed: bool) -> list[list[int]]:
    with whole_characters():
        return [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=framed)]


@contextmanager
def whole_characters() -> Iterator[None]:
    """Explain a tokenizer's refusal of a text."""
    try:
        yield
    except (TypeError, UnicodeError) as error:
        raise AbsaError("A text is not valid Unicode: it holds half of a character, such as a cut emoji") from error
