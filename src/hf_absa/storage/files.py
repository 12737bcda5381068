"""What a model's folder holds, and which of those files may be pushed."""

from fnmatch import fnmatchcase
from pathlib import Path

from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_INDEX_NAME

from hf_absa.models.kinds import OPTIONAL_FILES

CARD_FILE = "README.md"
CURVES_FILE = "learning_curves.png"
CONFUSION_FILE = "confusion_matrix.png"
RECORD_FILE = "training.json"
# The group id of each text that the model learned from or was tuned on, one to a line.
SEEN_FILE = "seen_texts.txt"
HELD_OUT_FILE = "held_out.jsonl"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
CODE_FILES = frozenset(file.name for file in (Path(__file__).parents[1] / "models").glob("[!_]*.py"))

_PUBLIC = {
    *(CONFIG_NAME, SAFE_WEIGHTS_INDEX_NAME, *OPTIONAL_FILES, *CODE_FILES),
    *(*TOKENIZER_FILES, "special_tokens_map.json", "added_tokens.json"),
    *(CARD_FILE, RECORD_FILE, CURVES_FILE, CONFUSION_FILE),
}
# These hold hashes of the texts, and a short text can be guessed from its hash.
_PRIVATE = {SEEN_FILE, HELD_OUT_FILE}
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_NOT_WEIGHTS = (".*", "optimizer*", "scheduler*", "checkpoint*")


def is_public_file(name: str) -> bool:
    """Whether a path, relative to a model's folder or repository, is one that a push may send or replace."""
    if name.endswith(".safetensors") and "/" not in name:
        return not _matches(name, _NOT_WEIGHTS)
    return name in _PUBLIC


def is_saved_file(name: str) -> bool:
    """Whether saving a model can write a file of this name. Any other in its folder is the user's own."""
    return name in _PUBLIC or name in _PRIVATE or _matches(name, _WEIGHTS)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
