"""An export's predictor.py: the package's own `Predictor`, gathered into one file with the code that it uses."""

import ast
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

_PACKAGE = "hf_absa"
_MODULE, _CLASS = "hf_absa.inference.predictor", "Predictor"
# The config's class needs transformers. The gathered code names it only in annotations, where the export's own fits.
_CONFIG, _EXPORTED_CONFIG = "AbsaConfig", "ExportedConfig"
_HEADER = '''"""Runs this exported model. It needs Python 3.11 and `pip install numpy onnxruntime tokenizers`.

    from predictor import Predictor

    predict = Predictor("path/to/this/folder")
    predict("The food was great.")  # [{"aspect": ..., "polarity": ..., "score": ...}, ...]
    predict(texts)  # a list for each text

`hf-absa export` gathered this file from the modules that `hf_absa.load` runs. Each part names its module.
"""

from __future__ import annotations
'''


def predictor_source() -> str:
    imports: set[str] = set()
    statements: dict[str, set[ast.stmt]] = {}
    homes: dict[str, str] = {}

    def gather(module: str, name: str) -> None:
        statement = _top_level(module).get(name)
        if statement is None or name == _CONFIG:  # a local name, or a built-in one
            return
        if isinstance(statement, ast.Import | ast.ImportFrom):
            alias = next(one for one in statement.names if (one.asname or one.name) == name)
            if isinstance(statement, ast.Import):
                imports.add(f"import {ast.unparse(alias)}")
            elif (origin := _origin(statement, module)).startswith(_PACKAGE):
                gather(origin, name)
            else:
                imports.add(f"from {origin} import {ast.unparse(alias)}")
        elif name not in homes:
            homes[name] = module
            for node in ast.walk(statement):
                if isinstance(node, ast.Name):
                    gather(module, node.id)
            statements.setdefault(module, set()).add(statement)
        elif homes[name] != module:
            raise RuntimeError(f"{module} and {homes[name]} both define {name}, so they cannot share a file")

    gather(_MODULE, _CLASS)
    parts = [_HEADER, "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))]
    for module in filter(statements.__contains__, _in_order_of_import(_MODULE, {})):
        texts = [_text(module, one) for one in sorted(statements[module], key=lambda one: one.lineno)]
        parts.append(f"\n\n# ---- {module} ----\n\n" + "\n\n\n".join(texts))
    return "\n".join(parts).replace(_CONFIG, _EXPORTED_CONFIG) + "\n"


@cache
def _source(module: str) -> str:
    spec = find_spec(module)
    assert spec is not None
    return Path(str(spec.origin)).read_text("utf-8")


@cache
def _top_level(module: str) -> dict[str, ast.stmt]:
    """Return the statement that defines or imports each of a module's names."""
    found: dict[str, ast.stmt] = {}
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names = [one.asname or one.name for one in statement.names]
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names = [statement.name]
        else:
            names = [
                one.id for one in ast.walk(statement) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)
            ]
        found |= dict.fromkeys(names, statement)
    return found


def _origin(statement: ast.ImportFrom, module: str) -> str:
    return resolve_name("." * statement.level + (statement.module or ""), module.rpartition(".")[0])


def _in_order_of_import(module: str, done: dict[str, None]) -> dict[str, None]:
    """List the package's modules that this one needs, each after those that it imports."""
    for statement in _top_level(module).values():
        if isinstance(statement, ast.ImportFrom):
            origin = _origin(statement, module)
            if origin.startswith(_PACKAGE) and origin not in done:
                _in_order_of_import(origin, done)
    done[module] = None
    return done


def _text(module: str, statement: ast.stmt) -> str:
    """Return a statement as it is written, with its decorators and the comment above it."""
    lines = _source(module).split("\n")
    first = min(one.lineno for one in (statement, *getattr(statement, "decorator_list", ()))) - 1
    while lines[first - 1].startswith("#"):
        first -= 1
    return "\n".join(lines[first : statement.end_lineno])
