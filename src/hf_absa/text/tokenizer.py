"""The saved tokenizer, which is the one place where text is prepared, and facts about its tokens."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers
from transformers import PreTrainedTokenizerFast

from hf_absa.errors import AbsaError
from hf_absa.text.normalization import SPELLING_VARIANTS

_SENTENCE_ENDS = tuple(".!?|…।॥؟۔。！？።")
# SentencePiece and byte-level BPE mark the token that opens a word; WordPiece marks the others.
_WORD_MARKS = {"Metaspace": "▁", "ByteLevel": "Ġ"}


def adapt_tokenizer(pretrained: Any) -> PreTrainedTokenizerFast:
    """Return an encoder's tokenizer with our normalisation in front and no length limit."""
    if not pretrained.is_fast or len(pretrained("").input_ids) != 2 or pretrained.pad_token is None:
        raise AbsaError(f"{pretrained.name_or_path} is not a BERT- or RoBERTa-family encoder with a fast tokenizer")
    backend = Tokenizer.from_str(pretrained.backend_tokenizer.to_str())
    backend.no_truncation()
    backend.no_padding()
    steps = [
        *(normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in SPELLING_VARIANTS),
        normalizers.NFC(),
        normalizers.Replace(Regex(r"\s+"), " "),
        normalizers.Strip(),
    ]
    backend.normalizer = normalizers.Sequence(steps + ([backend.normalizer] if backend.normalizer else []))
    # The generic class, because a family's own class rebuilds its normaliser on loading.
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        split_special_tokens=True,
        model_input_names=["input_ids", "attention_mask"],
        **pretrained.special_tokens_map,
    )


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
    return spellings


def token_settings(tokenizer: PreTrainedTokenizerFast, spellings: Sequence[str]) -> dict[str, Any]:
    """Return the config values that tell a model what its tokens mean."""
    ends = [index for index, spelling in enumerate(spellings) if spelling.endswith(_SENTENCE_ENDS)]
    marks = " " + "".join(_SENTENCE_ENDS)
    return {
        "pad_token_id": tokenizer.pad_token_id,
        "frame_ids": tokenizer("").input_ids,
        "sentence_end_ids": ends,
        "unreadable_ids": [index for index, spelling in enumerate(spellings) if not spelling.strip(marks)],
    }
