"""TF-IDF over words and character n-grams, computed in torch from token ids.

A table of each token's characters spells the text out again, so the features need no second
tokenizer, and fitting and inference run the same code. A term is known by its hash.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .segments import runs

_SPACE = ord(" ")
# Polynomial hashes modulo a prime, small enough that no product overflows int64.
_PRIME = 2**31 - 1
_BASE = 1_114_129
_WORD_POWERS = [pow(_BASE, position + 1, _PRIME) for position in range(64)]


@dataclass(frozen=True)
class Tfidf:
    """Sublinear term frequency times smoothed IDF, with rows of unit length.

    Attributes:
        characters: Every token's code points, end to end. A token that opens a word starts with a space.
        offsets: Where each token starts in `characters`, and where the last one ends.
        ngram_sizes: The character n-grams to take inside each space-padded word; 0 is the word itself.
        terms: The hashes of the vocabulary's terms, ascending.
        idf: Each term's weight.
    """

    characters: Tensor
    offsets: Tensor
    ngram_sizes: Tensor
    terms: Tensor
    idf: Tensor

    @classmethod
    def fit(
        cls,
        spellings: Sequence[str],
        batches: Iterable[tuple[Tensor, Tensor]],
        ngram_sizes: Sequence[int],
        max_features: int,
    ) -> "Tfidf":
        """Keep the terms that occur in the most texts. `batches` yields token ids and masks."""
        unfitted = cls(
            characters=torch.tensor(list(map(ord, "".join(spellings))), dtype=torch.int32),
            offsets=torch.tensor([0, *map(len, spellings)]).cumsum(0).int(),
            ngram_sizes=torch.tensor(ngram_sizes),
            terms=torch.empty(0),
            idf=torch.empty(0),
        )
        found, texts = [], 0
        for input_ids, mask in batches:
            rows, hashes = unfitted._hash_terms(input_ids, mask)
            found.append((rows * _PRIME + hashes).unique() % _PRIME)
            texts += len(input_ids)
        terms, frequency = torch.cat(found).unique(return_counts=True)
        # A term seen once cannot generalise, unless there is no other.
        size = min(max_features, int((frequency > 1).sum()) or max_features)
        kept = frequency.argsort(descending=True, stable=True)[:size].sort().values
        idf = ((1 + texts) / (1 + frequency[kept].double())).log() + 1
        return replace(unfitted, terms=terms[kept], idf=idf)

    def __call__(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        """Return a sparse (texts, terms) matrix."""
        size = len(self.terms)
        rows, hashes = self._hash_terms(input_ids, mask)
        columns = torch.searchsorted(self.terms, hashes).clamp(max=size - 1)
        cells, counts = (rows * size + columns)[self.terms[columns] == hashes].unique(return_counts=True)
        rows, columns = cells // size, cells % size
        # In float64, so that no rounding that depends on the batch can cross a tree's threshold.
        weights = (1 + counts.double().log()) * self.idf[columns]
        norms = weights.new_zeros(len(input_ids)).index_add(0, rows, weights.square()).sqrt()
        return torch.sparse_coo_tensor(
            torch.stack([rows, columns]),
            (weights / norms[rows]).float(),
            (len(input_ids), size),
            is_coalesced=True,
            check_invariants=False,
        )

    def _spell(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return all texts' characters end to end, and the row of each."""
        # Tokens added after fitting have no spelling.
        mask = mask & (input_ids < len(self.offsets) - 1)
        tokens = input_ids[mask]
        starts = self.offsets[tokens].long()
        lengths = self.offsets[tokens + 1] - starts
        shift = (starts - (lengths.cumsum(0) - lengths)).repeat_interleave(lengths)
        characters = self.characters[torch.arange(len(shift)) + shift].long()
        return characters, mask.nonzero()[:, 0].repeat_interleave(lengths)

    def _hash_terms(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return the row and the hash of every occurrence of a term."""
        characters, rows = self._spell(input_ids, mask)
        is_letter = characters != _SPACE
        starts = ~is_letter.roll(1) | (rows != rows.roll(1))
        starts[:1] = True
        letters, rows, starts = characters[is_letter], rows[is_letter], starts[is_letter]
        word, position, lengths = runs(starts)
        word_rows = rows[starts]

        # The words end to end, each with a space of its own on both sides.
        padded_word = torch.arange(len(lengths)).repeat_interleave(lengths + 2)
        padded = torch.full_like(padded_word, _SPACE)
        padded[torch.arange(len(letters)) + 2 * word + 1] = letters

        sizes = self.ngram_sizes.tolist()
        found = []
        if 0 in sizes:
            powers = torch.tensor(_WORD_POWERS)[position % len(_WORD_POWERS)]
            hashes = torch.zeros_like(lengths).index_add(0, word, letters * powers % _PRIME)
            found.append((word_rows, hashes % _PRIME))
        hashes = torch.ones_like(padded)
        for size in range(1, max(sizes) + 1):
            last = padded[size - 1 :]
            hashes = (hashes[: len(last)] * _BASE + last) % _PRIME
            if size in sizes:
                first_word = padded_word[: len(last)]
                inside = first_word == padded_word[size - 1 :]
                found.append((word_rows[first_word[inside]], hashes[inside]))
        return torch.cat([rows for rows, _ in found]), torch.cat([hashes for _, hashes in found])
