"""The one line that tells the user what was read."""

from hf_absa.data.label_columns import LabelColumns
from hf_absa.errors import AbsaError
from hf_absa.tables.cells import filled, listed
from hf_absa.tables.table import Table

_NAMED_COLUMNS = 8


def describe(table: Table) -> str:
    search = LabelColumns(table)
    try:
        form = search.form()
        labels, used = form.description, form.columns
    except AbsaError:  # a command that needs the labels gives the cause
        labels, used = "labels that could not be read", []
    parts = [f"sheet {table.sheet.name!r}"] if table.sheet else []
    parts += [f"header in row {table.header_row}"] if table.header_row else []
    if table.text_position is not None:
        parts.append(f"texts in {table.columns[table.text_position]!r}")
    parts += [labels, f"{search.survey.row_count:,} row{'s' * (search.survey.row_count != 1)}", *table.notes]
    others = filled(name for at, name in enumerate(table.columns) if at != table.text_position and at not in used)
    if others:
        more = f" and {len(others) - _NAMED_COLUMNS} more" * (len(others) > _NAMED_COLUMNS)
        parts.append(f"other columns {listed(others[:_NAMED_COLUMNS])}{more}")
    return f"Read {table.source}: {'; '.join(parts)}"
