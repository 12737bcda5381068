"""Kinds of option that several commands share."""

import argparse
import ast
import re
from typing import Any, NoReturn, TypeAlias

DATA_HELP = (
    "a file (csv, tsv, xlsx, json, jsonl, parquet, txt, xml), - for standard input, a folder of split files, a Hub "
    "dataset, or one of cricket, restaurant, hausa, hausa-polarity, afrisenti-hausa, semeval2014, sample"
)
MODEL_HELP = "a saved or exported model: its folder, or OWNER/NAME on the Hub"
SPLITS = ["train", "validation", "test", "all"]
PRESETS = ["fastest", "fast", "best", "paper"]
TASKS = ["joint", "aspect", "polarity"]

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # So that `--rename-label -2=none` has a value, and not an unknown flag.
        self._negative_number_matcher = re.compile(r"-[.=]?\d|-=")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\nSee `{self.prog} --help`.\n")


class DataName(str):
    """One DATA among several. It counts as a path, because the library takes a list of plain strings for texts."""

    def __fspath__(self) -> str:
        return str(self)


class OneOrSeveral(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, options: Any, names: Any, flag: str | None = None) -> None:
        setattr(options, self.dest, names[0] if len(names) == 1 else list(map(DataName, names)))


class Pairs(argparse.Action):
    """Gathers each NAME=VALUE into a dict. `const` reads the value."""

    def __call__(self, parser: argparse.ArgumentParser, options: Any, pair: Any, flag: str | None = None) -> None:
        name, is_pair, value = pair.partition("=")
        if not is_pair:
            parser.error(f"{flag} takes {self.metavar}, not {pair!r}")
        setattr(options, self.dest, {**getattr(options, self.dest, {}), name: self.const(value)})


def literal(typed: str) -> Any:
    """Read a number, a list of them, True, False or None as Python does, and anything else as text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(typed, typed))
    except (ValueError, SyntaxError):
        return typed


def literals(typed: str) -> list[Any]:
    return [literal(one) for one in typed.split()]


def add_command(
    commands: Commands, name: str, function: str, summary: str, reads: bool = True
) -> argparse.ArgumentParser:
    # An option that is not given is not passed on, so each default is stated once, in Python.
    command = commands.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS)
    command.set_defaults(function=function, show=str)
    if reads:
        _add_layout(command.add_argument_group("reading a file that does not explain itself"))
    return command


def add_data(command: argparse.ArgumentParser, keyword: str = "data", required: bool = True) -> None:
    summary = f"{DATA_HELP}. Several are read as one"
    # Not nargs="*", which matches nothing at once if an option comes before the files.
    command.add_argument(keyword, metavar="DATA", nargs="+", action=OneOrSeveral, help=summary).required = required


def add_aspects(command: argparse.ArgumentParser, purpose: str, required: bool = False) -> None:
    command.add_argument(
        "--aspects", metavar="NAME[=DESCRIPTION]", nargs="+", action="extend", required=required, help=purpose
    )


def add_push(command: argparse.ArgumentParser) -> None:
    command.add_argument("--push-to-hub", metavar="REPO", help="also upload it to this repository")
    command.add_argument("--public", action="store_true", help="make a new repository public")


def _add_layout(group: Any) -> None:
    for role, held in (("text", "texts"), ("aspect", "aspects"), ("polarity", "polarities")):
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the column of {held}")
    group.add_argument("--aspect-columns", metavar="NAME", nargs="+", help="the columns that are each one aspect's")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument(
        "--rename-label", dest="rename_labels", metavar="OLD=NEW", action=Pairs, const=str, help="read OLD as NEW"
    )
    group.add_argument("--keep-labels", action="store_true", help="take the labels as they are typed, however odd")
