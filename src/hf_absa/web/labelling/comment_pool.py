"""The comments to label: each distinct text once, in a random order."""

from functools import cached_property

from hf_absa.errors import AbsaError
from hf_absa.tables.table import Table
from hf_absa.text.normalization import canonical, group_id
from hf_absa.web.labelling.ordering import random_order


class CommentPool:
    """Texts that differ only in case, spacing or punctuation share a key, their `group_id`, and so one label.

    Attributes:
        rows: The text of each row that has one.
        texts: The first spelling of each key.
        order: The keys, shuffled.
    """

    def __init__(self, table: Table) -> None:
        self.rows = [text for _, text in table.checked_texts() if text.strip()]
        if not self.rows:
            raise AbsaError(f"{table.source}: there are no comments to label")
        keys = {text: group_id(text) for text in dict.fromkeys(self.rows)}
        self.texts = {key: text for text, key in reversed(keys.items())}
        self.order = random_order(keys[text] for text in self.rows)

    def containing(self, words: str) -> list[str]:
        """Return the keys of the comments that have all these words."""
        wanted = searchable(words).split()
        return [key for key, text in self._searchable.items() if all(word in text for word in wanted)]

    @cached_property
    def _searchable(self) -> dict[str, str]:
        return {key: searchable(self.texts[key]) for key in self.order}


def searchable(text: str) -> str:
    return canonical(text).casefold()
