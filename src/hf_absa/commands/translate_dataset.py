"""`data translate`: put a dataset into English, and never translate a sentence twice."""

import logging
import os
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_output_file, check_unused, check_writable
from hf_absa.commands.export_dataset import export_dataset
from hf_absa.data.data_names import Data, data_files
from hf_absa.data.dataset_loading import load_splits, provenance_of
from hf_absa.data.labels import NoLabelsError
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_splits, open_table
from hf_absa.errors import check_count
from hf_absa.generation.translated_data import (
    english_dataset,
    places_in_splits,
    places_in_tables,
    write_english_folder,
    write_english_table,
)
from hf_absa.generation.translation import translate_texts
from hf_absa.generation.translator import Translator
from hf_absa.tables.readers import READERS, STANDARD_STREAM
from hf_absa.tables.writers import TABLE_SUFFIXES, check_fits_xlsx

logger = logging.getLogger(__name__)

# It has both Bangla and Hausa, and unlike NLLB may be used commercially.
DEFAULT_TRANSLATOR = "facebook/m2m100_418M"


def translate_dataset(
    data: Data,
    output: str | os.PathLike[str],
    *,
    translator: str | os.PathLike[str] = DEFAULT_TRANSLATOR,
    source_language: str | None = None,
    batch_size: int = 16,
    overwrite: bool = False,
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
        overwrite: Replace `output` if it is a file that exists. A folder is never replaced.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`.

    Example:
        >>> hf_absa.translate_dataset("comments.csv", "english.csv", source_language="bn")  # doctest: +SKIP
        PosixPath('english.csv')
    """
    check_count("batch_size", batch_size)
    path = Path(output)
    if to_file := path.suffix.lower() in {*READERS, *TABLE_SUFFIXES} or str(path) == STANDARD_STREAM:
        check_output_file(path, TABLE_SUFFIXES, data_files(data), overwrite)
    else:
        check_unused(path)
        check_writable(path)
    opened = open_splits(data, layout)
    table, provenance = open_table(opened, layout), provenance_of(opened)
    if path.suffix.lower() == ".xlsx":
        check_fits_xlsx(table)
    try:
        splits = None if to_file else load_splits(opened, None, layout)
    except NoLabelsError as error:
        logger.warning("Translating the rows as they are, as unlabelled data. %s", error)
        splits = None

    places = places_in_splits(splits) if splits else places_in_tables(opened.values())
    language = source_language or (provenance.language[0] if len(provenance.language) == 1 else None)
    model = Translator(str(translator), language)
    english = translate_texts(places, model, batch_size, table.source)
    if splits:
        export_dataset(english_dataset(splits, english, provenance, model.public_name), path)
    elif to_file:
        write_english_table(table, english, path, overwrite)
    else:
        write_english_folder(opened, english, path)
    return path
