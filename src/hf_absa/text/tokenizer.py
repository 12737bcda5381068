"""The saved tokenizer, which is the one place where text is prepared, and facts about its tokens."""

import string
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, normalizers
from tokenizers.models import WordPiece
from transformers import PreTrainedTokenizerFast

from hf_absa.errors import AbsaError
from hf_absa.text.normalization import SPELLING_VARIANTS
from hf_absa.text.scripts import HOME_SCRIPTS, main_scripts, script_of
from hf_absa.text.sentences import SENTENCE_ENDS

# SentencePiece and byte-level BPE mark the token that opens a word; WordPiece marks the others.
_WORD_MARKS = {"Metaspace": "▁", "ByteLevel": "Ġ"}
# Hausa's hooked letters are mostly typed as the plain ones.
_PLAIN_LETTERS = str.maketrans("ɓɗƙƴ", "bdky")
_SMALL_VOCABULARY = 30_000
# Emoji and the like, with their skin tones and variation marks.
_SYMBOL = r"\p{So}\x{1F3FB}-\x{1F3FF}\x{FE0F}"
# In byte-level BPE: the bytes that open a character outside ASCII, and those that open a letter.
_OPENING_BYTES = set(map(chr, range(0xC2, 0xF5)))
_LETTER_BYTES = set(map(chr, [*range(0xC3, 0xE2), *range(0xE3, 0xEE)]))


def common_steps(vocabulary: Iterable[str] | None = None) -> list[Any]:
    """Return the normalisation of every model. Symbols outside `vocabulary` are dropped, not left unknown."""
    steps: list[Any] = [normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in SPELLING_VARIANTS]
    steps.append(normalizers.NFC())
    if vocabulary is not None:
        known = sorted(token for token in vocabulary if len(token) == 1 and unicodedata.category(token) == "So")
        escaped = "".join(rf"\x{{{ord(symbol):X}}}" for symbol in known)
        steps.append(normalizers.Replace(Regex(f"[{_SYMBOL}&&[^a{escaped}]]"), " "))
    # An emoji typed against a word would make the whole word unknown.
    steps.append(normalizers.Replace(Regex(r"\s{2,}|[^\S ]|(?<=\S)(?=\p{So})|(?<=\p{So})(?=\S)"), " "))
    return [*steps, normalizers.Strip()]


def wrap(backend: Tokenizer, **special_tokens: Any) -> PreTrainedTokenizerFast:
    # The generic class, because a family's own class rebuilds its normaliser on loading.
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        split_special_tokens=True,
        model_input_names=["input_ids", "attention_mask"],
        **special_tokens,
    )


def adapt_tokenizer(pretrained: Any) -> PreTrainedTokenizerFast:
    """Return an encoder's tokenizer with our normalisation in front and no length limit."""
    if not pretrained.is_fast or len(pretrained("").input_ids) != 2 or pretrained.pad_token is None:
        raise AbsaError(f"{pretrained.name_or_path} is not a BERT- or RoBERTa-family encoder with a fast tokenizer")
    backend = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
    backend.no_truncation()
    backend.no_padding()
    steps = common_steps(None if _is_byte_level(backend) else backend.get_vocab())
    backend.normalizer = normalizers.Sequence(steps + ([backend.normalizer] if backend.normalizer else []))
    return wrap(backend, **pretrained.special_tokens_map)


def spell_tokens(tokenizer: PreTrainedTokenizerFast) -> list[str]:
    """Return each token's characters in lower case, after a space if it opens a word."""
    backend = tokenizer.backend_tokenizer
    tokens = [backend.id_to_token(index) or "" for index in range(len(tokenizer))]
    splitter = str(backend.pre_tokenizer)
    if mark := next((mark for name, mark in _WORD_MARKS.items() if name in splitter), None):
        spellings = [token.replace(mark, " ").lower() for token in tokens]
    else:
        spellings = [(token[2:] if token.startswith("##") else f" {token}").lower() for token in tokens]
    for index in tokenizer.all_special_ids:
        spellings[index] = " "
    return [spelling.translate(_PLAIN_LETTERS) if spelling else " " for spelling in spellings]


def token_settings(
    tokenizer: PreTrainedTokenizerFast, spellings: Sequence[str], training_ids: np.ndarray
) -> dict[str, Any]:
    """Return the config values that tell a model what its tokens mean."""
    marks = " " + string.punctuation + SENTENCE_ENDS
    silent = {index for index, spelling in enumerate(spellings) if not spelling.strip(marks)}
    if len(spellings) <= _SMALL_VOCABULARY and isinstance(tokenizer.backend_tokenizer.model, WordPiece):
        # It spells rare words letter by letter, which must not outweigh whole words that are unknown.
        silent |= {index for index, spelling in enumerate(spellings) if len(spelling) == 1}
    unknown = {tokenizer.unk_token_id} - {None}
    if _is_byte_level(tokenizer.backend_tokenizer):
        # Such a vocabulary spells any script, but in fragments that mean nothing unless training met them.
        met = set(training_ids.tolist())
        for token, index in tokenizer.get_vocab().items():
            if "\ufffd" not in (decoded := tokenizer.convert_tokens_to_string([token])):
                continue
            first = token.lstrip("Ġ")[:1]
            if index not in met and first in _LETTER_BYTES:
                unknown.add(index)
            elif not decoded.strip(" \ufffd") and (index not in met or first not in _OPENING_BYTES):
                silent.add(index)
    elif len(spellings) > _SMALL_VOCABULARY:
        # A cut vocabulary can only spell other scripts' words in fragments, which is not to have read them.
        scripts = {None, *HOME_SCRIPTS, *main_scripts(spellings[index] for index in training_ids.tolist())}
        fragments = (index for index, one in enumerate(spellings) if one[0] != " " or len(one) == 2)
        unknown |= {index for index in fragments if script_of(spellings[index][-1]) not in scripts}
    return {
        "pad_token_id": tokenizer.pad_token_id,
        "frame_ids": tokenizer("").input_ids,
        "sentence_end_ids": [index for index, one in enumerate(spellings) if one and one[-1] in SENTENCE_ENDS],
        "silent_ids": sorted(silent),
        "unknown_ids": sorted(unknown),
    }


def _is_byte_level(backend: Tokenizer) -> bool:
    return "ByteLevel" in str(backend.pre_tokenizer)
