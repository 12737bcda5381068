"""Which comment to ask about next. benchmarks/labelling_order.py compares this order with a random one."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from torch import Tensor

from hf_absa.data.label_origin import RANDOM, SEARCH

ENOUGH_EXAMPLES = 10
# Of twenty comments, five are random with a suggestion (r), six random and blind (b), and nine searched for (s).
_CYCLE = "rsrbsbsrsbsbsrsbsbsr"
# The first comments of the random order are only ever shown blind. If the search could take the rare ones from
# among them, the sample behind the report's margins would have too few of those.
_RESERVED_SHARE, _MOST_RESERVED = 0.3, 150
# A pair that seems to be in more of the comments than this soon gets its examples from the random ones.
_RARE_SHARE = 0.07
_LEAST_PROMISE = 0.03


class Turn(NamedTuple):
    """A comment to label. A blind one is shown with no suggestion."""

    key: str
    chosen_by: str
    blind: bool


def random_order(keys: Iterable[str], seed: int = 0) -> list[str]:
    """Shuffle the rows' keys, and keep the first of each, so that a text in many rows tends to come early.

    The order outlasts a restart, and more rows in the file.
    """

    def place(key: str, copy: int) -> bytes:
        return hashlib.blake2b(f"{seed} {key} {copy}".encode(), digest_size=8).digest()

    copies = Counter(keys)
    return sorted(copies, key=lambda key: min(place(key, copy) for copy in range(copies[key])))


def unreserved(order: Sequence[str]) -> Iterator[str]:
    """Yield the comments that may be searched, or shown with a suggestion."""
    return islice(order, min(_MOST_RESERVED, int(_RESERVED_SHARE * len(order))), None)


def next_turn(
    answered: int, order: Sequence[str], is_open: Callable[[str], bool], search: Callable[[], str | None]
) -> Turn | None:
    """Return the turn that follows so many answers, or None if no comment is open."""
    kind = _CYCLE[answered % len(_CYCLE)]
    if kind == "s" and (key := search()):
        return Turn(key, SEARCH, blind=False)
    if kind != "b" and (key := next(filter(is_open, unreserved(order)), None)):
        return Turn(key, RANDOM, blind=False)
    key = next(filter(is_open, order), None)
    return Turn(key, RANDOM, blind=True) if key else None


def most_promising(probabilities: Tensor, counts: Tensor) -> int | None:
    """Return the text that is likeliest to have a rare pair with too few examples, if any is worth the asking.

    `probabilities` is (texts, aspects, polarities), and `counts` has each pair's examples so far.
    """
    wanted = (counts < ENOUGH_EXAMPLES) & (probabilities.mean(0) < _RARE_SHARE)
    # Not the sum over pairs, which would favour long comments that are slow to label.
    promise = (probabilities * wanted).amax((1, 2))
    return int(promise.argmax()) if promise.max() >= _LEAST_PROMISE else None
