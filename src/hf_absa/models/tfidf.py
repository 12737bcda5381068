"""TF-IDF over words and character n-grams, computed in torch from token ids.

A table of each token's characters spells the text out again, so the features need no second
tokenizer, and fitting and inference run the same code. A term is known by its hash.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .segments import runs

# `smooth` is scikit-learn's sublinear form. The others are Eq. 5, 6 and 7 of the CAE paper.
WEIGHTINGS = ("smooth", "raw", "log", "augmented")
SPACE = ord(" ")
# Polynomial hashes modulo a prime, small enough that no product overflows int64.
PRIME = 2**31 - 1
BASE = 1_114_129
_WHOLE_WORD = 0
_POSITIONS = 128
_LETTER_POWERS = [pow(BASE, position + 1, PRIME) for position in range(_POSITIONS)]
_TOKEN_POWERS = [pow(0x2545F4914F6CDD1D, position + 1, 2**63) for position in range(_POSITIONS)]
_INTEGERS = {"characters": torch.int32, "offsets": torch.int32, "terms": torch.int32}


class SparseRows(NamedTuple):
    """A matrix as the columns and values of its rows, end to end, and where each row starts and the last ends."""

    starts: Tensor
    columns: Tensor
    values: Tensor
    width: int

    def rows(self) -> Tensor:
        return torch.repeat_interleave(self.starts.diff(), output_size=len(self.columns))

    def dense(self) -> Tensor:
        matrix = self.values.new_zeros(len(self.starts) - 1, self.width)
        return matrix.index_put_((self.rows(), self.columns), self.values)


def times(rows: Tensor | SparseRows, matrix: Tensor) -> Tensor:
    if not isinstance(rows, SparseRows):
        return rows.to(matrix.dtype) @ matrix
    weights = rows.values.to(matrix.dtype)
    return functional.embedding_bag(rows.columns, matrix, rows.starts[:-1], mode="sum", per_sample_weights=weights)


class Tfidf(nn.Module):
    """Built from `description`, which a config keeps; the tables are buffers.

    Args:
        ngram_sizes: The character n-grams to take inside each space-padded word; 0 is the word itself.
        weighting: One of WEIGHTINGS.
        norm_power: A row is divided by its length to this power: 1 gives unit rows, 0 leaves them.
        sizes: The length of each table.

    Attributes:
        characters: Every token's code points, end to end. A token that opens a word starts with a space.
        offsets: Where each token starts in `characters`, and where the last one ends.
        terms: The hashes of the vocabulary's terms, ascending.
        idf: Each term's weight.
    """

    characters: Tensor
    offsets: Tensor
    terms: Tensor
    idf: Tensor

    def __init__(self, ngram_sizes: Sequence[int], weighting: str, norm_power: float, sizes: Mapping[str, int]) -> None:
        super().__init__()
        self.ngram_sizes, self.weighting, self.norm_power = list(ngram_sizes), weighting, norm_power
        for name in (*_INTEGERS, "idf"):
            self.register_buffer(name, torch.zeros(sizes.get(name, 0), dtype=_INTEGERS.get(name, torch.float32)))

    @property
    def description(self) -> dict[str, object]:
        sizes = {name: len(table) for name, table in self.named_buffers()}
        return {name: getattr(self, name) for name in ("ngram_sizes", "weighting", "norm_power")} | {"sizes": sizes}

    def fit(
        self, spellings: Sequence[str], batches: Iterable[tuple[Tensor, Tensor]], max_features: int, min_texts: int
    ) -> "Tfidf":
        """Keep the terms that occur in the most texts. `batches` yields token ids and masks."""
        self.set_spellings(spellings)
        found, texts = [], 0
        for input_ids, mask in batches:
            rows, _, word, (owner, hashes) = self._read(input_ids, mask)
            occurrence, term = _spread(word, owner)
            found.append((rows[occurrence] * PRIME + hashes[term]).unique() % PRIME)
            texts += len(input_ids)
        terms, frequency = torch.cat(found).unique(return_counts=True)
        # Rare terms stay if there are no others.
        size = min(max_features, int((frequency >= min_texts).sum()) or max_features)
        kept = frequency.argsort(descending=True, stable=True)[:size].sort().values
        self.terms, frequency = terms[kept].int(), frequency[kept]
        self.idf = (
            ((1 + texts) / (1 + frequency)).log() + 1 if self.weighting == "smooth" else (texts / frequency).log()
        )
        return self

    def set_spellings(self, spellings: Sequence[str]) -> None:
        code_points = bytearray("".join(spellings).encode("utf-32-le"))
        self.characters = torch.frombuffer(code_points, dtype=torch.int32).clone()
        self.offsets = torch.tensor([0, *map(len, spellings)]).cumsum(0).int()

    def forward(self, input_ids: Tensor, mask: Tensor) -> SparseRows:
        """Return a (texts, terms) matrix."""
        rows, _, word, found = self._read(input_ids, mask)
        return self._weigh(len(input_ids), rows, word, *self._look_up(*found))

    def by_position(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        """Return each word's weight at the place of its first token. The terms must be whole words."""
        rows, places, word, found = self._read(input_ids, mask)
        owner, columns = self._look_up(*found)
        matrix = self._weigh(len(input_ids), rows, word, owner, columns)
        occurrence, term = _spread(word, owner)
        cells = matrix.rows() * matrix.width + matrix.columns
        values = matrix.values[torch.searchsorted(cells, rows[occurrence] * matrix.width + columns[term])]
        return values.new_zeros(input_ids.shape).index_put_((rows[occurrence], places[occurrence]), values)

    def _look_up(self, owner: Tensor, hashes: Tensor) -> tuple[Tensor, Tensor]:
        hashes = hashes.int()
        columns = torch.searchsorted(self.terms, hashes).clamp_(max=len(self.terms) - 1)
        known = (self.terms.index_select(0, columns) == hashes).nonzero()[:, 0]
        return owner.index_select(0, known), columns.index_select(0, known)

    def _weigh(self, texts: int, rows: Tensor, word: Tensor, owner: Tensor, columns: Tensor) -> SparseRows:
        width = len(self.terms)
        occurrence, term = _spread(word, owner)
        # Keys of 32 bits sort faster.
        kind = torch.int32 if texts * width < 2**31 else torch.int64
        cells = (rows * width).to(kind).index_select(0, occurrence) + columns.to(kind).index_select(0, term)
        cells, counts = cells.sort().values.unique_consecutive(return_counts=True)
        row_cells = torch.arange(texts + 1, dtype=kind, device=cells.device) * width
        starts = torch.searchsorted(cells, row_cells)
        rows = torch.repeat_interleave(starts.diff(), output_size=len(cells))
        columns = (cells - row_cells.index_select(0, rows)).long()

        frequency = counts.float()
        if self.weighting == "augmented":
            highest = frequency.new_zeros(texts).scatter_reduce_(0, rows, frequency, "amax")
            frequency = 0.5 + 0.5 * frequency / highest[rows]
        elif self.weighting != "raw":
            frequency = frequency.log_().add_(1)
        values = frequency.mul_(self.idf.index_select(0, columns))
        if self.norm_power:
            squares = values.new_zeros(texts).index_add_(0, rows, values.square())
            values /= squares.clamp_(min=1e-12).pow_(self.norm_power / 2).index_select(0, rows)
        return SparseRows(starts, columns, values, width)

    def _read(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, tuple[Tensor, Tensor]]:
        """Return each word's row, place and number among the distinct words; and the distinct words' terms."""
        # Tokens added after fitting have no spelling.
        rows, places = (mask & (input_ids < len(self.offsets) - 1)).nonzero(as_tuple=True)
        tokens = input_ids[rows, places]
        first_characters = self.offsets.index_select(0, tokens).long()
        opens = self.characters.index_select(0, first_characters.clamp(max=len(self.characters) - 1)) == SPACE
        opens |= rows != rows.roll(1)
        opens[:1] = True
        word, position, _ = runs(opens)
        powers = tokens.new_tensor(_TOKEN_POWERS)[position % _POSITIONS]
        signatures = tokens.new_zeros(int(opens.sum())).index_add_(0, word, (tokens + 1) * powers)
        distinct, number = signatures.unique(return_inverse=True)

        # Most words are repeats, so spell out only one occurrence of each.
        everyone = torch.arange(len(number), device=number.device)
        chosen = torch.zeros_like(distinct).scatter_(0, number, everyone)
        _, spelled = _spread(chosen, word)
        lengths = self.offsets[tokens[spelled] + 1] - first_characters[spelled]
        token, letters = _ranges(first_characters[spelled], lengths)
        terms = self._hash_terms(self.characters[letters].long(), number[word[spelled]][token], len(distinct))
        return rows[opens], places[opens], number, terms

    def _hash_terms(self, characters: Tensor, word: Tensor, words: int) -> tuple[Tensor, Tensor]:
        """Given the characters of words in order, return the word and the hash of each term, in that order."""
        is_letter = characters != SPACE
        letters, word = characters[is_letter], word[is_letter]
        lengths = torch.bincount(word, minlength=words)
        # The words end to end, each with a space of its own on both sides.
        owner = torch.repeat_interleave(lengths + 2)
        places = torch.arange(len(letters), device=letters.device)
        longest = max(self.ngram_sizes)
        padded = owner.new_full((len(owner) + longest,), SPACE).index_put_((places + 2 * word + 1,), letters)
        ends = (lengths + 2).cumsum(0)
        room = (ends * (lengths > 0))[owner] - torch.arange(len(owner), device=owner.device)

        found = []
        if _WHOLE_WORD in self.ngram_sizes:
            powers = letters.new_tensor(_LETTER_POWERS)[(places - (lengths.cumsum(0) - lengths)[word]) % _POSITIONS]
            whole = torch.zeros_like(lengths).index_add_(0, word, letters * powers % PRIME) % PRIME
            found.append((whole[owner], room == lengths[owner] + 2))
        hashes = torch.ones_like(owner)
        for size in range(1, longest + 1):
            hashes = (hashes * BASE + padded[size - 1 : size - 1 + len(owner)]) % PRIME
            if size in self.ngram_sizes:
                found.append((hashes, room >= size))
        start, size_index = torch.stack([fits for _, fits in found], 1).nonzero(as_tuple=True)
        return owner[start], torch.stack([hashes for hashes, _ in found], 1)[start, size_index]


def _ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Lay ranges end to end; return which range each item is of, and its value."""
    which = torch.repeat_interleave(lengths.long())
    shifts = starts - (lengths.cumsum(0) - lengths)
    return which, torch.arange(len(which), device=which.device).add_(shifts.index_select(0, which))


def _spread(wanted: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
    """Given items sorted by `owner`, return an index into `wanted` and one into the items, for all that it owns."""
    counts = torch.bincount(owner, minlength=int(wanted.max()) + 1 if len(wanted) else 0)
    return _ranges((counts.cumsum(0) - counts)[wanted], counts[wanted])
