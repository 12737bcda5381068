"""`topics`: say what unlabelled comments are about."""

from typing import Unpack

from hf_absa.clustering import Topic, find_topics
from hf_absa.data.data_names import Data
from hf_absa.data.layout import Layout
from hf_absa.data.opening import open_table
from hf_absa.errors import AbsaError, check_count


def topics(data: Data, *, count: int | None = None, **layout: Unpack[Layout]) -> list[Topic]:
    """Group the comments by what they are about, and return the topics, the largest first.

    Each topic is a dict with a suggested `name`, its telling `words`, the `count` of its comments, their `rows`
    (positions among the data's texts, from 0) and typical `examples`. A comment may be in several topics.

    Args:
        data: A file, a list of files, a DataFrame, a list of texts, or anything else that `load_dataset` takes.
            It needs no labels.
        count: The most topics to find. By default 12, or fewer for a small file.
        **layout: How to read data that does not explain itself: `text_column` and `sheet`. The options for labels
            (`aspect_column`, `polarity_column`, `aspect_columns`, `rename_labels`, `keep_labels`) have no effect.

    Example:
        >>> found = hf_absa.topics("comments.csv")
        >>> list(found[0])
        ['name', 'words', 'count', 'rows', 'examples']
    """
    if count is not None:
        check_count("count", count)
    table = open_table(data, layout)
    found = find_topics([text for _, text in table.checked_texts()], count)
    if not found:
        raise AbsaError(f"{table.source}: there are no comments with words in them")
    return found
