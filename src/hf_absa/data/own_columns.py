"""Labels in a column for each aspect, which holds its polarity or a tick."""

from collections import Counter
from collections.abc import Sequence

from hf_absa.data.label_cells import (
    NOT_MENTIONED,
    ColumnSurvey,
    LabelForm,
    LabelReader,
    Pair,
    is_polarity,
    is_question_mark,
    not_mentioned,
)
from hf_absa.data.schema import NO_ASPECT, PREDICTED_PREFIX
from hf_absa.tables.cells import listed

_YES, _NO = {"1", "yes", "y", "x", "true", "✓", "✔"}, {"0", "no", "n", "false"}
# A word that occurs no more often than this, among the usual polarities, is a remark.
_REMARK_COUNT = 2
_FEW_VALUES = 12


class OwnColumns(LabelForm):
    names_from_header = True

    def __init__(self, names: Sequence[str], columns: Sequence[int], survey: ColumnSurvey, label: LabelReader) -> None:
        self.columns = list(dict.fromkeys(columns))
        self.description = f"a column for each aspect in {listed(names[at] for at in self.columns)}"
        self._aspects = {at: label(names[at].removeprefix(PREDICTED_PREFIX)) for at in self.columns}
        self._label = label
        values = {found for at in self.columns for value in survey.values[at] if (found := label(value))}
        self._absent = not_mentioned(values)
        codes = {value for value in values - self._absent if not is_question_mark(value)}
        self._is_ticked = codes <= _YES | _NO
        # Beside words such as `positive`, a 0 or a `no` can only stand for an empty cell.
        if self._is_ticked or all(is_polarity(code) for code in codes - _NO):
            self._absent = self._absent | _NO

    def read(self, cells: Sequence[object]) -> list[Pair]:
        values = {aspect_at: self._label(cells[aspect_at]) for aspect_at in self.columns}
        pairs: list[Pair] = [
            (self._aspects[at], None if self._is_ticked and value in _YES else value)
            for at, value in values.items()
            if value and value not in self._absent and self._aspects[at] != NO_ASPECT
        ]
        return pairs or [(NO_ASPECT if any(values.values()) else None, None)]

    def odd_polarities(self, counts: Counter[str]) -> set[str]:
        odd = super().odd_polarities(counts)
        if 2 * sum(count for label, count in counts.items() if is_polarity(label)) > counts.total():
            odd |= {label for label, count in counts.items() if count <= _REMARK_COUNT and not is_polarity(label)}
        return odd


def columns_of_polarities(survey: ColumnSurvey, candidates: Sequence[int]) -> list[int]:
    """Return the columns that mostly hold the usual polarities, and beside those, any that has one among few values."""
    mostly, partly = [], []
    for at in candidates:
        counts = survey.labels(at)
        mentions = {label: count for label, count in counts.items() if label not in NOT_MENTIONED | _NO}
        usual = sum(count for label, count in mentions.items() if is_polarity(label))
        if 2 * usual > sum(mentions.values()):
            mostly.append(at)
        elif usual and len(mentions) <= _FEW_VALUES:
            partly.append(at)
    return sorted(mostly + partly) if mostly else []
