"""`data annotate`: have a large language model label comments, for a small model to learn from."""

import os
from contextlib import closing
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_output_file
from hf_absa.data.aspects import Aspects, described_aspects
from hf_absa.data.data_names import Data, data_files
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_table
from hf_absa.errors import AbsaError, check_count, option
from hf_absa.generation.annotated_data import draw_unlabelled, existing_labels, labelled_table, log_counts, own_examples
from hf_absa.generation.annotation import Answers, annotate_texts
from hf_absa.generation.chat_server import ChatServer
from hf_absa.generation.prompt import Prompt, choose_examples
from hf_absa.tables.writers import TABLE_SUFFIXES, check_fits_xlsx, write_table


def annotate_dataset(
    data: Data,
    output: str | os.PathLike[str],
    *,
    aspects: Aspects,
    llm: str,
    llm_url: str,
    limit: int | None = None,
    concurrency: int = 4,
    overwrite: bool = False,
    **layout: Unpack[Layout],
) -> Path:
    """Send the unlabelled comments to a large language model, and write a labelled file that `train` reads.

    Phone numbers and e-mail addresses are masked first. The key, if the server needs one, comes from the environment
    variable OPENAI_API_KEY. Answers are cached, so a run that was stopped goes on where it was.

    Args:
        data: A file, a list of files, a DataFrame, a list of texts, or anything else that `load_dataset` takes.
            Labels in it are kept, and a few of a person's are sent as examples.
        output: A CSV, xlsx, JSON Lines or Parquet file.
        aspects: Each `name` or `name=description`, or a dict from name to description.
        llm: The model's name, as the server knows it.
        llm_url: The address of an OpenAI-compatible server, such as `http://localhost:11434/v1`.
        limit: Label only this many comments, drawn at random. The same ones are drawn on every run.
        concurrency: How many requests are open at once.
        overwrite: Replace `output` if it exists. A person's labels in it are kept.
        **layout: How to read data that does not explain itself: `text_column`, `aspect_column`, `polarity_column`,
            `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`.

    Example:
        >>> hf_absa.annotate_dataset(
        ...     "comments.csv",
        ...     "labels.csv",
        ...     aspects=["price", "delivery=speed of the parcel"],
        ...     llm="gemma3:27b",
        ...     llm_url="http://localhost:11434/v1",
        ...     limit=1000,
        ... )  # doctest: +SKIP
        PosixPath('labels.csv')
    """
    if not (described := described_aspects(aspects or [])):
        raise AbsaError(f"Name at least one aspect with {option('aspects')}")
    if not llm or not llm.strip():
        raise AbsaError(f"Name the model with {option('llm')}")
    if limit is not None:
        check_count("limit", limit)
    check_count("concurrency", concurrency)
    path = Path(output)
    check_output_file(path, TABLE_SUFFIXES, data_files(data), overwrite)

    with closing(ChatServer(llm_url, llm)) as server:
        table = open_table(data, layout)
        kept = existing_labels(table, path, described)
        drawn = draw_unlabelled(table, kept, limit)
        if path.suffix.lower() == ".xlsx":
            check_fits_xlsx(labelled_table(table, kept, drawn, Answers({}, {}), llm))
        prompt = Prompt(described, choose_examples(own_examples(kept), described))
        answers = annotate_texts(list(drawn), prompt, server, concurrency)
    write_table(labelled_table(table, kept, drawn, answers, llm), path, overwrite)
    log_counts(table, kept, drawn, answers)
    return path
