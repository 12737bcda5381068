"""Reading the sheet of an xlsx workbook that holds the texts."""

import warnings
import zlib
from bisect import bisect_left, bisect_right
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from hf_absa.errors import AbsaError, option
from hf_absa.tables.cells import cell_text, fold, listed, width
from hf_absa.tables.grids import MAX_COLUMNS, head_of, table_from_grid
from hf_absa.tables.header import find_header
from hf_absa.tables.table import Row, Sheet, Table, TableOptions
from hf_absa.tables.text_column import MissingColumnError, named_for_text

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet


@dataclass(frozen=True)
class _Grid:
    """`too_far` has the addresses of filled cells that lie past the limit on columns."""

    name: str
    is_visible: bool
    rows: list[Row]
    hidden: set[int]
    too_far: list[str]


def read_workbook(path: Path, source: str, layout: TableOptions) -> Table:
    grids = _read_grids(path, source, layout.get("sheet"))
    found: list[tuple[tuple[bool, bool], _Grid, Table]] = []
    refusals = []
    for grid in grids:
        table = _table(grid, source, layout)
        try:
            if table.text_position is None:
                continue
        except MissingColumnError as error:
            refusals.append((len(grid.rows), grid.name, error))
            continue
        except AbsaError:
            pass  # it has more than one column of texts, which is asked about if it is the only such sheet
        found.append(((grid.is_visible, bool(named_for_text(table.columns))), grid, table))
    if not found:
        _, name, refusal = max(refusals, key=lambda one: one[0], default=(0, "", f"{source}: there are no rows"))
        others = f" That is the sheet {name!r}; choose another with {option('sheet')}." * (len(refusals) > 1)
        raise MissingColumnError(f"{refusal}{others}")
    best = [(grid, table) for rank, grid, table in found if rank == max(rank for rank, _, _ in found)]
    if len(best) > 1:
        names = listed(grid.name for grid, _ in best)
        raise AbsaError(f"{source}: the sheets {names} all hold texts. Choose one with {option('sheet')}.")
    grid, table = best[0]
    if grid.too_far:
        raise AbsaError(
            f"{source}, sheet {grid.name!r}: the limit is {MAX_COLUMNS:,} columns, and there is something beyond it "
            f"in {', '.join(grid.too_far[:10])}{' and more' * (len(grid.too_far) > 10)}. Delete it."
        )
    unread = listed(other.name for other in grids if other is not grid and other.rows)
    return replace(
        table,
        sheet=Sheet(path, grid.name),
        hidden=frozenset(at for at in grid.hidden if at < len(table.columns)),
        notes=table.notes + ((f"did not read the sheets {unread}",) if unread else ()),
    )


def _table(grid: _Grid, source: str, layout: TableOptions) -> Table:
    head = head_of(grid.rows)
    index = find_header(head, layout.get("text_column"))
    return Table(source, [], [], layout) if index is None else table_from_grid(source, grid.rows, head[index], layout)


def _read_grids(path: Path, source: str, wanted: str | None) -> list[_Grid]:
    import openpyxl  # slow to import

    try:
        with (
            # openpyxl warns of each feature that it would drop on saving, and nothing is saved here.
            warnings.catch_warnings(action="ignore", category=UserWarning),
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
        ):
            names = workbook.sheetnames
            chosen = [sheet for sheet in workbook.worksheets if sheet.title == wanted]
            chosen = chosen or [one for one in workbook.worksheets if wanted is None or fold(one.title) == fold(wanted)]
            grids = list(map(_read_grid, chosen))
    # Either XML library that openpyxl may use raises a SyntaxError.
    except (BadZipFile, LookupError, SyntaxError, TypeError, ValueError, EOFError, zlib.error) as error:
        raise AbsaError(f"{source}: not an xlsx workbook, or a damaged or password-protected one") from error
    if not grids:
        raise MissingColumnError(f"{source}: no sheet named {wanted!r} among {listed(names)}")
    return grids


def _read_grid(sheet: "ReadOnlyWorksheet") -> _Grid:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet._reader import WorkSheetParser

    workbook = sheet.parent
    rows: list[Row] = []
    too_far = []
    # The parser behind `iter_rows`, which itself pads each row to its last formatted cell and hides merged cells.
    with sheet._get_source() as xml:
        formats = {"date_formats": workbook._date_formats, "timedelta_formats": workbook._timedelta_formats}
        parser = WorkSheetParser(xml, sheet._shared_strings, data_only=True, epoch=workbook.epoch, **formats)
        for number, cells in parser.parse():
            values = {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
            beyond = [column for column in values if column > MAX_COLUMNS and cell_text(values[column]).strip()]
            too_far += [f"{get_column_letter(column)}{number}" for column in beyond[:1]]
            last = max((column for column in values if column <= MAX_COLUMNS), default=bool(cells))
            rows.append((number, [values.get(column) for column in range(1, last + 1)]))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        _fill_down(rows, merged.min_row, merged.max_row, merged.min_col - 1)
    hidden = {
        column - 1
        for span in parser.column_dimensions.values()
        if span.get("hidden") in ("1", "true") or float(span.get("width", 1)) == 0
        for column in range(int(span["min"]), min(int(span.get("max", span["min"])), MAX_COLUMNS) + 1)
    }
    return _Grid(sheet.title, sheet.sheet_state == "visible", rows, hidden, too_far)


def _fill_down(rows: list[Row], first: int, last: int, at: int) -> None:
    """Give a merged cell's value, which is stored in its first row, to each of its rows that is not empty."""
    spanned = rows[bisect_left(rows, first, key=lambda row: row[0]) : bisect_right(rows, last, key=lambda row: row[0])]
    if not spanned or spanned[0][0] != first or at >= len(spanned[0][1]):
        return
    for _, cells in spanned[1:]:
        if width(cells):
            cells.extend([None] * (at + 1 - len(cells)))
            cells[at] = spanned[0][1][at]
