"""TF-IDF over words or character n-grams, computed in torch from token ids.

A table of each token's characters spells the text out again, so the features need no second tokenizer, and fitting
and inference run the same code. With n-grams of two characters, "bad bad dab" goes through these steps:

1. Its tokens are `bad`, `bad`, `d` and `##ab`, spelt " bad", " bad", " d" and "ab". A space opens a word.
2. So it has three words, of which two are distinct. Only those two are cut into n-grams (ngrams.py).
3. Padded with spaces, " bad " gives " b", "ba", "ad" and "d ", and " dab " gives " d", "da", "ab" and "b ".
4. Each n-gram's hash is looked up in `terms`. Those that were not learned are dropped.
5. The rest are counted for each occurrence of their word, so "ba" counts 2, and weighs (1 + log 2) x its IDF.

>>> spellings = [" bad", " d", "ab"]
>>> bad, text = torch.tensor([[0]]), torch.tensor([[0, 0, 1, 2]])
>>> tfidf = Tfidf([2], "smooth", 0, {}).fit(spellings, [(bad, bad >= 0)], max_features=10, min_texts=1)
>>> tfidf(text, text >= 0).dense()  # the four n-grams of "bad", each with an IDF of 1
tensor([[1.6931, 1.6931, 1.6931, 1.6931]])
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .ngrams import COVERAGE_SIZE, PRIME, Terms, Words, find_terms, spread
from .reading import is_covered
from .sparse import TRUSTED_DEVICES, SparseRows

# `smooth` is scikit-learn's sublinear form. The others are Eq. 5, 6 and 7 of the CAE paper.
WEIGHTINGS = ("smooth", "raw", "log", "augmented")
_TABLES = {"characters": torch.int32, "offsets": torch.int32, "terms": torch.int32, "idf": torch.float32}
# `least_coverage` turns away at most this share of texts like the training ones, and is at most a part of their mean.
_TURNED_AWAY, _PART_OF_MEAN, _LOWEST_COVERAGE = 0.003, 0.72, 0.01
_COVERAGE_BATCHES = 20


class Tfidf(nn.Module):
    """Built from `description`, which a config keeps; the tables are buffers.

    Args:
        ngram_sizes: The character n-grams to take inside each space-padded word; 0 is the word itself.
        weighting: One of WEIGHTINGS.
        norm_power: A row is divided by its length to this power: 1 gives unit rows, 0 leaves them.
        sizes: The length of each table.
        least_coverage: The share of a text's 4-grams that must be among `terms` for the features to be trusted.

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

    def __init__(
        self,
        ngram_sizes: Sequence[int],
        weighting: str,
        norm_power: float,
        sizes: Mapping[str, int],
        least_coverage: float = 0.0,
    ) -> None:
        super().__init__()
        self.ngram_sizes, self.weighting, self.norm_power = list(ngram_sizes), weighting, norm_power
        self.least_coverage = least_coverage
        for name, dtype in _TABLES.items():
            self.register_buffer(name, torch.zeros(sizes.get(name, 0), dtype=dtype))

    @property
    def description(self) -> dict[str, object]:
        settings = {name: getattr(self, name) for name in ("ngram_sizes", "weighting", "norm_power", "least_coverage")}
        return settings | {"sizes": {name: len(getattr(self, name)) for name in _TABLES}}

    def fit(
        self, spellings: Sequence[str], batches: Iterable[tuple[Tensor, Tensor]], max_features: int, min_texts: int
    ) -> "Tfidf":
        """Keep the terms that occur in the most texts. `batches` yields token ids and masks."""
        self.set_spellings(spellings)
        batches, found = list(batches), []
        for batch in batches:
            words, terms = self._find(*batch)
            occurrence, term = spread(words.numbers, terms.owner)
            found.append((words.rows[occurrence] * PRIME + terms.hashes[term]).unique() % PRIME)
        hashes, frequency = torch.cat(found).unique(return_counts=True)
        # Rare terms stay if there are no others.
        size = min(max_features, int((frequency >= min_texts).sum()) or max_features)
        kept = frequency.argsort(descending=True, stable=True)[:size].sort().values
        self.terms, frequency = hashes[kept].int(), frequency[kept]
        texts = sum(len(input_ids) for input_ids, _ in batches)
        ratio = (1 + texts) / (1 + frequency) if self.weighting == "smooth" else texts / frequency
        self.idf = ratio.log() + (self.weighting == "smooth")
        if COVERAGE_SIZE in self.ngram_sizes and len(self.terms):
            # A term in only `min_texts` texts is learned thanks to each of them, and would be new to another such text.
            self.least_coverage = self._least_coverage(batches, frequency > min_texts)
        return self

    def _least_coverage(self, batches: Sequence[tuple[Tensor, Tensor]], is_common: Tensor) -> float:
        counts = []
        for input_ids, mask in batches[:: 1 + len(batches) // _COVERAGE_BATCHES]:
            words, terms = self._find(input_ids, mask)
            columns, is_known = self._look_up(terms)
            counts.append(_count_judged(len(input_ids), words, terms, is_known & is_common[columns]))
        known, total = torch.cat(counts).cpu().numpy().T
        highest = _PART_OF_MEAN * known.sum() / max(total.sum(), 1)
        shares = np.arange(_LOWEST_COVERAGE, highest, 0.01)
        allowed = [share for share in shares if is_covered(known, share * total).mean() >= 1 - _TURNED_AWAY]
        return round(float(max(allowed, default=_LOWEST_COVERAGE)), 2)

    def set_spellings(self, spellings: Sequence[str]) -> None:
        code_points = bytearray("".join(spellings).encode("utf-32-le"))
        self.characters = torch.frombuffer(code_points, dtype=torch.int32).clone()
        self.offsets = torch.tensor([0, *map(len, spellings)]).cumsum(0).int()

    def forward(self, input_ids: Tensor, mask: Tensor) -> SparseRows:
        """Return a (texts, terms) matrix."""
        if input_ids.device.type not in TRUSTED_DEVICES:
            return self._on_cpu()(input_ids.cpu(), mask.cpu()).to(input_ids.device)
        words, terms = self._find(input_ids, mask)
        columns, is_known = self._look_up(terms)
        known = is_known.nonzero()[:, 0]
        matrix = self._weigh(len(input_ids), words, terms.owner.take(known), columns.take(known))
        counts = _count_judged(len(input_ids), words, terms, is_known)
        return matrix._replace(coverage=counts * counts.new_tensor([1, self.least_coverage]))

    def by_position(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        """Return each word's weight at the place of its first token. The terms must be whole words."""
        if input_ids.device.type not in TRUSTED_DEVICES:
            return self._on_cpu().by_position(input_ids.cpu(), mask.cpu()).to(input_ids.device)
        words, terms = self._find(input_ids, mask)
        columns, is_known = self._look_up(terms)
        owner, columns = terms.owner[is_known], columns[is_known]
        matrix = self._weigh(len(input_ids), words, owner, columns)
        occurrence, term = spread(words.numbers, owner)
        rows, cells = words.rows[occurrence], matrix.rows() * matrix.width + matrix.columns
        values = matrix.values[torch.searchsorted(cells, rows * matrix.width + columns[term])]
        return values.new_zeros(input_ids.shape).index_put_((rows, words.places[occurrence]), values)

    def _on_cpu(self) -> "Tfidf":
        twin = Tfidf(self.ngram_sizes, self.weighting, self.norm_power, {}, self.least_coverage)
        for name in _TABLES:
            setattr(twin, name, getattr(self, name).cpu())
        return twin

    def _find(self, input_ids: Tensor, mask: Tensor) -> tuple[Words, Terms]:
        return find_terms(input_ids, mask, self.characters, self.offsets, self.ngram_sizes)

    def _look_up(self, terms: Terms) -> tuple[Tensor, Tensor]:
        """Return each term's column, and whether it has one."""
        hashes = terms.hashes.int()
        columns = torch.searchsorted(self.terms, hashes).clamp_(max=len(self.terms) - 1)
        return columns, self.terms.index_select(0, columns) == hashes

    def _weigh(self, texts: int, words: Words, owner: Tensor, columns: Tensor) -> SparseRows:
        width = len(self.terms)
        occurrence, term = spread(words.numbers, owner)
        # Keys of 32 bits sort faster.
        kind = torch.int32 if texts * width < 2**31 else torch.int64
        cells = (words.rows * width).to(kind).index_select(0, occurrence) + columns.to(kind).index_select(0, term)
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


def _count_judged(texts: int, words: Words, terms: Terms, is_known: Tensor) -> Tensor:
    """Return how many of each text's n-grams that count towards coverage are known, and how many there are."""
    judged = terms.is_judged.nonzero()[:, 0]
    counts = torch.stack([is_known.take(judged), torch.ones_like(judged)], 1).float()
    by_word = counts.new_zeros(len(words.numbers), 2).index_add_(0, terms.owner.take(judged), counts)
    return counts.new_zeros(texts, 2).index_add_(0, words.rows, by_word.index_select(0, words.numbers))
