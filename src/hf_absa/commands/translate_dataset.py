"""`data translate`: put a dataset into English, and never translate a sentence twice."""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pyarrow as pa
from datasets import DatasetDict
from huggingface_hub import constants
from tqdm.auto import tqdm

from hf_absa.atomic import check_output_file, check_unused, check_writable, staged_file, staged_folder
from hf_absa.commands.export_dataset import export_dataset
from hf_absa.data.dataset_loading import Splits, load_splits, provenance_of, to_dataset
from hf_absa.data.labels import NoLabelsError
from hf_absa.data.opening import UNSPLIT, Data, open_splits, open_table
from hf_absa.data.provenance import Provenance
from hf_absa.data.schema import Example
from hf_absa.errors import AbsaError, first_line
from hf_absa.generation.translator import Translation, Translator
from hf_absa.tables.damage import checked_for_damage
from hf_absa.tables.readers import READERS, STANDARD_STREAM
from hf_absa.tables.table import Layout, Rereadable, Row, Table, cell_text
from hf_absa.tables.writers import WRITERS, arrow_types, check_fits_xlsx, chunked, distinct
from hf_absa.text.normalization import group_id

logger = logging.getLogger(__name__)

# It has both Bangla and Hausa, and unlike NLLB may be used commercially.
DEFAULT_TRANSLATOR = "facebook/m2m100_418M"
ORIGINAL_COLUMN = "original_text"

# Each distinct text, and where the user finds its first occurrence.
Places = dict[str, str]


def translate_dataset(
    data: Data,
    output: str | os.PathLike[str],
    *,
    translator: str | os.PathLike[str] = DEFAULT_TRANSLATOR,
    source_language: str | None = None,
    batch_size: int = 16,
    **layout: Unpack[Layout],
) -> Path:
    """Write the data in English. Run again after an interruption, it goes on from the last finished batch.

    Args:
        data: Anything that `load_dataset` takes, labelled or not.
        output: A new folder, for splits to train on; or a CSV, xlsx, JSON Lines or Parquet file,
            which keeps every row and column.
        translator: A sequence-to-sequence model, on the Hub or in a folder.
        source_language: A code such as `bn`, `ha` or `ben_Beng`. By default the dataset's, if it has just one.
        batch_size: How many sentences are translated at once.
        **layout: How to read data that does not explain itself, such as `text_column`.
    """
    if batch_size < 1:
        raise AbsaError(f"--batch-size must be at least 1, not {batch_size}")
    path = Path(output)
    data = list(data) if isinstance(data, Iterator) else data
    provenance = provenance_of(data)
    language = source_language or (provenance.language[0] if len(provenance.language) == 1 else None)
    source = str(data) if isinstance(data, str | os.PathLike) else "the data"

    def translate(places: Places) -> tuple[dict[str, str], str]:
        if not places:
            raise AbsaError(f"{source}: there are no texts to translate")
        model = Translator(str(translator), language)
        return _translate_texts(places, model, batch_size, source), model.public_name

    # Looking for labels would use up standard input, so it too goes to a file.
    if path.suffix.lower() in {*READERS, *WRITERS} or STANDARD_STREAM in (source, str(path)):
        check_output_file(path, WRITERS, data)
        table, suffix = open_table(data, layout), path.suffix.lower()
        if suffix == ".xlsx":
            check_fits_xlsx(table)
        english, _ = translate(_places(table))
        with staged_file(path) as scratch:
            WRITERS[suffix](_in_english(table, english, suffix), scratch)
        return path

    check_unused(path)
    check_writable(path)
    try:
        splits = load_splits(data, None, layout)
    except NoLabelsError as error:
        tables = open_splits(data, layout)
        logger.warning("Translating the rows as they are, as unlabelled data. %s", error)
    else:
        return _export(splits, translate, provenance, path)
    english, _ = translate({text: place for table in tables.values() for text, place in _places(table).items()})
    # "train" is the Hub's name for data without splits.
    files = {f"{'train' if name == UNSPLIT else name}.parquet": table for name, table in tables.items()}
    with staged_folder(path, last=next(iter(files))) as staging:
        for name, table in files.items():
            WRITERS[".parquet"](_in_english(table, english, ".parquet"), staging / name)
    return path


def _places(table: Table) -> Places:
    places: Places = {}
    for number, text in checked_for_damage(table.texts(), table.source):
        if text.strip():
            places.setdefault(text, f"{table.source}, row {number}")
    return places


def _in_english(table: Table, english: dict[str, str], suffix: str) -> Table:
    column = table.find("text") or 0

    def rows() -> Iterator[Row]:
        for number, cells in table.rows:
            text = english.get(cell_text(cells[column])) or None
            yield number, [*cells[:column], text, *cells[column + 1 :], cells[column]]

    types = None
    if suffix == ".parquet":
        own = arrow_types(table)
        types = [*own[:column], pa.string(), *own[column + 1 :], own[column]]
    columns = [*table.columns, distinct([*table.columns, ORIGINAL_COLUMN])[-1]]
    return Table(table.source, columns, Rereadable(rows), table.layout, types)


def _export(
    splits: Splits, translate: Callable[[Places], tuple[dict[str, str], str]], provenance: Provenance, folder: Path
) -> Path:
    """The export merges texts that became the same, and drops from training those that are also held out."""
    english, translator = translate({row["text"]: f"the {name} split" for name, rows in splits.items() for row in rows})
    kept = {
        name: [Example(text=english[row["text"]], aspects=row["aspects"]) for row in rows if english[row["text"]]]
        for name, rows in splits.items()
    }
    groups = {name: {group_id(row["text"]) for row in rows} for name, rows in kept.items()}
    if splits.get("train") and not groups.pop("train").difference(*groups.values()):
        raise AbsaError(
            f"{translator} left nothing to train on: each training text came out empty, or the same as a held-out "
            "one. Choose another --translator."
        )
    texts = [row["text"] for rows in kept.values() for row in rows]
    if repeats := len(texts) - len(set(texts)):
        logger.warning("%d texts have the same English as another. Within a split, their labels are merged.", repeats)
    dataset = DatasetDict({name: to_dataset(rows) for name, rows in kept.items()})
    dataset.provenance = replace(
        provenance, name=f"{provenance.name} in English", language=("en",), translator=translator, hub_id=None
    )
    return export_dataset(dataset, folder)


def _translate_texts(places: Places, translator: Translator, batch_size: int, source: str) -> dict[str, str]:
    """Return each text's English, which is empty where there is none."""

    def warn(texts: list[str], problem: str) -> None:
        if texts:
            first = f"{places[texts[0]]}: {texts[0][:40]!r}"
            logger.warning("%d of %d texts %s. The first is in %s", len(texts), len(places), problem, first)

    # Given what it cannot read, a model makes up something fluent.
    unread = dict.fromkeys((text for text in places if not translator.reads(text)), "")
    if 2 * len(unread) > sum(map(_has_letters, places)):
        raise AbsaError(
            f"{source}: {translator.name} cannot read {len(unread)} of the {len(places)} texts, because its "
            "vocabulary lacks their letters. Choose a --translator for their language."
        )
    warn(list(unread), "are in letters that the translator lacks, and get no English")

    pieces = {text: translator.pieces(text) for text in places if text not in unread}
    wanted = {piece for parts in pieces.values() for piece in parts if _has_letters(piece)}
    done = _translate_pieces(wanted, translator, batch_size)
    results = {text: [done.get(part, Translation(part, True)) for part in parts] for text, parts in pieces.items()}
    english = {text: " ".join(part.text for part in parts if part.text) for text, parts in results.items()}
    if not any(english.values()):
        raise AbsaError(f"{source}: {translator.name} translated every text to nothing. Choose another --translator.")
    warn([text for text in results if not english[text]], "translated to nothing")
    warn(
        [text for text, parts in results.items() if english[text] and not all(part.whole for part in parts)],
        "may be incomplete: for one of their sentences the translator gave nothing, or ran on until it was stopped",
    )
    return english | unread


def _translate_pieces(pieces: set[str], translator: Translator, batch_size: int) -> dict[str, Translation]:
    """Each batch is one transaction of the cache, so a killed run loses only the batch in hand."""
    keys = {piece: hashlib.sha256(json.dumps([translator.identity, piece]).encode()).digest() for piece in pieces}
    file = Path(constants.HF_HOME, "hf_absa", "translations.sqlite")
    check_writable(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    done = {}
    try:
        with closing(sqlite3.connect(file, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS english (key BLOB PRIMARY KEY, text TEXT, whole INTEGER)")
            for piece, key in keys.items():
                if row := cache.execute("SELECT text, whole FROM english WHERE key = ?", [key]).fetchone():
                    done[piece] = Translation(row[0], bool(row[1]))
            # Longest first, so that a batch that is too big for memory fails at once.
            pending = sorted(pieces - done.keys(), key=lambda piece: (-translator.length(piece), piece))
            with tqdm(total=len(pieces), initial=len(done), desc="Translating", unit="sentence", leave=False) as bar:
                for batch in chunked(pending, batch_size):
                    done.update(zip(batch, translator(batch), strict=True))
                    with cache:
                        rows = [(keys[piece], *done[piece]) for piece in batch]
                        cache.executemany("INSERT OR REPLACE INTO english VALUES (?, ?, ?)", rows)
                    bar.update(len(batch))
    except sqlite3.Error as error:
        raise AbsaError(f"Cannot use the cache {file}: {first_line(error)}. It is safe to delete.") from error
    return done


def _has_letters(text: str) -> bool:
    """Emoji, figures and punctuation alone need no translation."""
    return any(map(str.isalpha, text))
