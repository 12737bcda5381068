"""Labels in one column, each of whose cells holds all of a text's opinions."""

from collections.abc import Iterable, Sequence
from itertools import islice

from hf_absa.data.label_cells import NOT_MENTIONED, BadCellError, LabelForm, LabelReader, Pair, clean_label, is_polarity
from hf_absa.data.layout import layout_of
from hf_absa.data.packed_cells import ASPECT_FIELDS, OFFSET_FIELDS, POLARITY_FIELDS, TERM_FIELDS, Fields, opinions_in
from hf_absa.data.schema import NO_ASPECT
from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import cell_text, listed
from hf_absa.tables.table import Table

_JUDGED_OPINIONS = 2000
# Terms are quoted from their text, where a category only happens to occur in it.
QUOTED_SHARE = 0.9

_Key = str | int


class PackedColumn(LabelForm):
    def __init__(self, table: Table, column: int, label: LabelReader) -> None:
        name = table.columns[column]
        self.columns, self._label = [column], label
        self.description = f"each text's opinions in {name!r}"
        text_at = table.text_position or 0
        opinions = ((cell_text(cells[text_at]), one) for _, cells in table.rows for one in opinions_in(cells[column]))
        judged = list(islice(opinions, _JUDGED_OPINIONS))
        values: dict[_Key, list[tuple[str, object]]] = {}
        for text, opinion in judged:
            for key, value in opinion.items():
                values.setdefault(key, []).append((text, value))
        self._polarity = _polarity_key(values)
        self._aspect = _aspect_key({key: found for key, found in values.items() if key != self._polarity})
        # Only an answer has a score.
        self.holds_predictions = "score" in values
        if self._aspect is not None or not values or (self._polarity is not None and len(values) == 1):
            return
        if all(isinstance(value, int | float) for found in values.values() for _, value in found):
            raise AbsaError(f"{table.source}: {name!r} has only numbers. Put the aspects' names in their place.")
        if not any(isinstance(key, int) or key in (*TERM_FIELDS, *OFFSET_FIELDS, "aspect") for key in values):
            raise AbsaError(
                f"{table.source}: cannot tell the aspect among the fields of {name!r}: {listed(values)}. "
                "Call it 'aspect'."
            )
        if self._polarity is None or "polarity_column" not in layout_of(table):
            raise only_terms(table.source, name, None if self._polarity is None else name)

    def read(self, cells: Sequence[object]) -> list[Pair]:
        cell = cells[self.columns[0]]
        if not isinstance(cell, list | tuple | dict) and (whole := self._label(cell)) in (None, *NOT_MENTIONED):
            return [(whole and NO_ASPECT, None)]
        pairs = [self._pair(opinion) for opinion in opinions_in(cell) if not self._is_term(opinion)]
        if not all(map(any, pairs)) or any(set(aspect or "") & set("[]{}") for aspect, _ in pairs):
            raise BadCellError(f"cannot read the opinions in {cell_text(cell)[:80]!r}")
        mentioned = [
            pair for pair in pairs if NOT_MENTIONED.isdisjoint(pair[:1]) and pair[1] not in NOT_MENTIONED - {"-"}
        ]
        return mentioned or [(NO_ASPECT, None)]

    def _is_term(self, opinion: Fields) -> bool:
        """SemEval lists a sentence's terms beside its categories."""
        return self._aspect is not None and self._aspect not in opinion and any(key in opinion for key in TERM_FIELDS)

    def _pair(self, opinion: Fields) -> Pair:
        aspect, polarity = (None if key is None else opinion.get(key) for key in (self._aspect, self._polarity))
        return self._label(aspect), self._label(polarity)


def only_terms(source: str, name: str, polarity_column: str | None, more: str = "") -> AbsaError:
    alone = (
        f" To learn the polarity alone, add {option('polarity_column', polarity_column)}." if polarity_column else ""
    )
    return AbsaError(
        f"{source}: {name!r} has aspect terms, which are words from each text, and no categories. "
        f"A model learns a few fixed aspects, such as food and price, so give each opinion one.{alone}{more}"
    )


def quoted_share(values: Iterable[tuple[str, object]]) -> float:
    """Take (text, value) pairs. Return how many values are words from their text, or NULL for words left unsaid."""
    words = [(text, value) for text, value in values if isinstance(value, str) and value.strip()]
    quoted = sum(value == "NULL" or value.strip().casefold() in text.casefold() for text, value in words)
    return quoted / len(words) if words else 0.0


def _polarity_key(values: dict[_Key, list[tuple[str, object]]]) -> _Key | None:
    def usual(key: _Key) -> float:
        found = values[key]
        return sum(isinstance(value, str) and is_polarity(clean_label(value)) for _, value in found) / len(found)

    if named := [key for key in POLARITY_FIELDS if key in values]:
        return named[0]
    if values and usual(best := max(values, key=usual)) > 0.5:
        return best
    if "label" in values and any(key in values for key in (*ASPECT_FIELDS, *TERM_FIELDS)):
        return "label"
    # In a pair or a triple the polarity comes last, unless the others are offsets.
    starts_with_words = any(isinstance(value, str) for _, value in values.get(0, []))
    return len(values) - 1 if starts_with_words and list(values) in ([0, 1], [0, 1, 2]) else None


def _aspect_key(values: dict[_Key, list[tuple[str, object]]]) -> _Key | None:
    if named := [key for key in ASPECT_FIELDS if key in values]:
        is_term = named[0] == "aspect" and any(
            value == "NULL" or isinstance(value, list) for _, value in values["aspect"]
        )
        return None if is_term else named[0]
    worded = [
        key
        for key, found in values.items()
        if (isinstance(key, int) or key in ("label", "name")) and any(isinstance(value, str) for _, value in found)
    ]
    if len(worded) < 2:
        return worded[0] if worded else None
    best = min(worded, key=lambda key: (quoted_share(values[key]), len({str(value) for _, value in values[key]})))
    return best if quoted_share(values[best]) < QUOTED_SHARE else None
