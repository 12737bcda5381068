"""A sheet of our own making, ready to send: a bold, frozen header with filters, and widths that fit."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname

from hf_absa.tables.table import Table, cell_text
from hf_absa.tables.xlsx_output.archive import MAIN, Workbook, append, child
from hf_absa.tables.xlsx_output.cell_xml import CellWriter, Percent, Whole

FILTER_NAME = "_xlnm._FilterDatabase"
_SAMPLED_ROWS = 500
# In characters. A header also needs room for its filter's arrow.
_NARROWEST, _WIDEST, _PADDING, _ARROW = 9, 60, 2, 3
_FROZEN_HEADER = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'


def add_table(workbook: Workbook, name: str, table: Table, notes: Sequence[str] = ()) -> None:
    """Add a sheet that holds the table, with a line for each note under it. The rows are passed over repeatedly."""
    cells = CellWriter(workbook)
    sample = [row for _, row in islice(table.rows, _SAMPLED_ROWS)]
    widths = [column_width(title, (row[index] for row in sample)) for index, title in enumerate(table.columns)]
    letters = [get_column_letter(number) for number in range(1, len(widths) + 1)] or ["A"]
    last_row = 1 + sum(1 for _ in table.rows)
    area = f"A1:{letters[-1]}{last_row}"

    def row_xml(number: int, values: Sequence[object], styles: Sequence[int]) -> str:
        row = (cells.xml(f"{letters[index]}{number}", value, styles[index]) for index, value in enumerate(values))
        return f'<row r="{number}">{"".join(row)}</row>'

    def content() -> Iterator[str]:
        yield f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<worksheet xmlns="{MAIN}">'
        yield f'<dimension ref="A1:{letters[-1]}{last_row + bool(notes) + len(notes)}"/>'
        yield f'<sheetViews><sheetView workbookViewId="0">{_FROZEN_HEADER}</sheetView></sheetViews><cols>'
        for number, width in enumerate(widths or [_NARROWEST], 1):
            yield f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        yield "</cols><sheetData>" + row_xml(1, table.columns, [cells.bold] * len(widths))
        styles = [cells.wrapped if width == _WIDEST else cells.plain for width in widths]
        for number, (_, values) in enumerate(table.rows, 2):
            yield row_xml(number, values, styles)
        for number, note in enumerate(notes, last_row + 2):
            yield row_xml(number, [note], [cells.plain])
        yield f'</sheetData><autoFilter ref="{area}"/></worksheet>'

    workbook.add_sheet(name, map(str.encode, content()))
    _name_filter(workbook, area)


def column_width(title: str, values: Iterable[object]) -> int:
    longest = max((len(cell_text(value)) for value in values if not isinstance(value, Percent | Whole)), default=0)
    return min(_WIDEST, max(_NARROWEST, longest + _PADDING, len(title) + _PADDING + _ARROW))


def _name_filter(workbook: Workbook, area: str) -> None:
    """Spreadsheet programs expect the last sheet's filter among the workbook's named ranges too."""
    names = child(workbook.root, "definedNames")
    # The format fixes the order of a workbook's elements.
    before = [*workbook.root.iterchildren("{*}sheets", "{*}functionGroups", "{*}externalReferences")]
    before[-1].addnext(names)
    name = append(names, "definedName", name=FILTER_NAME, localSheetId=len(workbook.sheet_names) - 1, hidden=1)
    name.text = f"{quote_sheetname(workbook.sheet_names[-1])}!{absolute_coordinate(area)}"
