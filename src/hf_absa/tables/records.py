"""From records, as in JSON or Python's own containers, to a table."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hf_absa.errors import AbsaError
from hf_absa.tables.bad_rows import bad_rows
from hf_absa.tables.cells import cell_text
from hf_absa.tables.table import Rereadable, Row, Table, TableOptions, without_text_column
from hf_absa.tables.text_column import named_for_text

if TYPE_CHECKING:
    from datasets import Dataset


def table_from_python(source: str, data: Any, layout: TableOptions) -> Table:
    """Take a `Dataset`, a DataFrame, or any sequence of texts or of dicts. Every row is kept, blank or not."""
    if hasattr(data, "notna"):
        data = data.astype(object).where(data.notna(), None)
    elif hasattr(data, "features"):
        return _from_dataset(source, data, layout)
    if hasattr(data, "columns"):
        # pandas holds a list that it read from Parquet as an array.
        rows = [[one.tolist() if hasattr(one, "tolist") else one for one in row] for row in data.to_numpy().tolist()]
        return Table(source, list(map(str, data.columns)), list(enumerate(rows, 1)), layout)
    if not isinstance(data, Iterable):
        raise AbsaError(f"Expected a file, a list, a DataFrame or a Dataset, not {type(data).__name__}")
    return table_from_records(source, list(enumerate(data, 1)), layout)


def table_from_records(source: str, records: Iterable[tuple[int, Any]], layout: TableOptions) -> Table:
    """Return a table of numbered records, which are dicts or bare texts. They are passed over repeatedly."""
    if not any(isinstance(record, Mapping) for _, record in records):
        layout = without_text_column(layout)
    chosen = layout.get("text_column")
    names: dict[Any, None] = {}
    inner: dict[Any, dict[Any, None]] = {}
    problems = []
    for number, record in records:
        if isinstance(record, Mapping):
            names |= dict.fromkeys(record)
            for name, cell in record.items():
                if isinstance(cell, dict):
                    inner.setdefault(name, {}).update(dict.fromkeys(cell))
        elif isinstance(record, str) or not cell_text(record):
            names[chosen or "text"] = None
        else:
            problems.append((number, 'expected a text, or an object such as {"text": "..."}'))
    if problems:
        raise AbsaError(bad_rows(source, problems))

    # Where the text is inside an object, that object's fields become columns, such as `data.text`.
    outer = [name for name in named_for_text(list(names), chosen) if list(names)[name] not in inner]
    opened = {
        name: keys
        for name, keys in inner.items()
        if not outer and (named_for_text(list(keys)) or (chosen or "").startswith(f"{name}."))
    }
    paths = [(name, key) for name in names for key in opened.get(name, [None])]

    def rows() -> Iterator[Row]:
        for number, record in records:
            fields = record if isinstance(record, Mapping) else {chosen or "text": record}
            yield number, [fields.get(name) if key is None else _field(fields.get(name), key) for name, key in paths]

    columns = [str(name) if key is None else f"{name}.{key}" for name, key in paths]
    return Table(source, columns, Rereadable(rows), layout)


def _field(cell: object, key: object) -> object:
    return cell.get(key) if isinstance(cell, dict) else cell


def _from_dataset(source: str, dataset: "Dataset", layout: TableOptions) -> Table:
    def named(cell: Any, feature: object) -> Any:
        """Put the names of a ClassLabel, or of a list of them, in place of their numbers."""
        if isinstance(cell, list) and hasattr(feature, "feature"):
            return [named(item, feature.feature) for item in cell]
        if isinstance(cell, dict) and isinstance(feature, dict):
            return {key: named(item, feature.get(key)) for key, item in cell.items()}
        if isinstance(cell, int) and hasattr(feature, "names"):
            return feature.names[cell] if cell >= 0 else None  # -1 is a hidden label
        return cell

    features = dataset.features
    numbered = [name for name, feature in features.items() if "ClassLabel" in repr(feature)]

    def rows() -> Iterator[Row]:
        for number, record in enumerate(dataset.with_format(None), 1):
            yield number, list((record | {name: named(record[name], features[name]) for name in numbered}).values())

    return Table(source, list(features), Rereadable(rows), layout)
