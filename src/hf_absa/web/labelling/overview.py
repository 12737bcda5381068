"""How the labelling stands: the examples of each pair, and how well the suggestions do."""

from collections import Counter
from typing import TypedDict

import torch

from hf_absa.web.labelling.light_head import pair_f1, suggested, targets_of
from hf_absa.web.labelling.ordering import ENOUGH_EXAMPLES
from hf_absa.web.labelling.review_lists import skipped_keys
from hf_absa.web.labelling.workspace import Workspace

_FEWEST_SCORED = 10
# Each label leaves a comment or two to encode, and a note about those would only flicker.
_UNREMARKED = 5


class AspectCounts(TypedDict):
    name: str
    description: str
    counts: dict[str, int]


class Quality(TypedDict):
    """Of so many `comments` labelled blind, how many the suggestions get wholly `right`, by cross-validation."""

    comments: int
    right: int
    pair_f1: float


class Overview(TypedDict):
    """`lists` has the length of each review list, and `blind` is the number of labels that margins can rest on."""

    file: str
    comments: int
    aspects: list[AspectCounts]
    enough: int
    lists: dict[str, int]
    blind: int
    quality: Quality | None
    encoding: str
    problems: list[str]
    notice: str


def overview_of(workspace: Workspace) -> Overview:
    with workspace.synced():
        store, suggester, answered = workspace.store, workspace.suggester, workspace.answered
        counts: dict[str, Counter[str]] = {name: Counter() for name in workspace.choices.names}
        for (name, polarity), count in workspace.counts.items():
            counts[name][polarity] = count
        blind = [key for key, label in answered.items() if label.origin.is_random]
        return Overview(
            file=store.name,
            comments=len(workspace.comments.order),
            aspects=[
                AspectCounts(name=one.name, description=one.description, counts=counts[one.name])
                for one in workspace.choices.aspects
            ],
            enough=ENOUGH_EXAMPLES,
            lists={
                "own": len(answered),
                "model": len(store.labels) - len(answered),
                "outdated": len(suggester.task.unasked),
                "skipped": len(skipped_keys(workspace)),
            },
            blind=len(blind),
            quality=_quality(workspace, blind),
            encoding=_encoding(workspace),
            problems=[problem for problem in (store.problem, suggester.failure) if problem],
            notice=store.notice,
        )


def _quality(workspace: Workspace, blind: list[str]) -> Quality | None:
    predictions, unasked = workspace.suggester.current(), workspace.suggester.task.unasked
    held_out = predictions.held_out
    if len(keys := [key for key in blind if key in held_out and key not in unasked]) < _FEWEST_SCORED:
        return None
    true = targets_of([workspace.answered[key].pairs for key in keys], list(predictions.aspects)).pairs
    probabilities = torch.stack([held_out[key] for key in keys])
    right = (suggested(probabilities) == true).flatten(1).all(1)
    return Quality(comments=len(keys), right=int(right.sum()), pair_f1=pair_f1(probabilities, true))


def _encoding(workspace: Workspace) -> str:
    """Say what the suggester is still doing, if anything."""
    suggester = workspace.suggester
    if suggester.failure:
        return ""
    if not suggester.is_loaded:
        return "Loading the model. The first time, it has to be downloaded."
    wanted, latest = [*suggester.task.labels, *suggester.task.pool], suggester.current().latest
    done = sum(key in latest for key in wanted)
    is_busy = suggester.task.aspects and len(wanted) - done > _UNREMARKED
    return f"Reading ahead: {done:,} of {len(wanted):,}" if is_busy else ""
