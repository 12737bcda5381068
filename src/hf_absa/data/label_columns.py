"""Which columns hold the labels, and in what form. Names propose a reading, and the cells must agree."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

from hf_absa.data.column_names import base_name, is_everyday, name_rank, pair_up
from hf_absa.data.label_cells import ColumnSurvey, LabelForm, LabelReader, is_polarity
from hf_absa.data.label_limits import why_not_labels
from hf_absa.data.label_origin import ORIGIN_COLUMNS
from hf_absa.data.layout import layout_of
from hf_absa.data.own_columns import OwnColumns, columns_of_polarities
from hf_absa.data.packed_cells import TERM_FIELDS, looks_packed
from hf_absa.data.packed_column import QUOTED_SHARE, PackedColumn, only_terms, quoted_share
from hf_absa.data.paired_columns import PairedColumns
from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import cell_text, fold, listed, name_words
from hf_absa.tables.table import Table

_LABELLERS = {"annotator", "rater", "coder", "labeller", "labeler", "worker", "judge"}
_TAGGED_WORD = re.compile(r"\S=[BIEST]-[A-Z]")


class LabelColumns:
    """Finds a table's `form`. `passed_over` says why a column that is named like labels is not read."""

    def __init__(self, table: Table) -> None:
        self.table, self.names, self.layout = table, table.columns, layout_of(table)
        self.survey = ColumnSurvey.of(table)
        self.passed_over: list[str] = []
        self._label = LabelReader(self.layout.get("rename_labels", {}))
        # Not a model's answers: a model scored on its own would look perfect.
        self._free = [
            at
            for at, name in enumerate(self.names)
            if at != table.text_position
            and name not in ORIGIN_COLUMNS
            and not re.match(r"(pred|predicted|prediction|evidence)\b", " ".join(name_words(name)))
        ]

    def form(self) -> LabelForm:
        if named := self.layout.get("aspect_columns"):
            return OwnColumns(self.names, list(map(self.table.position, named)), self.survey, self._label)
        chosen = {
            field: self.table.position(name)
            for field, name in (
                ("aspect", self.layout.get("aspect_column")),
                ("polarity", self.layout.get("polarity_column")),
            )
            if name is not None
        }
        self._free = [at for at in self._free if at not in chosen.values()]
        aspects, polarities = (
            [chosen[field]] if field in chosen else self._named(field) for field in ("aspect", "polarity")
        )

        for at in [*chosen.values(), *([] if chosen else [*aspects, *polarities])]:
            if self._is_packed(at, True, has_partner=bool(aspects and polarities)):
                return PackedColumn(self.table, at, self._label)
        if not chosen and not (aspects and polarities):
            others = [at for at in self._free if at not in aspects + polarities]
            packed = [at for at in others if self._is_packed(at, name_rank(self.names[at], "aspect") is not None)]
            if len(packed) == 1:
                return PackedColumn(self.table, packed[0], self._label)
            if packed:
                self._ask(packed, "aspect_column")
            if found := columns_of_polarities(self.survey, others):
                return self._own_columns(found, aspects + polarities)
            if not aspects and polarities and self._lists_names(polarities[0]):
                aspects, polarities = polarities, []
            elif not polarities and aspects and (parts := self._parts(aspects[0])) and all(map(is_polarity, parts)):
                aspects, polarities = [], aspects  # as where `category` is positive or negative
        if not chosen:
            self._check_no_other_reading(aspects, polarities)
        if (pairs := pair_up(self.names, aspects, polarities)) is None:
            self._ask(aspects + polarities, "aspect_column", "polarity_column")
        return PairedColumns(self.names, pairs, self.survey, self._label)

    def _named(self, field: str) -> list[int]:
        """Return the column whose name best says that it holds this field, or all that differ only by a number."""
        ranks = {}
        for at in self._free:
            if (rank := name_rank(self.names[at], field)) is None:
                continue
            usual = any(is_polarity(part) for part in self._parts(at))
            if cause := not self._is_packed(at, True) and why_not_labels(self._parts(at), field):
                if is_everyday(self.names[at]) or rank.is_partial:
                    self.passed_over.append(f"{self.names[at]!r} has {cause}")
                    continue
            elif rank.is_partial and field == "polarity" and not usual:
                continue
            # Words come before scores, as where `polarity` is 0.8 and `sentiment` is positive.
            scores = field == "polarity" and any(re.fullmatch(r"-?\d*\.\d+", part) for part in self._parts(at))
            ranks[at] = (not self.survey.values[at], bool(cause) or scores, rank)
        best = [at for at, rank in ranks.items() if rank == min(ranks.values())]
        bases = {base_name(self.names[at]) for at in best}
        if len(bases) > 1:
            if field == "polarity" and all(ranks[at][2].is_partial for at in best):
                return []  # such as `food_sentiment` and `price_sentiment`, which are each an aspect's own
            self._ask(best, f"{field}_column")
        return [at for at in self._free if base_name(self.names[at]) in bases]

    def _parts(self, at: int) -> Counter[str]:
        """Count a column's labels roughly, taking every list apart."""
        parts: Counter[str] = Counter()
        for label, count in self.survey.labels(at).items():
            for part in filter(None, (one.strip(" []'\"") for one in re.split(r"[,;|+]", label))):
                parts[part] += count
        return parts

    def _is_packed(self, at: int, is_label_column: bool, has_partner: bool = False) -> bool:
        return looks_packed(list(self.survey.values[at])[:200], is_label_column, has_partner)

    def _lists_names(self, at: int) -> bool:
        """Whether a column such as `labels` holds lists of words that are no polarities, and so are aspects."""
        parts, whole = self._parts(at), self.survey.labels(at)
        in_brackets = all(value.startswith("[") for value in whole)
        joined = any(parts[label] > count for label, count in whole.items() if not label[-1].isdigit())
        return (in_brackets or joined) and is_everyday(self.names[at]) and not any(map(is_polarity, parts))

    def _own_columns(self, found: list[int], named: list[int]) -> LabelForm:
        words = [name_words(self.names[at]) for at in found]
        # Columns such as `label 1` and `label 2` are several people's views of one thing.
        alike = len({base_name(self.names[at]) for at in found}) == 1 and name_rank(self.names[found[0]], "polarity")
        views = len(found) == 1 or alike or any(_LABELLERS & {*one} for one in words)
        if views or any(self.survey.values[at] for at in named):
            self._ask(found + named, "polarity_column", "aspect_columns")
        return OwnColumns(self.names, found, self.survey, self._label)

    def _check_no_other_reading(self, aspects: list[int], polarities: list[int]) -> None:
        others = [at for at in self._free if at not in aspects + polarities and self.survey.values[at]]
        if len(aspects) == 1 and self._quoted(aspects[0]):
            # The aspect column holds terms, and another their categories.
            for at in others:
                is_fewer = len(self.survey.values[at]) < len(self.survey.values[aspects[0]])
                if name_rank(self.names[at], "aspect") is not None and is_fewer and not self._quoted(at):
                    self._ask([*aspects, at], "aspect_column")
        if aspects or not polarities:
            return
        if any(map(_TAGGED_WORD.search, self.survey.values[polarities[0]])):
            raise only_terms(self.table.source, self.names[polarities[0]], None)
        for at in others:
            name = self.names[at]
            if fold(name) in TERM_FIELDS and self._quoted(at):
                more = f" If the terms are few, {option('aspect_column', name)} takes each for an aspect."
                raise only_terms(self.table.source, name, self.names[polarities[0]], more)
            parts = self._parts(at)
            is_words = all(re.search(r"[^\W\d]{3}", part) and not is_polarity(part) for part in parts)
            if is_everyday(name) and parts and is_words and not why_not_labels(parts, "aspect"):
                self._ask([*polarities, at], "aspect_column", "polarity_column")

    def _quoted(self, at: int) -> bool:
        text_at = self.table.text_position or 0
        return quoted_share((cell_text(row[text_at]), row[at]) for row in self.survey.first_rows) >= QUOTED_SHARE

    def _ask(self, columns: Sequence[int], *options: str) -> NoReturn:
        names = listed(self.names[at] for at in sorted(set(columns)))
        ways = [option(name) + " if each aspect has its own" * (name == "aspect_columns") for name in options]
        raise AbsaError(
            f"{self.table.source}: cannot tell which of {names} hold the labels. Choose with {', or with '.join(ways)}."
        )
