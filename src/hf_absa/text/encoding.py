"""From texts to token ids, quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from tokenizers.models import WordPiece
from torch import Tensor

from hf_absa.errors import AbsaError

_FEWEST_TEXTS_BY_WORD = 200


@dataclass(frozen=True)
class Tokens:
    """The token ids of many texts: each is a stretch of `ids`."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Tokens":
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(np.fromiter(chain.from_iterable(lists), np.int64), lengths.cumsum() - lengths, lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def select(self, rows: Any) -> "Tokens":
        return Tokens(self.ids, self.starts[rows], self.lengths[rows])

    def flat(self) -> np.ndarray:
        shifts = self.starts - (self.lengths.cumsum() - self.lengths)
        return self.ids[np.arange(self.lengths.sum()) + shifts.repeat(self.lengths)]

    def padded(self, device: torch.device | str = "cpu") -> tuple[Tensor, Tensor]:
        """Return the ids as one matrix, and its mask."""
        mask = np.arange(self.lengths.max()) < self.lengths[:, None]
        input_ids = np.zeros(mask.shape, np.int64)
        input_ids[mask] = self.flat()
        return torch.from_numpy(input_ids).to(device), torch.from_numpy(mask).to(device)


def encode(tokenizer: Any, texts: Sequence[str]) -> Tokens:
    """Return the ids that calling the tokenizer gives, without the offsets and masks that make that slow."""
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    if len(texts) < _FEWEST_TEXTS_BY_WORD or not isinstance(backend.model, WordPiece):
        return Tokens.of(_ids(backend, list(texts), framed=True))

    # WordPiece reads each word alone, so a repeated word is read once.
    words = " ".join(texts).split(" ")
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words), 2)}
    opening, closing = backend.encode("").ids
    table = Tokens.of([[opening], [closing], *_ids(backend, list(numbers), framed=False)])
    counts = np.fromiter((text.count(" ") + 1 for text in texts), np.int64, len(texts))
    ends = (counts + 2).cumsum()
    sequence = np.zeros(ends[-1], np.int64)
    sequence[ends - 1] = 1
    places = np.arange(len(words)) + (2 * np.arange(len(texts)) + 1).repeat(counts)
    sequence[places] = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
    pieces = table.select(sequence)
    lengths = np.add.reduceat(pieces.lengths, ends - counts - 2)
    return Tokens(pieces.flat(), lengths.cumsum() - lengths, lengths)


def _ids(backend: Any, texts: list[str], framed: bool) -> list[list[int]]:
    try:
        return [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=framed)]
    except (TypeError, UnicodeError) as error:
        raise AbsaError("A text is not valid Unicode: it holds half of a character, such as a cut emoji") from error
