"""A sequence-to-sequence model that puts sentences into English, asked in the way that its family expects."""

import hashlib
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import cached_file, is_sentencepiece_available

from hf_absa.errors import AbsaError, first_line, option
from hf_absa.generation.cache import Generated
from hf_absa.names import public_name
from hf_absa.pretrained import load_whole
from hf_absa.text.normalization import canonical
from hf_absa.text.sentences import sentence_spans

# A language's plain code, NLLB's code and T5's name. Any other is given as the translator spells it.
_LANGUAGES = (
    ("am", "amh_Ethi", "Amharic"),
    ("ar", "arb_Arab", "Arabic"),
    ("as", "asm_Beng", "Assamese"),
    ("bn", "ben_Beng", "Bengali"),
    ("de", "deu_Latn", "German"),
    ("en", "eng_Latn", "English"),
    ("es", "spa_Latn", "Spanish"),
    ("fr", "fra_Latn", "French"),
    ("ha", "hau_Latn", "Hausa"),
    ("hi", "hin_Deva", "Hindi"),
    ("ig", "ibo_Latn", "Igbo"),
    ("ro", "ron_Latn", "Romanian"),
    ("sw", "swh_Latn", "Swahili"),
    ("ur", "urd_Arab", "Urdu"),
    ("yo", "yor_Latn", "Yoruba"),
)
_LANGUAGE_TOKEN = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")  # NLLB's and mBART's
_INTO_ENGLISH = (">>eng<<", ">>en<<", "<2en>")  # Marian's and MADLAD's
# These models learned from single sentences, and skip parts of anything much longer.
_PIECE_TOKENS = 128


class Translator:
    """The weights load when first needed, so a refusal or a run that is wholly cached does without them."""

    def __init__(self, name: str, language: str | None) -> None:
        self.name = name
        with self._loading():
            self.config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if not self.config.is_encoder_decoder:
                raise ValueError(f"a {self.config.model_type} model is not a sequence-to-sequence model")
            self.tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.public_name, revision = _identify(name)
        self._window: int = getattr(self.config, "max_position_embeddings", None) or 512
        self._knows = cache(lambda letter: self.tokenizer.unk_token_id not in self._token_ids(letter))
        self._target: dict[str, int] = {}
        self._prefix = source = ""
        if codes := self._language_codes():
            self.tokenizer.src_lang = source = self._code(self._needed(language), codes)
            # The first mBART starts decoding from the language. The others generate it as their first token.
            starts = type(self.tokenizer).__name__ == "MBartTokenizer"
            english = codes[self._code("en", codes)]
            self._target = {"decoder_start_token_id" if starts else "forced_bos_token_id": english}
        else:
            self._prefix = self._task_prefix(language)
        # All that a translation depends on, besides its text.
        self.identity = (revision, source, self._prefix)

    def reads(self, text: str) -> bool:
        """Whether the vocabulary has at least half of the text's letters."""
        known = [self._knows(letter) for letter in text if letter.isalpha()]
        return 2 * sum(known) >= len(known)

    def pieces(self, text: str) -> list[str]:
        """Cut the text into sentences, and those that are too long into parts. No word is dropped."""
        sentences = (canonical(text[start:end]) for start, end in sentence_spans(text))
        return [piece for sentence in sentences for piece in self._fitted(sentence)]

    def length(self, piece: str) -> int:
        return len(self._token_ids(piece))

    def __call__(self, pieces: Sequence[str]) -> list[Generated]:
        model = self._model
        inputs = self.tokenizer([self._prefix + piece for piece in pieces], padding=True, return_tensors="pt")
        limit = min(self._window, 3 * inputs.input_ids.shape[1] + 16)
        try:
            rows = model.generate(
                input_ids=inputs.input_ids.to(model.device),
                attention_mask=inputs.attention_mask.to(model.device),
                max_length=limit,
                **self._target,
            ).tolist()
        except torch.OutOfMemoryError as error:
            raise AbsaError(
                f"{self.name} ran out of GPU memory. Run again with a smaller {option('batch_size')}."
            ) from error
        # Not every tokenizer counts a language as a special token.
        start = 1 + ("forced_bos_token_id" in self._target)
        decoded = self.tokenizer.batch_decode([row[start:] for row in rows], skip_special_tokens=True)
        texts = list(map(canonical, decoded))
        # An end token in the last place may have been forced there.
        ended = [self.tokenizer.eos_token_id in row[start : limit - 1] for row in rows]
        return [Generated(text, bool(text) and end) for text, end in zip(texts, ended, strict=True)]

    @cached_property
    def _model(self) -> Any:
        with self._loading():
            model: Any = load_whole(AutoModelForSeq2SeqLM, self.name, dtype=torch.float32, trust_remote_code=False)
        model.generation_config.update(do_sample=False, num_return_sequences=1, max_new_tokens=None)
        return model.to("cuda" if torch.cuda.is_available() else "cpu")

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*sacremoses")  # Marian's tokenizer asks for it, and never uses it
                yield
        except (OSError, ValueError, TypeError, ImportError, SafetensorError) as error:
            cause = first_line(error)
            family = getattr(getattr(self, "config", None), "model_type", None)
            if family in ("marian", "m2m_100") and not hasattr(self, "tokenizer") and not is_sentencepiece_available():
                cause = "its tokenizer needs a package that is missing. Run: pip install sentencepiece"
            raise AbsaError(f"Cannot load the translator {self.name}: {cause}") from error

    def _token_ids(self, text: str) -> list[int]:
        return self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids

    def _fitted(self, sentence: str) -> list[str]:
        # A third of the window leaves room for a prefix, and for English that is longer than its source.
        if len(sentence) == 1 or self.length(sentence) <= min(_PIECE_TOKENS, self._window // 3):
            return [sentence]
        middle = len(sentence) // 2
        spaces = (space.start() for space in re.finditer(" ", sentence))
        cut = min(spaces, key=lambda place: abs(place - middle), default=middle)
        return self._fitted(sentence[:cut]) + self._fitted(sentence[cut:].lstrip())

    def _language_codes(self) -> dict[str, int]:
        """Return the token of each language, for the families that mark a text with one."""
        if not hasattr(self.tokenizer, "src_lang"):
            return {}
        if hasattr(self.tokenizer, "get_lang_id"):  # M2M100
            return dict(self.tokenizer.lang_code_to_id)
        return {token: index for token, index in self.tokenizer.get_vocab().items() if _LANGUAGE_TOKEN.fullmatch(token)}

    def _code(self, language: str, codes: dict[str, int]) -> str:
        plain, nllb, _ = _spellings(language)
        for code in (language, plain, nllb, *(code for code in codes if code.startswith(f"{plain}_"))):
            if code in codes:
                return code
        raise AbsaError(f"{self.name} has no language {language!r}. It has: {', '.join(sorted(codes))}")

    def _task_prefix(self, language: str | None) -> str:
        vocabulary = self.tokenizer.get_vocab()
        if tag := next((tag for tag in _INTO_ENGLISH if tag in vocabulary), None):
            return f"{tag} "
        if (target := getattr(self.tokenizer, "target_lang", None)) not in (None, "en", "eng"):
            raise AbsaError(
                f"{self.name} translates into {target!r}, not English. Choose another {option('translator')}."
            )
        # A T5 that lists no such tasks was tuned for one pair of languages, and would translate the prefix too.
        tasks = getattr(self.config, "task_specific_params", None) or {}
        if not any(task.startswith("translation") and "prefix" in tasks[task] for task in tasks):
            return ""
        plain, _, name = _spellings(self._needed(language))
        if own := tasks.get(f"translation_{plain}_to_en", {}).get("prefix"):
            return own
        if len(name) <= 3 or "_" in name:
            raise AbsaError(
                f"{self.name} needs the English name of {language!r}, as in {option('source_language', 'Wolof')}"
            )
        return f"translate {name} to English: "

    def _needed(self, language: str | None) -> str:
        if not language:
            raise AbsaError(
                f"{self.name} must be told the texts' language. Give {option('source_language')}, such as bn or ha."
            )
        return language


def _spellings(language: str) -> tuple[str, str, str]:
    """Return a language's row of the table. A script that is spelled out, as in ben_Latn, is never changed."""
    wanted = re.sub(r"[_-][a-z]{2}$", "", language.lower()).replace("bangla", "bengali")
    for plain, nllb, name in _LANGUAGES:
        if wanted in (plain, nllb.lower(), nllb[:3], name.lower()):
            return plain, nllb, name
    return wanted, language, language.capitalize()


def _identify(name: str) -> tuple[str, str]:
    """Return a name that is fit to publish, and a revision that changes when the model does."""
    if not (folder := Path(name).resolve()).is_dir():
        commit = Path(cached_file(name, "config.json") or "").parent.name
        return name, f"{name}@{commit}"
    # Hashing gigabytes of weights would take longer than a cached run.
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file()]
    return public_name(name), hashlib.sha256(repr(sorted(files)).encode()).hexdigest()
