"""The lists in which a person finds comments: by their words, by their label, or by how doubtful the label is."""

from collections.abc import Callable
from typing import Literal, TypedDict

import torch

from hf_absa.web.labelling.comment_pool import searchable
from hf_absa.web.labelling.label_rows import Pairs
from hf_absa.web.labelling.light_head import targets_of
from hf_absa.web.labelling.workspace import Workspace

Kind = Literal["all", "own", "model", "outdated", "skipped"]
_PAGE_SIZE = 50


class Item(TypedDict):
    """`pairs` is None if the comment has no label. No list shows a suggestion, which would spoil a blind label."""

    key: str
    text: str
    pairs: Pairs | None
    model: str | None


class Listing(TypedDict):
    total: int
    items: list[Item]


def list_comments(workspace: Workspace, kind: Kind, words: str, aspect: str, polarity: str, start: int) -> Listing:
    """Return a page of the comments of one kind that have these words, and this aspect and polarity if given."""
    matching = workspace.comments.containing(words) if kind == "all" else []  # too slow to hold the lock for
    with workspace.synced():
        labels, wanted = workspace.store.labels, searchable(words).split()
        keys = matching if kind == "all" else _LISTS[kind](workspace)
        if wanted and kind != "all":
            keys = [key for key in keys if all(word in searchable(workspace.text_of(key)) for word in wanted)]
        if aspect or polarity:
            fitting = {
                key
                for key, label in labels.items()
                if any(aspect in ("", name) and polarity in ("", given) for name, given in label.pairs)
            }
            keys = [key for key in keys if key in fitting]

        def item(key: str) -> Item:
            pairs, model = (labels[key].pairs, labels[key].origin.model) if key in labels else (None, None)
            return Item(key=key, text=workspace.text_of(key), pairs=pairs, model=model)

        return Listing(total=len(keys), items=list(map(item, keys[start : start + _PAGE_SIZE])))


def skipped_keys(workspace: Workspace) -> list[str]:
    texts = workspace.comments.texts
    return [key for key in workspace.choices.skipped if key in texts and key not in workspace.answered]


def likeliest_mistakes(workspace: Workspace, keys: list[str]) -> list[str]:
    """Sort labels by how improbable they are to a head that has not learned them. Those not yet read come last."""
    predictions = workspace.suggester.current()
    probabilities = predictions.latest | predictions.held_out
    if not (scored := [key for key in keys if key in probabilities]):
        return keys
    given = targets_of([workspace.store.labels[key].pairs for key in scored], list(predictions.aspects))
    likely = torch.stack([probabilities[key] for key in scored])
    # For each aspect, the probability of what the label says: of its polarity, or of its absence.
    agreement = torch.where(given.present > 0, (likely * given.pairs).sum(-1), 1 - likely.sum(-1))
    ranked = agreement.clamp(min=1e-6).log().sum(1).argsort(stable=True).tolist()
    return [scored[row] for row in ranked] + [key for key in keys if key not in probabilities]


_LISTS: dict[str, Callable[[Workspace], list[str]]] = {
    "own": lambda workspace: list(workspace.answered),
    "model": lambda workspace: likeliest_mistakes(
        workspace, [key for key in workspace.store.labels if key not in workspace.answered]
    ),
    "outdated": lambda workspace: list(workspace.suggester.task.unasked),
    "skipped": skipped_keys,
}
