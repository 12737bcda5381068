"""The Python in a card, and the edit that points it at a repository."""

import json
import re
from collections.abc import Sequence

from hf_absa.hub.markdown import code_block

_NAME_LINE = 'MODEL = "."'
# Written for the cards: a user's own texts may be private.
_EXAMPLES = {
    "bn": "সব মিলিয়ে ভালোই লাগল, তবে দামটা একটু বেশি।",
    "ha": "Labarin ya yi kyau sosai, amma sautin bai fita ba.",
    "en": "It was great overall, but the bill was a little high.",
}
_PIPELINE = """\
import hf_absa  # registers the models and the pipeline
from transformers import pipeline

{name}
analyze = pipeline("aspect-sentiment", model=MODEL)
print(analyze("{text}"))"""
_REMOTE_CODE = """\
from transformers import pipeline

{name}
classify = pipeline("text-classification", model=MODEL, trust_remote_code=True, top_k=None)
print(classify("{text}"))"""
_LOAD = """\
import hf_absa

{name}
analyze = hf_absa.load(MODEL)
print(analyze("{text}"))"""

_PYTHON_BLOCK = re.compile(r"^(`{3,})python\r?$.*?^\1", re.MULTILINE | re.DOTALL)
_NAMING = re.compile(r'^MODEL = "[^"\n]*"', re.MULTILINE)
_LOADING = re.compile(r'(model=MODEL|load\(MODEL)(, revision="[^"\n]*")?(?=\)|, \w+=)')


def snippets(languages: Sequence[str], exported: str | None = None) -> tuple[str, str]:
    """Return a block that uses hf-absa and one that does without. `exported` is an ONNX model's own second block."""
    text = next((_EXAMPLES[code] for code in languages if code in _EXAMPLES), _EXAMPLES["en"])
    if exported is None:
        first, second = (source.format(name=_NAME_LINE, text=text) for source in (_PIPELINE, _REMOTE_CODE))
    else:
        first = _LOAD.format(name=_NAME_LINE, text=text)
        second = exported if _NAMING.search(exported) else f"{_NAME_LINE}\n{exported}"
    return code_block(first, "python"), code_block(second, "python")


def name_repository(card: str, repository: str, revision: str | None = None) -> str:
    """Make a card's snippets load this repository. All else stays, so a user's edits survive."""
    pinned = f", revision={json.dumps(revision)}" if revision else ""

    def rename(block: re.Match[str]) -> str:
        source, named = _NAMING.subn(lambda _: f"MODEL = {json.dumps(repository)}", block[0])
        return _LOADING.sub(lambda call: call[1] + pinned, source) if named else source

    return _PYTHON_BLOCK.sub(rename, card)
