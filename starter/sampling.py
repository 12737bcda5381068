"""The starter's training steps: comments in varied forms, each with its domain's aspects under varied names."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from comments import Comment, Domain, Stretch

from hf_absa.starter.adapter import aspect_phrase
from hf_absa.text.normalization import plain
from hf_absa.text.romanisation import romanise

_GROUP_SIZE, _GROUPS_A_STEP, _TWEETS_A_STEP = 18, 2, 4
_ROMANISED_SHARE, _JOINED_SHARE, _PLAIN_SHARE, _CAPITALISED_SHARE = 0.4, 0.06, 0.15, 0.25
_DESCRIBED_SHARE, _RENAMED_SHARE = 0.6, 0.35


class Group(NamedTuple):
    """Comments of one domain. `phrases` maps each aspect to what it is called in this step."""

    phrases: dict[str, str]
    comments: list[Comment]


class Step(NamedTuple):
    """`tweets` have a polarity for the whole text, and no aspect."""

    groups: list[Group]
    tweets: list[Comment]


def draw_steps(domains: Sequence[Domain], tweets: Sequence[Comment], passes: int, seed: int) -> list[Step]:
    random = Random(seed)
    groups = [group for _ in range(passes) for domain in domains for group in _groups(domain, random)]
    random.shuffle(groups)
    waiting = iter(random.sample(tweets, len(tweets)) * passes)
    return [
        Step(
            groups[start : start + _GROUPS_A_STEP],
            [_retyped(tweet, random) for _, tweet in zip(range(_TWEETS_A_STEP), waiting, strict=False)],
        )
        for start in range(0, len(groups), _GROUPS_A_STEP)
    ]


def _groups(domain: Domain, random: Random) -> Iterator[Group]:
    comments = list(domain.comments)
    for comment in domain.comments:
        if comment.language == "bn" and random.random() < _ROMANISED_SHARE:
            comments.append(_changed(comment, lambda text: romanise(text, random))._replace(language="bl"))
        if random.random() < _JOINED_SHARE:
            other = random.choice([one for one in domain.comments if one.language == comment.language])
            joint = Stretch(random.choice([", ", " ", ". "]))
            comments.append(comment._replace(stretches=[*comment.stretches, joint, *other.stretches]))
    random.shuffle(comments)
    count = -(-len(comments) // _GROUP_SIZE)
    for start in range(count):
        yield Group(_phrases(domain, random), [_retyped(comment, random) for comment in comments[start::count]])


def _phrases(domain: Domain, random: Random) -> dict[str, str]:
    names = random.choice(domain.other_names) if domain.other_names and random.random() < _RENAMED_SHARE else {}
    return {
        name: aspect_phrase(names.get(name, name), description * (random.random() < _DESCRIBED_SHARE))
        for name, description in domain.aspects.items()
    }


def _retyped(comment: Comment, random: Random) -> Comment:
    """The encoder tells capitals from small letters, and a full stop from none. Neither should change an answer."""
    if random.random() < _PLAIN_SHARE:
        return _changed(comment, lambda text: f"{plain(text)} " * any(map(str.isalpha, text)))
    first, *rest = comment.stretches
    if random.random() < _CAPITALISED_SHARE:
        first = first._replace(text=first.text[0].upper() + first.text[1:])
    if random.random() < _CAPITALISED_SHARE and comment.text[-1] not in ".!?।":
        rest.append(Stretch("।" if comment.language == "bn" else "."))
    return comment._replace(stretches=[first, *rest])


def _changed(comment: Comment, change: Callable[[str], str]) -> Comment:
    return comment._replace(stretches=[one._replace(text=change(one.text)) for one in comment.stretches])
