"""What the user's DATA stands for: a published dataset, a Hub dataset, files, or Python's own containers."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from hf_absa.data.provenance import PUBLISHED
from hf_absa.errors import AbsaError
from hf_absa.names import is_repository
from hf_absa.tables.readers import READERS

# A dataset's name, a file, a folder, a Hub dataset or a list of those; or a list of texts or rows, a DataFrame,
# a Dataset or a DatasetDict.
Data: TypeAlias = str | os.PathLike[str] | Iterable[Any]

SPLITS = ("train", "validation", "test")
UNSPLIT = "all"
SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(("dev", "val", "valid"), "validation")
_CONFIG_SUFFIX = re.compile(r":[\w.-]+\Z")


def data_name(data: Data) -> str | None:
    """Return the name of the published dataset that `data` names, if it does."""
    name = data.lower().replace("_", "-") if isinstance(data, str) else None
    return name if name in PUBLISHED else None


def is_hub_dataset(data: str) -> bool:
    """OWNER/NAME or OWNER/NAME:CONFIG, unless it looks like a path."""
    return is_repository(_CONFIG_SUFFIX.sub("", data)) and Path(data).suffix.lower() not in READERS


def each_source(data: Data) -> list[Data]:
    """Return the items of a list of files. Anything else, such as a list of texts, is one source."""
    if not isinstance(data, list | tuple) or not data or not all(isinstance(one, str | os.PathLike) for one in data):
        return [data]
    if any(isinstance(one, os.PathLike) for one in data):
        return list(data)
    # os.path, because it answers False where pathlib raises for a text that is too long to be a name.
    if not all(_has_suffix(one) or data_name(one) or os.path.isdir(one) for one in data):  # noqa: PTH112
        return [data]
    files = list(filter(_has_suffix, data))
    one_word_each = len(files) == len(data) and not any(re.search(r"\s|://", one) for one in files)
    return list(data) if one_word_each or any(map(os.path.isfile, files)) else [data]


def data_files(data: Data) -> list[Path]:
    """Return the local files that `data` names, with those inside a folder."""
    paths = [Path(one) for one in each_source(data) if isinstance(one, str | os.PathLike) and not data_name(one)]
    return [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path]) if file.is_file()]


def split_files(folder: Path) -> dict[str, Path]:
    """Return the file of each split: `train.csv`, or one with more words in its name, such as `reviews_train.csv`."""
    named: dict[str, list[Path]] = defaultdict(list)
    for file in sorted(folder.iterdir()):
        splits = {SPLIT_NAMES[word] for word in re.findall(r"[a-z]+", file.stem.lower()) if word in SPLIT_NAMES}
        # Names that start so are the lock files and shadows that Excel and macOS leave.
        if len(splits) == 1 and _has_suffix(file.name) and file.is_file() and not file.name.startswith(("~$", ".")):
            named[splits.pop()].append(file)
    if not named:
        raise AbsaError(f"{folder}: expected files with train, validation or test in their names, such as train.csv")
    plain = {name: [file for file in files if file.stem.lower() in SPLIT_NAMES] for name, files in named.items()}
    chosen = {name: plain[name] or named[name] for name in SPLITS if name in named}
    for name, files in chosen.items():
        if len(files) > 1:
            raise AbsaError(f"{folder}: both {files[0].name} and {files[1].name} are the {name} split. Keep one.")
    return {name: files[0] for name, files in chosen.items()}


def _has_suffix(name: str) -> bool:
    return name.lower().endswith(tuple(READERS))
