"""A value as a cell of a sheet. Text is always a text cell, and never a formula."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from xml.sax.saxutils import escape

import numpy as np
from openpyxl.utils.datetime import to_excel

from hf_absa.tables.output_cells import flat_cell
from hf_absa.tables.table import cell_text
from hf_absa.tables.xlsx_output.archive import Style, Workbook

# The numbers of the formats that are built into xlsx. A datetime is also a date, and so comes first.
_TIME_FORMATS = {datetime: 22, date: 14, time: 21, timedelta: 46}
_PERCENT_FORMAT, _WHOLE_FORMAT = 9, 3
_MOST_DIGITS = 15
# What XML cannot hold is written as _xHHHH_, so an underscore that begins such a run is escaped too.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Percent(float):
    """A share from 0 to 1, which a sheet shows as a percentage."""


class Whole(float):
    """A number that a sheet shows rounded to a whole one."""


class CellWriter:
    """Making one adds the styles that cells need to the workbook."""

    def __init__(self, workbook: Workbook) -> None:
        self.plain, self.bold, self.wrapped = map(workbook.style_id, (Style(), Style(bold=True), Style(wrap=True)))
        formats = _TIME_FORMATS | {Percent: _PERCENT_FORMAT, Whole: _WHOLE_FORMAT}
        self._formats = {kind: workbook.style_id(Style(number)) for kind, number in formats.items()}

    def xml(self, reference: str, value: object, style: int) -> str:
        """Return the cell at a reference such as `B2`, or nothing if it is empty."""
        if isinstance(value, np.generic):
            value = value.item()
        if not cell_text(value):
            return ""
        if isinstance(value, bool):
            return f'<c r="{reference}" s="{style}" t="b"><v>{value:d}</v></c>'
        if isinstance(value, str) or (number := _as_number(value)) is None:
            text = escape(escaped(str(flat_cell(value))), {"\r": "&#13;"})
            return f'<c r="{reference}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
        style = next((its_own for kind, its_own in self._formats.items() if isinstance(value, kind)), style)
        return f'<c r="{reference}" s="{style}"><v>{number}</v></c>'


def escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _as_number(value: object) -> float | Decimal | None:
    """Return None for what must be text: xlsx has only 15 digits, no time zones and no dates before 1900."""
    if isinstance(value, date | time | timedelta):
        fits = not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900
        return to_excel(value) if fits else None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int | Decimal) and math.isfinite(value):
        return value if len(Decimal(value).as_tuple().digits) <= _MOST_DIGITS else None
    return None
