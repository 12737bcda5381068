"""Labels in an aspect column and a polarity column. There may be several such pairs, and a cell may hold a list."""

import re
from collections.abc import Collection, Sequence

from hf_absa.data.label_cells import (
    NOT_MENTIONED,
    BadCellError,
    ColumnSurvey,
    LabelForm,
    LabelReader,
    Pair,
    as_written_out,
    clean_label,
    is_polarity,
    is_question_mark,
    not_mentioned,
)
from hf_absa.data.schema import NO_ASPECT
from hf_absa.data.spelling import polarity_word
from hf_absa.tables.cells import listed

_SEPARATORS = ",;|+\n"
# These also occur inside names, such as `anecdotes/miscellaneous`.
_JOINERS = re.compile(r"/|&|\band\b|\s(?:ও|এবং|da)\s", re.IGNORECASE)


class PairedColumns(LabelForm):
    """Each of `pairs` has the position of an aspect column and of its polarity column, where the table has one."""

    def __init__(
        self,
        names: Sequence[str],
        pairs: Sequence[tuple[int | None, int | None]],
        survey: ColumnSurvey,
        label: LabelReader,
    ) -> None:
        aspects, polarities = (
            list(dict.fromkeys(pair[side] for pair in pairs if pair[side] is not None)) for side in (0, 1)
        )
        self.aspect_columns: list[int] = [at for at in aspects if at is not None]
        self.polarity_columns: list[int] = [at for at in polarities if at is not None]
        self.columns = self.aspect_columns + self.polarity_columns
        held = {"aspects": self.aspect_columns, "polarities": self.polarity_columns}
        parts = [f"{kind} in {listed(names[at] for at in columns)}" for kind, columns in held.items() if columns]
        self.description = " and ".join(parts) or "no labels"
        self.row_per_opinion = len(pairs) == 1
        self._pairs, self._label = pairs, label

        typed = [value for at in self.aspect_columns for value in survey.values[at]]
        self._aspects_alone = set(map(label, typed))
        self._separators = "".join(mark for mark in _SEPARATORS if self._separates(mark, typed))
        self._polarities_alone = {label(value) for at in self.polarity_columns for value in survey.values[at]}
        self._no_polarity = not_mentioned(self._polarities_alone)

    def read(self, cells: Sequence[object]) -> list[Pair]:
        found = [
            pair
            for aspect, polarity in self._pairs
            for pair in self._read_pair(*(None if at is None else cells[at] for at in (aspect, polarity)))
        ]
        if len(found) == 1:
            return found
        # A pair of columns that this row does not need is empty, or says `none`.
        opinions = [pair for pair in found if pair[0] not in (None, NO_ASPECT)]
        shares_polarity = len(self.polarity_columns) == 1
        halves = [pair for pair in found if pair[0] is None and pair[1] and not (opinions and shares_polarity)]
        return opinions + halves or [(NO_ASPECT if any(aspect for aspect, _ in found) else None, None)]

    def _read_pair(self, aspect_cell: object, polarity_cell: object) -> list[Pair]:
        polarities = self._items(polarity_cell, _SEPARATORS + "/") or [None]
        if len(polarities) == 1 and len(words := (polarities[0] or "").split()) > 1 and all(map(polarity_word, words)):
            polarities = list(map(self._label, words))
        if not all(is_polarity(one) or one in self._polarities_alone or one is None for one in polarities):
            # Words that occur nowhere else make a list only beside a list of aspects.
            is_list = len(polarities) == len(self._items(aspect_cell, _SEPARATORS))
            polarities = polarities if is_list else self._items(polarity_cell, "")
        aspects = self._items(aspect_cell, _SEPARATORS if len(polarities) > 1 else self._separators)
        if not aspects:
            return [(NO_ASPECT, None)]
        aspects = [part for aspect in aspects for part in self._unjoined(aspect, len(polarities) > len(aspects))]
        if len(polarities) not in (1, len(aspects)):
            named = sum(aspect is not None for aspect in aspects)
            raise BadCellError(f"{named} aspect{'s' * (named != 1)}, but {len(polarities)} polarities")
        return list(map(self._pair, aspects, polarities * len(aspects)))

    def _pair(self, aspect: str | None, polarity: str | None) -> Pair:
        if aspect in NOT_MENTIONED or (aspect and polarity == NO_ASPECT):
            return NO_ASPECT, None
        if aspect and is_question_mark(aspect):
            aspect = None
        return aspect, None if polarity != NO_ASPECT and polarity in self._no_polarity else polarity

    def _items(self, cell: object, separators: str) -> list[str | None]:
        """Return the labels in a cell: `[None]` for an empty cell, and none at all for an empty list."""
        value = as_written_out(cell)
        if isinstance(value, list | tuple):
            return list(map(self._label, value))
        whole = self._label(value)
        if not isinstance(value, str) or whole != clean_label(value) or whole in NOT_MENTIONED:
            return [whole]
        parts = _split(value, separators)
        return list(map(self._label, parts)) if parts and parts != [value.strip()] else [whole]

    def _unjoined(self, aspect: str | None, too_few: bool) -> list[str | None]:
        parts = list(map(self._label, _JOINERS.split(aspect or "")))
        is_list = len(parts) > 1 and all(parts) and (too_few or self._aspects_alone.issuperset(parts))
        return parts if is_list else [aspect]

    def _separates(self, mark: str, typed: Collection[str]) -> bool:
        """A mark makes lists if something beside it also occurs alone, or now comes first and now later."""
        lists = [list(map(self._label, parts)) for value in typed if mark in value and (parts := _split(value, mark))]
        firsts, others = {parts[0] for parts in lists}, {part for parts in lists for part in parts[1:]}
        in_brackets = any(mark in value and value.startswith(("[", "{")) for value in typed)
        return in_brackets or bool(firsts & others or (firsts | others) & self._aspects_alone)


def _split(text: str, separators: str) -> list[str]:
    text = text.strip()
    # A + that follows nothing or ends the cell belongs to a name or a number, as in `+1` and `c++`.
    marks = [r"(?<=[^\s,;|+])\s*\+(?=\s*[^\s,;|+])" if mark == "+" else re.escape(mark) for mark in separators]
    parts = re.split("|".join(marks), text) if marks else [text]
    edges = " \t\r\n[]{}'\"" if text.startswith(("[", "{")) else None
    return [part.strip(edges) for part in parts if part.strip(edges)]
