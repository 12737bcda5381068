"""One person's labelling: which comment each tab is shown, and what becomes of the answer."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypedDict

import torch

from hf_absa.data.label_origin import PERSON, SEARCH, Origin
from hf_absa.errors import AbsaError
from hf_absa.starter.name_head import POLARITIES
from hf_absa.web.labelling.choices import Choices
from hf_absa.web.labelling.comment_pool import CommentPool
from hf_absa.web.labelling.label_rows import Label, Pairs
from hf_absa.web.labelling.label_store import LabelStore
from hf_absa.web.labelling.light_head import suggested
from hf_absa.web.labelling.ordering import Turn, most_promising, next_turn, unreserved
from hf_absa.web.labelling.suggester import Suggester, Task

# So many open comments are encoded, and so can be searched for rare pairs.
_POOL_SIZE = 4000
_SUGGESTION_SECONDS, _HOLD_SECONDS = 5, 600


class Card(TypedDict):
    """A comment as the page shows it. `pairs` are filled in, and `saved` is the person's label so far, if any."""

    key: str
    text: str
    pairs: Pairs
    saved: Pairs | None
    model: str | None
    chosen_by: str
    suggested: bool


class ChangedElsewhereError(AbsaError):
    """The comment got another label while its card was open."""

    def __init__(self, saved: Pairs) -> None:
        named = ", ".join(" ".join(pair) for pair in saved) or "no aspect"
        super().__init__(f"This comment was labelled elsewhere meanwhile: {named}. Save again to replace that.")
        self.saved = saved


class Workspace:
    """The comments, their labels and the suggestions, kept in step. Any thread may call it.

    Attributes:
        answered: The labels that are a person's, by key, the latest first.
        counts: How many comments have each pair, whoever labelled them.
    """

    def __init__(self, comments: CommentPool, store: LabelStore, suggester: Suggester) -> None:
        self.comments, self.store, self.suggester, self.choices = comments, store, suggester, Choices(store)
        self.answered: dict[str, Label] = {}
        self.counts: Counter[tuple[str, str]] = Counter()
        self._held: dict[str, tuple[str, float]] = {}  # for each tab, its comment and when it got it
        self._state: object = None
        self._has_waited = False

    @contextmanager
    def synced(self) -> Iterator[None]:
        """Everything is up to date inside the block, and the suggester hears of what the block changes."""
        with self.store.synced():
            self._refresh()
            yield
            self._refresh()

    def next_card(self, tab: str) -> Card | None:
        """Return a comment that no other tab is showing, or None if all are labelled or skipped."""
        with self.synced():
            self._held.pop(tab, None)
            closed, recent = set(self.choices.skipped), time.monotonic() - _HOLD_SECONDS
            turn = self._turn(closed | {key for key, since in self._held.values() if since > recent})
            if not (turn := turn or self._turn(closed)):
                return None
            self._held[tab] = turn.key, time.monotonic()
        return self._card(turn)

    def card_for(self, key: str) -> Card:
        """Return a comment that the person picked from a list."""
        return self._card(Turn(key, SEARCH, blind=False))

    def answer(self, key: str, pairs: Pairs, saved: Pairs | None, chosen_by: str, was_suggested: bool) -> int:
        """Save a label, and return its revision. `saved` is the label that the person knew of."""
        with self.synced():
            if unknown := [name for name, _ in pairs if name not in self.choices.names]:
                raise AbsaError(f"There is no aspect called “{unknown[0]}” any more. Check the label, and save again.")
            earlier = self.answered.get(key)
            if earlier and earlier.pairs not in (saved, pairs):
                raise ChangedElsewhereError(earlier.pairs)
            # A correction does not change how the comment was first chosen.
            origin = earlier.origin if earlier else Origin(PERSON, chosen_by, "yes" if was_suggested else "no")
            if was_suggested and earlier and earlier.pairs != pairs:
                origin = origin._replace(suggestion_shown="yes")
            return self.store.commit({key: Label(self.text_of(key), pairs, origin)})

    def text_of(self, key: str) -> str:
        if key in self.store.labels:
            return self.store.labels[key].text
        if key not in self.comments.texts:
            raise AbsaError("That comment is not in the file any more. Reload the page.")
        return self.comments.texts[key]

    def _turn(self, closed: set[str]) -> Turn | None:
        def search() -> str | None:
            predictions, labels = self.suggester.current(), self.store.labels
            keys = [key for key in self.suggester.task.pool if key in predictions.latest]
            if not (keys := [key for key in keys if key not in closed and key not in labels]):
                return None
            counts = torch.tensor(
                [[self.counts[name, polarity] for polarity in POLARITIES] for name in predictions.aspects]
            )
            best = most_promising(torch.stack([predictions.latest[key] for key in keys]), counts)
            return None if best is None else keys[best]

        answered = self.answered
        return next_turn(
            len(answered), self.comments.order, lambda key: key not in answered and key not in closed, search
        )

    def _card(self, turn: Turn) -> Card:
        with self.synced():
            text, label = self.text_of(turn.key), self.store.labels.get(turn.key)
        card = Card(
            key=turn.key, text=text, pairs=(), saved=None, model=None, chosen_by=turn.chosen_by, suggested=False
        )
        if label and not label.origin.model:
            card.update({"pairs": label.pairs, "saved": label.pairs})
        elif label and not turn.blind:
            card.update({"pairs": label.pairs, "model": label.origin.model, "suggested": True})
        elif not turn.blind and (pairs := self._suggestion(turn.key, text)) is not None:
            card.update({"pairs": pairs, "suggested": True})
        return card

    def _suggestion(self, key: str, text: str) -> Pairs | None:
        # While the encoder downloads, only the first comment waits for it.
        seconds = _SUGGESTION_SECONDS if self.suggester.is_loaded or not self._has_waited else 0
        self._has_waited = True
        predictions = self.suggester.wait_for(key, text, seconds)
        if key not in predictions.latest:
            return None
        names = list(predictions.aspects)
        return tuple(
            (names[row], POLARITIES[column]) for row, column in suggested(predictions.latest[key]).nonzero().tolist()
        )

    def _refresh(self) -> None:
        self.choices.refresh()
        aspects, labels = self.choices.aspects, self.store.labels
        if self._state == (state := (self.store.version, aspects, len(self.choices.skipped))):
            return
        self._state, answered_at = state, self.store.answered_at()
        own = [key for key, label in labels.items() if not label.origin.model]
        self.answered = {key: labels[key] for key in sorted(own, key=lambda key: -answered_at.get(key, 0))}
        self.counts = Counter(pair for label in labels.values() for pair in label.pairs)
        unasked: dict[str, list[str]] = {}
        for aspect in filter(lambda aspect: aspect.since, aspects):
            for key, label in self.answered.items():
                if answered_at.get(key, 0) <= aspect.since and aspect.name not in dict(label.pairs):
                    unasked.setdefault(key, []).append(aspect.name)
        skipped = set(self.choices.skipped)
        pool = (key for key in unreserved(self.comments.order) if key not in labels and key not in skipped)
        self.suggester.update(
            Task(
                {aspect.name: aspect.description for aspect in aspects},
                self.answered | dict(labels),
                unasked,
                {key: self.comments.texts[key] for key in islice(pool, _POOL_SIZE)},
            )
        )
