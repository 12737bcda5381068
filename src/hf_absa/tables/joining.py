"""Several tables as one, whose columns may differ."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hf_absa.tables.cells import fold
from hf_absa.tables.table import Part, Rereadable, Row, Table


def join_tables(tables: Sequence[Table], source: str | None = None) -> Table:
    """Return the rows end to end, with numbers that run on. Columns of one name are one, and so are the texts'."""
    if len(tables) == 1:
        return tables[0]
    files = [part.table for whole in tables for part in whole.files]
    names: dict[tuple[str, int] | None, str] = {}
    parts, offset = [], 0
    for table in files:
        keys = _column_keys(table)
        for key, name in zip(keys, table.columns, strict=True):
            names.setdefault(key, name)
        order = {key: position for position, key in enumerate(names)}
        parts.append(Part(table, offset, [order[key] for key in keys]))
        offset += max((number for number, _ in table.rows), default=0)

    def rows() -> Iterator[Row]:
        for table, offset, positions in parts:
            for number, own in table.rows:
                cells = [None] * len(names)
                for position, cell in zip(positions, own, strict=True):
                    cells[position] = cell
                yield offset + number, cells

    layout = files[0].layout.copy()
    if None in names:
        # Another file may use this name for a column that is not its text.
        while list(names.values()).count(names[None]) > 1:
            names[None] += "_"
        layout["text_column"] = names[None]
    alike = all((table.columns, table.types) == (files[0].columns, files[0].types) for table in files)
    return Table(
        source or " and ".join(table.source for table in tables),
        list(names.values()),
        Rereadable(rows),
        layout,
        files[0].types if alike else None,
        hidden=frozenset(part.positions[position] for part in parts for position in part.table.hidden),
        parts=tuple(parts),
    )


def _column_keys(table: Table) -> list[tuple[str, int] | None]:
    """The text column's key is None. Another's is its name, and how often the table has used that name so far."""
    used: Counter[str] = Counter()
    keys: list[tuple[str, int] | None] = []
    for position, name in enumerate(map(fold, table.columns)):
        used[name] += position != table.text_position
        keys.append(None if position == table.text_position else (name, used[name]))
    return keys
