"""Adding columns to a sheet of the person's own workbook. Every cell that it has stays as it is."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import repeat

from lxml import etree
from openpyxl.utils import absolute_coordinate, column_index_from_string, get_column_letter, quote_sheetname
from openpyxl.worksheet.cell_range import CellRange

from hf_absa.errors import AbsaError
from hf_absa.tables.xlsx_output.archive import MAIN, Element, Workbook, append, child, to_bytes
from hf_absa.tables.xlsx_output.cell_xml import CellWriter, escaped
from hf_absa.tables.xlsx_output.new_sheet import FILTER_NAME, column_width

logger = logging.getLogger(__name__)

MOST_COLUMNS = 16384
_ROWS_GO_HERE = "hf-absa-rows"


@dataclass(frozen=True)
class Place:
    """Where a table is: its sheet, its header's row number, and how many columns it has."""

    sheet: str
    header_row: int
    width: int


def add_columns(workbook: Workbook, place: Place, names: list[str], rows: Mapping[int, Sequence[object]]) -> None:
    """Put new columns in the first free ones after the table. `rows` holds their cells by the sheet's row numbers."""
    part, cells = workbook.sheet_part(place.sheet), CellWriter(workbook)
    sheet, used, last_row, header_style = _survey(workbook, part, place)
    starts = range(max(place.width, min(used, default=0)) + 1, MOST_COLUMNS - len(names) + 2)
    first = next((start for start in starts if used.isdisjoint(range(start, start + len(names)))), None)
    if first is None:
        raise AbsaError(f"The sheet {place.sheet!r} has no room for {len(names)} more columns. Write CSV instead.")
    ours = range(first, first + len(names))

    widths = [column_width(name, (row[index] for row in rows.values())) for index, name in enumerate(names)]
    _set_widths(sheet, ours, widths)
    _widen_filter(workbook, sheet, place, ours)
    for table in workbook.linked_parts(part, "table").values():
        _widen_excel_table(workbook.edit(table), place, ours, names)
    for dimension in sheet.iterfind("{*}dimension"):
        dimension.set("ref", f"A1:{get_column_letter(max([*used, *ours]))}{last_row}")

    def content() -> Iterator[bytes]:
        child(sheet, "sheetData").text = _ROWS_GO_HERE
        before, _, after = to_bytes(sheet).partition(_ROWS_GO_HERE.encode())
        yield before
        for number, row in SheetRows(workbook, part):
            if values := names if number == place.header_row else rows.get(number):
                style = header_style if number == place.header_row else 0
                references = (f"{get_column_letter(column)}{number}" for column in ours)
                _insert(row, "".join(map(cells.xml, references, values, repeat(style))))
            yield etree.tostring(row, encoding="UTF-8", xml_declaration=False)
        yield after

    workbook.replace(part, content())


class SheetRows:
    """A sheet's numbered rows, read one at a time. After the last, `sheet` is the sheet's XML without them."""

    def __init__(self, workbook: Workbook, part: str) -> None:
        self._parser = etree.iterparse(workbook.read(part), tag=f"{{{MAIN}}}row", resolve_entities=False)

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        number = 0
        for _, row in self._parser:
            number = int(row.get("r", number + 1))
            yield number, row
            if (previous := row.getprevious()) is not None:  # the parser still needs this row, but no earlier one
                row.getparent().remove(previous)
        child(self.sheet, "sheetData").clear()

    @property
    def sheet(self) -> Element:
        return self._parser.root


def _numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A cell that does not give its place is the next."""
    column = 0
    for cell in row.iterchildren("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else column + 1
        yield column, cell


def _survey(workbook: Workbook, part: str, place: Place) -> tuple[Element, set[int], int, int]:
    """Return the sheet without its rows, the columns in use from the header down, the last row, the header's style."""
    rows, number, header_style = SheetRows(workbook, part), 1, 0
    used: set[int] = set()
    for number, row in rows:
        for column, cell in _numbered_cells(row):
            if len(cell) and number >= place.header_row:
                used.add(column)
                header_style = int(cell.get("s", "0")) if number == place.header_row else header_style
    for merged in rows.sheet.iterfind("{*}mergeCells/{*}mergeCell"):
        if (area := CellRange(merged.get("ref"))).max_row >= place.header_row:
            used.update(range(area.min_col, area.max_col + 1))
    return rows.sheet, used, number, header_style


def _insert(row: Element, cells: str) -> None:
    """Put our cells among the row's own, in order. Any that it had in their places were empty."""
    row.attrib.pop("spans", "")  # a hint of the row's extent, which is now wrong
    placed = dict(_numbered_cells(row))
    placed.update(_numbered_cells(etree.fromstring(f'<row xmlns="{MAIN}">{cells}</row>')))
    row[:] = [*(placed[column] for column in sorted(placed)), *row.iterchildren("{*}extLst")]


def _set_widths(sheet: Element, ours: range, widths: list[int]) -> None:
    """Give our columns widths of their own. A run of columns that they were in, perhaps a hidden one, is cut."""
    runs = child(sheet, "cols")
    child(sheet, "sheetData").addprevious(runs)
    for run in list(runs):
        runs.remove(run)
        low, high = int(run.attrib["min"]), int(run.attrib["max"])
        for start, end in ((low, min(high, ours[0] - 1)), (max(low, ours[-1] + 1), high)):
            if start <= end:
                runs.append(piece := deepcopy(run))
                piece.attrib.update({"min": str(start), "max": str(end)})
    for column, width in zip(ours, widths, strict=True):
        append(runs, "col", min=column, max=column, width=width, customWidth=1)
    runs[:] = sorted(runs, key=lambda run: int(run.attrib["min"]))


def _widen(ranged: Element, place: Place, ours: range) -> bool:
    """Extend a filter or a table over our columns, if it ends just before them. Sorting by it then moves them too."""
    if not re.fullmatch(r"[A-Z]+\d+:[A-Z]+\d+", reference := ranged.get("ref", "")):
        return False
    area = CellRange(reference)
    if widens := area.min_row == place.header_row and area.max_col == ours[0] - 1:
        area.expand(right=len(ours))
        ranged.set("ref", area.coord)
    return widens


def _widen_filter(workbook: Workbook, sheet: Element, place: Place, ours: range) -> None:
    position = workbook.sheet_names.index(place.sheet)
    for area in sheet.iterfind("{*}autoFilter"):
        if _widen(area, place, ours):
            for name in workbook.root.iterfind(
                f"{{*}}definedNames/*[@name='{FILTER_NAME}'][@localSheetId='{position}']"
            ):
                name.text = f"{quote_sheetname(place.sheet)}!{absolute_coordinate(area.get('ref'))}"


def _widen_excel_table(table: Element, place: Place, ours: range, names: list[str]) -> None:
    """For a range that was made a table with Excel's "Format as Table"."""
    if table.get("tableType", "worksheet") != "worksheet" or table.get("headerRowCount") == "0":
        logger.warning(
            "The new columns are outside the Excel table %s: sorting or refreshing it will not move them.",
            table.get("displayName"),
        )
    elif _widen(table, place, ours):
        for area in table.iterfind("{*}autoFilter"):
            _widen(area, place, ours)
        columns = child(table, "tableColumns")
        for number, name in enumerate(names, 1 + max(int(column.attrib["id"]) for column in columns)):
            append(columns, "tableColumn", id=number, name=escaped(name))
        columns.set("count", str(len(columns)))
