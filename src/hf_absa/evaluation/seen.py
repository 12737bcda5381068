"""Which texts a model has learned, so that they can be kept out of its scores."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence

from hf_absa.data.provenance import PUBLISHED
from hf_absa.data.schema import Example, count_labels
from hf_absa.errors import AbsaError
from hf_absa.storage.folder import read_seen
from hf_absa.storage.location import SavedModel
from hf_absa.storage.record import RunRecord, read_record
from hf_absa.text.normalization import group_id


def drop_seen(examples: Iterable[Example], seen: Collection[str] | None) -> list[Example]:
    """Return the examples whose group ids are not among `seen`. With None, nothing can be dropped."""
    return [example for example in examples if not seen or group_id(example["text"]) not in seen]


def seen_digest(seen: Iterable[str]) -> str:
    """Return one hash of all the group ids. Only someone who has every one of the texts can match it."""
    return hashlib.sha256("\n".join(sorted(set(seen))).encode()).hexdigest()[:16]


def learned_groups(model: SavedModel, splits: Mapping[str, Sequence[Example]]) -> set[str] | None:
    """Return the group ids of the texts that a model was trained or tuned on, or None if that cannot be told.

    The model's folder lists them. A pushed model has no list, because the hash of a short text can be guessed, but its
    record can still show that `splits` is the very data that it was trained on.
    """
    listed = read_seen(model)
    try:
        record = read_record(model)
    except AbsaError:  # the list does without the record
        return listed
    digest = record.get("seen_digest")
    if listed is not None and digest in (None, seen_digest(listed)):
        return listed

    groups = {name: {group_id(example["text"]) for example in examples} for name, examples in splits.items()}
    outside_test = set().union(*(members for name, members in groups.items() if name != "test"))
    for candidate in (set(), outside_test, outside_test | groups.get("test", set())):
        if seen_digest(candidate) == digest:
            return candidate
    return outside_test if _was_trained_on_published(record, splits) else None


def _was_trained_on_published(record: RunRecord, splits: Mapping[str, Sequence[Example]]) -> bool:
    """A published dataset's splits never change, so its name and each split's label counts identify them."""
    return (
        "data" in record
        and record["data"]["name"] in PUBLISHED
        and not record.get("teacher")  # which may have learned the test split
        and "test" in record["scores"]
        and record["labels"] == {name: count_labels(examples) for name, examples in splits.items()}
    )
