"""`predict`: label a file or some texts, keeping every row and column."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from hf_absa.atomic import check_writable, staged_file
from hf_absa.data.tables import Table, read_table, table_from_records
from hf_absa.data.writers import NESTED_FORMATS, WRITERS
from hf_absa.errors import AbsaError
from hf_absa.inference.analyzer import load
from hf_absa.inference.decoding import Finding
from hf_absa.models.configuration_absa import AbsaConfig


def predict(
    model: str | os.PathLike[str],
    file: str | os.PathLike[str] | Sequence[str] | None = None,
    *,
    text: str | None = None,
    output: str | os.PathLike[str] | None = None,
    text_column: str | None = None,
) -> list[dict[str, Any]]:
    """Return a record for each row, in order: its own columns plus `aspects`.

    Args:
        model: A saved model.
        file: A file of texts, or a list of texts.
        text: One text, in place of `file`.
        output: Also write the records to this CSV, xlsx, JSON Lines or Parquet file.
        text_column: The column that holds the texts, if it has an unusual name.
    """
    if (file is None) == (text is None):
        raise AbsaError("Give either a file or a text")
    if isinstance(file, str | os.PathLike):
        table = read_table(Path(file), text_column)
    else:
        table = table_from_records("the texts", [{"text": one} for one in ([text] if file is None else file)], None)
    texts = table.texts()
    if output is not None:
        _check_output(Path(output), table)

    analyzer = load(model)
    findings = analyzer(texts, progress=True)
    nested = _extend(table, {"aspects": findings})
    if output is not None:
        suffix = Path(output).suffix.lower()
        result = nested if suffix in NESTED_FORMATS else _extend(table, _flatten(findings, analyzer.model.config))
        with staged_file(Path(output)) as scratch:
            WRITERS[suffix](result, scratch)
    return nested.records()


def _check_output(output: Path, table: Table) -> None:
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise AbsaError(f"{output}: the output must be a file that ends in one of {', '.join(WRITERS)}")
    if output.exists() and Path(table.source).exists() and output.samefile(table.source):
        raise AbsaError(f"{output} is the input file. Choose another --output.")
    check_writable(output)


def _flatten(findings: list[list[Finding]], config: AbsaConfig) -> dict[str, list[str | None]]:
    """Return a column for each aspect, which holds its polarity where it was found."""
    found = [{finding["aspect"]: finding["polarity"] or "yes" for finding in row} for row in findings]
    aspects = dict.fromkeys(aspect for aspect, _ in config.label_space)
    return {f"predicted_{aspect or 'polarity'}": [row.get(aspect) for row in found] for aspect in aspects}


def _extend(table: Table, added: dict[str, Any]) -> Table:
    rows = [[*cells, *ours] for cells, *ours in zip(table.rows, *added.values(), strict=True)]
    return replace(table, columns=_distinct([*table.columns, *added]), rows=rows)


def _distinct(names: Iterable[str]) -> list[str]:
    """Number each repeat of a name, so that no column replaces an earlier one."""
    wanted = list(names)
    given: list[str] = []
    for name in wanted:
        numbered = (f"{name}_{number}" for number in count(2))
        given.append(next(new for new in numbered if new not in wanted + given) if name in given else name)
    return given
