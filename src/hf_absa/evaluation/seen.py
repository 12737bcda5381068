"""Keeping the texts that a model has learned out of its scores."""

import hashlib
from collections.abc import Collection, Iterable

from hf_absa.data.schema import Example
from hf_absa.text.normalization import group_id


def drop_seen(examples: Iterable[Example], seen: Collection[str] | None) -> list[Example]:
    """Return the examples whose group ids are not among `seen`. With None, nothing can be dropped."""
    return [example for example in examples if not seen or group_id(example["text"]) not in seen]


def seen_digest(seen: Iterable[str]) -> str:
    """Return one hash of all the group ids. Only someone who has every one of the texts can match it."""
    return hashlib.sha256("\n".join(sorted(set(seen))).encode()).hexdigest()[:16]
