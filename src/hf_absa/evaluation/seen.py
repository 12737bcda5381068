"""Which texts a model has learned, so that they can be kept out of its scores."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from transformers.utils import cached_file

from hf_absa.data.provenance import PUBLISHED
from hf_absa.data.schema import Example, count_labels
from hf_absa.inference.analyzer import Analyzer
from hf_absa.storage.folder import RECORD_FILE, SEEN_FILE, read_record, seen_groups
from hf_absa.text.normalization import group_id


def drop_seen(examples: Iterable[Example], seen: Collection[str] | None) -> list[Example]:
    """Return the examples whose group ids are not among `seen`. With None, nothing can be dropped."""
    return [example for example in examples if not seen or group_id(example["text"]) not in seen]


def seen_digest(seen: Iterable[str]) -> str:
    """Return one hash of all the group ids. Only someone who has every one of the texts can match it."""
    return hashlib.sha256("\n".join(sorted(set(seen))).encode()).hexdigest()[:16]


def learned_groups(analyzer: Analyzer, splits: Mapping[str, Sequence[Example]]) -> set[str] | None:
    """Return the group ids of the texts that a model was trained or tuned on, or None if that cannot be told.

    The model's folder lists them. A pushed model has no list, because the hash of a short text can be guessed, but its
    record can still show that `splits` is the very data that it was trained on.
    """
    folder = folder_of(analyzer)
    if folder is None:
        return None
    record = read_record(folder)
    digest = record.get("seen_digest")
    if (folder / SEEN_FILE).is_file():
        listed = seen_groups(folder) or set()
        if digest in (None, seen_digest(listed)):
            return listed

    groups = {name: {group_id(example["text"]) for example in examples} for name, examples in splits.items()}
    outside_test = set().union(*(members for name, members in groups.items() if name != "test"))
    for candidate in (set(), outside_test, outside_test | groups.get("test", set())):
        if seen_digest(candidate) == digest:
            return candidate
    return outside_test if _was_trained_on_published(record, splits) else None


def folder_of(analyzer: Analyzer) -> Path | None:
    """Return the folder that a model was loaded from. For one on the Hub, that is the cached copy, with its record."""
    name = analyzer.config.name_or_path
    if not name:
        return None
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(str(cached_file(name, RECORD_FILE, revision=getattr(analyzer.config, "_commit_hash", None)))).parent
    except (OSError, ValueError):  # the record is optional
        return None


def _was_trained_on_published(record: Mapping[str, Any], splits: Mapping[str, Sequence[Example]]) -> bool:
    """A published dataset's splits never change, so its name and each split's label counts identify them."""
    return (
        record.get("data", {}).get("name") in PUBLISHED
        and not record.get("teacher")  # which may have learned the test split
        and "test" in splits
        and record.get("labels") == {name: count_labels(examples) for name, examples in splits.items()}
    )
