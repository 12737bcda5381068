"""Tokenizers made from the training texts, and pretrained ones cut down to the scripts that matter."""

import json
import string
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from hf_absa.text.encoding import encode
from hf_absa.text.scripts import HOME_SCRIPTS, latin_letters, main_scripts, ranks_within_scripts, script_of
from hf_absa.text.sentences import SENTENCE_ENDS
from hf_absa.text.stop_words import stop_words
from hf_absa.text.tokenizer import common_steps, wrap

_SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
_MOST_WORDS = 20_000
_ALPHABETS_END = 0x1F00  # the ideographs come after this
# An encoder gets as many tokens as keep it to this many numbers: 360 MB in 16 bits, whatever its depth.
_ENCODER_NUMBERS = 180_000_000
_FEWEST_ENCODER_TOKENS, _MOST_ENCODER_TOKENS = 120_000, 160_000
# This many of an encoder's commonest tokens stay, whatever their script.
_COMMON_TOKENS = 30_000
_HAUSA_LETTERS = "ɓɗƙƴ"


def own_tokenizer(texts: Sequence[str], cleaning: str | None) -> PreTrainedTokenizerFast:
    return _word_tokenizer(texts, cleaning) if cleaning else _spelling_tokenizer(texts)


def _spelling_tokenizer(texts: Sequence[str]) -> PreTrainedTokenizerFast:
    """Return a tokenizer that keeps every word, negators and emoji too, and spells out those that it never met."""
    splitter = pre_tokenizers.BertPreTokenizer()
    words = _count_words(texts, [*common_steps(), normalizers.Lowercase()], splitter)
    scripts = {None, *main_scripts(texts)}
    met = {character for word in words for character in word}
    letters = [
        character for character in map(chr, range(_ALPHABETS_END)) if script_of(character) or character.isdigit()
    ]
    alphabet = sorted(one for one in {*met, *letters, *string.punctuation, *SENTENCE_ENDS} if script_of(one) in scripts)
    frequent = [word for word, count in words.most_common(_MOST_WORDS) if count > 1 and set(alphabet).issuperset(word)]
    model = models.WordPiece(_numbered([*alphabet, *(f"##{one}" for one in alphabet), *frequent]), unk_token="[UNK]")
    return _assemble(model, [*common_steps(alphabet), normalizers.Lowercase()], splitter)


def _word_tokenizer(texts: Sequence[str], cleaning: str) -> PreTrainedTokenizerFast:
    """Return the papers' tokenizer: whole words, without user names, stop words, punctuation, numbers or emoji."""
    stops = "|".join(stop_words(cleaning))
    noise = (r"@\w+", r"[^\p{L}\p{M}']+|(?<![\p{L}\p{M}])'|'(?![\p{L}\p{M}])", rf"(?<![^ ])(?:{stops})(?![^ ])")
    steps = [*common_steps(), normalizers.Lowercase(), *(normalizers.Replace(Regex(one), " ") for one in noise)]
    splitter = pre_tokenizers.WhitespaceSplit()
    words = [word for word, _ in _count_words(texts, steps, splitter).most_common(_MOST_WORDS)]
    return _assemble(models.WordLevel(_numbered(words), unk_token="[UNK]"), steps, splitter)


def cut_vocabulary(
    encoder: PreTrainedModel,
    tokenizer: PreTrainedTokenizerFast,
    texts: Sequence[str] = (),
    *,
    scripts: Collection[str] = (),
    letters: str = "",
    needed: Iterable[int] = (),
) -> PreTrainedTokenizerFast:
    """Drop an encoder's vectors for other languages' words, in place, and return the tokenizer that goes with it.

    What stays is every token of `texts`, the commonest tokens of Bangla, Latin and the texts' own scripts, and enough
    of the other scripts to spell them out. A vocabulary that is small already, or byte-level, is left as it is.

    Args:
        encoder: The encoder whose token vectors are cut.
        tokenizer: Its tokenizer.
        texts: The training texts, which are split into the same tokens as before.
        scripts: More scripts to keep, such as DEVANAGARI.
        letters: More Latin letters to keep, beyond a-z and Hausa's.
        needed: More token ids to keep.
    """
    table: Any = encoder.get_input_embeddings()
    room = (_ENCODER_NUMBERS - encoder.num_parameters() + table.weight.numel()) // table.weight.shape[1]
    smaller, kept = prune(
        tokenizer,
        {*HOME_SCRIPTS, *scripts, *main_scripts(texts)},
        min(max(room, _FEWEST_ENCODER_TOKENS), _MOST_ENCODER_TOKENS),
        {*needed, *encode(tokenizer, texts).ids.tolist()},
        _COMMON_TOKENS,
        _HAUSA_LETTERS + letters + latin_letters(texts),
    )
    if len(kept) < len(tokenizer):
        # The same module, since a model built around the encoder would fill a new one with noise.
        table.weight.data = table.weight.data[kept]
        table.num_embeddings = encoder.config.vocab_size = len(kept)
    return smaller


def prune(
    tokenizer: PreTrainedTokenizerFast,
    scripts: Collection[str],
    size: int | None = None,
    needed: Iterable[int] = (),
    others: int = 0,
    latin: str | None = None,
) -> tuple[PreTrainedTokenizerFast, list[int]]:
    """Return a smaller tokenizer, and the old id of each of its tokens. BPE cannot be cut, and stays whole.

    It keeps the `needed` tokens, the letters of `scripts`, and then their commonest tokens, up to `size` in all.
    With `others`, it also keeps every alphabet's letters, and its tokens among the `others` commonest.
    With `latin`, a Latin token must be made of those letters and a-z.
    """
    state = json.loads(tokenizer.backend_tokenizer.to_str())
    kind, vocabulary = state["model"]["type"], state["model"]["vocab"]
    if kind not in ("WordPiece", "Unigram") or len(vocabulary) <= (size or others):
        return tokenizer, list(range(len(tokenizer)))
    # Both kinds list their tokens from the commonest down.
    tokens = sorted(vocabulary, key=vocabulary.get) if kind == "WordPiece" else [token for token, _ in vocabulary]
    kept = {*needed, *(token["id"] for token in state["added_tokens"])}
    wanted, optional = {None, *scripts}, {}
    allowed = None if latin is None else {*latin, *latin.upper(), *string.ascii_letters}
    for index, token in enumerate(tokens):
        letters = token.removeprefix("##").removeprefix("▁")
        is_ours = wanted.issuperset(map(script_of, letters))
        if index < others or (len(letters) <= 1 and (is_ours or (others and letters < chr(_ALPHABETS_END)))):
            kept.add(index)
        elif is_ours and index not in kept and not (allowed and "LATIN" in map(script_of, set(letters) - allowed)):
            optional[index] = letters
    ranked = sorted(zip(ranks_within_scripts(optional.values()), optional, strict=True))
    room = None if size is None else max(0, size - len(kept))
    old_ids = sorted(kept.union(index for _, index in ranked[:room]))
    _renumber(state, tokens, {old: new for new, old in enumerate(old_ids)})
    return wrap(Tokenizer.from_str(json.dumps(state)), **tokenizer.special_tokens_map), old_ids


def _renumber(state: dict[str, Any], tokens: list[str], new_ids: dict[int, int]) -> None:
    model = state["model"]
    if model["type"] == "WordPiece":
        model["vocab"] = {tokens[old]: new for old, new in new_ids.items() if old < len(tokens)}
    else:
        model["vocab"] = [model["vocab"][old] for old in new_ids if old < len(tokens)]
        model["unk_id"] = new_ids[model["unk_id"]]
    for token in state["added_tokens"]:
        token["id"] = new_ids[token["id"]]
    framing = state["post_processor"]
    for token in framing.get("special_tokens", {}).values():
        token["ids"] = [new_ids[old] for old in token["ids"]]
    for name in {"cls", "sep"} & {*framing}:
        framing[name][1] = new_ids[framing[name][1]]


def _count_words(texts: Sequence[str], steps: list[Any], splitter: Any) -> Counter[str]:
    normalizer = normalizers.Sequence(steps)
    words: Counter[str] = Counter()
    for typed, count in Counter(" ".join(texts).split(" ")).items():
        for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(typed)):
            words[word] += count
    return words


def _numbered(tokens: Sequence[str]) -> dict[str, int]:
    return {token: index for index, token in enumerate(dict.fromkeys([*_SPECIAL.values(), *tokens]))}


def _assemble(model: Any, steps: list[Any], splitter: Any) -> PreTrainedTokenizerFast:
    backend = Tokenizer(model)
    backend.normalizer, backend.pre_tokenizer = normalizers.Sequence(steps), splitter
    ids = backend.get_vocab()
    backend.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    return wrap(backend, **_SPECIAL)
