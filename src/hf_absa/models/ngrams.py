"""Finding the character n-grams of texts that are given as token ids. An n-gram is known by its hash.

Python loops would be too slow, so everything here is a flat tensor with an index beside it that says which word or
row each item belongs to. tfidf.py follows one text through these steps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

SPACE = ord(" ")
# Polynomial hashes modulo a prime, small enough that no product overflows int64.
PRIME = 2**31 - 1
BASE = 1_114_129
# Coverage is judged on n-grams of this size, since any two languages of one script share most shorter ones. Their two
# middle characters must come after the digits in Unicode: that a number is new says nothing about the language.
COVERAGE_SIZE, LAST_DIGIT = 4, ord("9")
_WHOLE_WORD = 0
_POSITIONS = 128
_LETTER_POWERS = [pow(BASE, position + 1, PRIME) for position in range(_POSITIONS)]
_TOKEN_POWERS = [pow(0x2545F4914F6CDD1D, position + 1, 2**63) for position in range(_POSITIONS)]


class Words(NamedTuple):
    """Each word of a batch: its row, the place of its first token, and its number among the distinct words."""

    rows: Tensor
    places: Tensor
    numbers: Tensor


class Terms(NamedTuple):
    """Each n-gram of the distinct words: its word's number, its hash, and whether it counts towards coverage."""

    owner: Tensor
    hashes: Tensor
    is_judged: Tensor


def find_terms(
    input_ids: Tensor, mask: Tensor, characters: Tensor, offsets: Tensor, sizes: Sequence[int]
) -> tuple[Words, Terms]:
    """Return a batch's words and their n-grams of these sizes. `Tfidf` describes `characters` and `offsets`."""
    # Tokens added after fitting have no spelling.
    rows, places = (mask & (input_ids < len(offsets) - 1)).nonzero(as_tuple=True)
    tokens = input_ids[rows, places]
    first_characters = offsets.index_select(0, tokens).long()
    opens = characters.index_select(0, first_characters.clamp(max=len(characters) - 1)) == SPACE
    opens |= rows != rows.roll(1)
    opens[:1] = True
    word = opens.cumsum(0) - 1
    position = torch.arange(len(opens), device=opens.device) - opens.nonzero()[:, 0][word]
    powers = tokens.new_tensor(_TOKEN_POWERS)[position % _POSITIONS]
    signatures = tokens.new_zeros(int(opens.sum())).index_add_(0, word, (tokens + 1) * powers)
    distinct, numbers = signatures.unique(return_inverse=True)

    # Most words are repeats, so spell out only one occurrence of each.
    everyone = torch.arange(len(numbers), device=numbers.device)
    chosen = torch.zeros_like(distinct).scatter_(0, numbers, everyone)
    _, spelled = spread(chosen, word)
    lengths = offsets[tokens[spelled] + 1] - first_characters[spelled]
    token, letters = _ranges(first_characters[spelled], lengths)
    terms = _hash_terms(characters[letters].long(), numbers[word[spelled]][token], len(distinct), sizes)
    return Words(rows[opens], places[opens], numbers), terms


def _hash_terms(characters: Tensor, word: Tensor, words: int, sizes: Sequence[int]) -> Terms:
    """Return the n-grams of so many words, given their characters in order and the word that each is in."""
    is_letter = characters != SPACE
    letters, word = characters[is_letter], word[is_letter]
    lengths = torch.bincount(word, minlength=words)
    # The words end to end, each with a space of its own on both sides.
    owner = torch.repeat_interleave(lengths + 2)
    places = torch.arange(len(letters), device=letters.device)
    padded = owner.new_full((len(owner) + max(*sizes, 2),), SPACE).index_put_((places + 2 * word + 1,), letters)
    ends = (lengths + 2).cumsum(0)
    room = (ends * (lengths > 0))[owner] - torch.arange(len(owner), device=owner.device)

    # For each size: the hash of the n-gram that starts at each character, and whether that fits inside the word.
    hashes_by_size, fits_by_size = {}, {}
    if _WHOLE_WORD in sizes:
        powers = letters.new_tensor(_LETTER_POWERS)[(places - (lengths.cumsum(0) - lengths)[word]) % _POSITIONS]
        whole = torch.zeros_like(lengths).index_add_(0, word, letters * powers % PRIME) % PRIME
        hashes_by_size[_WHOLE_WORD], fits_by_size[_WHOLE_WORD] = whole[owner], room == lengths[owner] + 2
    hashes = torch.ones_like(owner)
    for size in range(1, max(sizes) + 1):
        hashes = (hashes * BASE + padded[size - 1 : size - 1 + len(owner)]) % PRIME
        if size in sizes:
            hashes_by_size[size], fits_by_size[size] = hashes, room >= size
    start, column = torch.stack([*fits_by_size.values()], 1).nonzero(as_tuple=True)
    has_letters = (padded[1:-1] > LAST_DIGIT) & (padded[2:] > LAST_DIGIT)
    is_judged = (start.new_tensor([*hashes_by_size]) == COVERAGE_SIZE).take(column) & has_letters.take(start)
    cells = start * len(hashes_by_size) + column
    return Terms(owner.take(start), torch.stack([*hashes_by_size.values()], 1).take(cells), is_judged)


def spread(wanted: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
    """Pair each of the `wanted` owners with every item that it owns. The items must be sorted by `owner`.

    >>> [one.tolist() for one in spread(torch.tensor([1, 0]), torch.tensor([0, 1, 1]))]  # places in wanted; items
    [[0, 0, 1], [1, 2, 0]]
    """
    counts = torch.bincount(owner, minlength=int(wanted.max()) + 1 if len(wanted) else 0)
    return _ranges((counts.cumsum(0) - counts)[wanted], counts[wanted])


def _ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Lay ranges end to end; return which range each item is of, and its value."""
    which = torch.repeat_interleave(lengths.long())
    shifts = starts - (lengths.cumsum(0) - lengths)
    return which, torch.arange(len(which), device=which.device).add_(shifts.index_select(0, which))
