"""Put texts into English sentence by sentence, through the cache, and say which came out badly."""

import logging
from typing import TypeAlias

from tqdm.auto import tqdm

from hf_absa.errors import AbsaError, option
from hf_absa.generation.cache import Generated, open_cache
from hf_absa.generation.translator import Translator
from hf_absa.tables.writers import chunked

logger = logging.getLogger(__name__)

# Each distinct text, and where the user finds its first occurrence.
Places: TypeAlias = dict[str, str]


def translate_texts(places: Places, translator: Translator, batch_size: int, source: str) -> dict[str, str]:
    """Return each text's English, which is empty where there is none. `source` names the data in messages."""

    def warn(texts: list[str], problem: str) -> None:
        if texts:
            first = f"{places[texts[0]]}: {texts[0][:40]!r}"
            logger.warning("%d of %d texts %s. The first is in %s", len(texts), len(places), problem, first)

    if not places:
        raise AbsaError(f"{source}: there are no texts to translate")
    # Given what it cannot read, a model makes up something fluent.
    unread = dict.fromkeys((text for text in places if not translator.reads(text)), "")
    if 2 * len(unread) > sum(map(_has_letters, places)):
        raise AbsaError(
            f"{source}: {translator.name} cannot read {len(unread)} of the {len(places)} texts, because its "
            f"vocabulary lacks their letters. Choose a {option('translator')} for their language."
        )
    warn(list(unread), "are in letters that the translator lacks, and get no English")

    pieces = {text: translator.pieces(text) for text in places if text not in unread}
    wanted = {piece for parts in pieces.values() for piece in parts if _has_letters(piece)}
    done = _translate_pieces(wanted, translator, batch_size)
    results = {text: [done.get(part, Generated(part, True)) for part in parts] for text, parts in pieces.items()}
    english = {text: " ".join(part.text for part in parts if part.text) for text, parts in results.items()}
    if not any(english.values()):
        raise AbsaError(
            f"{source}: {translator.name} translated every text to nothing. Choose another {option('translator')}."
        )
    warn([text for text in results if not english[text]], "translated to nothing")
    warn(
        [text for text, parts in results.items() if english[text] and not all(part.whole for part in parts)],
        "may be incomplete: for one of their sentences the translator gave nothing, or ran on until it was stopped",
    )
    return english | unread


def _translate_pieces(pieces: set[str], translator: Translator, batch_size: int) -> dict[str, Generated]:
    """Each batch is cached when it is finished, so a killed run loses only the batch in hand."""
    with open_cache("english", translator.identity) as cache:
        done = cache.read(pieces)
        # Longest first, so that a batch that is too big for memory fails at once.
        pending = sorted(pieces - done.keys(), key=lambda piece: (-translator.length(piece), piece))
        with tqdm(total=len(pieces), initial=len(done), desc="Translating", unit="sentence", leave=False) as bar:
            for batch in chunked(pending, batch_size):
                translated = dict(zip(batch, translator(batch), strict=True))
                cache.write(translated)
                done |= translated
                bar.update(len(batch))
    return done


def _has_letters(text: str) -> bool:
    """Emoji, figures and punctuation alone need no translation."""
    return any(map(str.isalpha, text))
