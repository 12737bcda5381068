"""The commands and their options. Each option is a keyword of the Python function it calls."""

import argparse
from importlib.metadata import version
from typing import Any, NoReturn

_EXAMPLES = """examples:
  hf-absa train restaurant --output m
  hf-absa train my_comments.csv --output m
  hf-absa evaluate m restaurant
  hf-absa predict m --text "Good food, but too expensive."
  hf-absa predict m comments.xlsx --output labelled.xlsx
"""
_DATA_HELP = (
    "a file (csv, tsv, xlsx, json, jsonl, parquet, txt, xml), - for standard input, a folder of split files, a Hub "
    "dataset, or one of cricket, restaurant, hausa, hausa-polarity, afrisenti-hausa, semeval2014, sample"
)
_MODEL_HELP = "a saved or exported model: its folder, or OWNER/NAME on the Hub"
_SPLITS = ["train", "validation", "test", "all"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\nSee `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hf-absa",
        description="Find what each comment is about, and how its writer feels about each thing.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("hf-absa"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_train(_command(commands, "train", "train", "train a model on labelled texts"))

    evaluate = _command(commands, "evaluate", "evaluate", "score a model on labelled texts that it has not seen")
    evaluate.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    evaluate.add_argument("data", metavar="DATA", help=_DATA_HELP)
    evaluate.add_argument("--split", choices=_SPLITS, help="score this split whole, seen texts too")
    evaluate.add_argument("--json", action="store_true", help="print every figure, as JSON")

    predict = _command(commands, "predict", "predict", "label a file or one text")
    predict.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    source = predict.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", nargs="?", default=None, help=_DATA_HELP)
    source.add_argument("--text", help="one text")
    predict.add_argument(
        "--output", metavar="FILE", default="-", help="csv, xlsx, jsonl or parquet (default: print JSON Lines)"
    )
    predict.add_argument("--evidence", action="store_true", help="add the words that support each finding")
    predict.add_argument("--split", choices=_SPLITS, help="label only this split")

    data = commands.add_parser("data", help="work with datasets").add_subparsers(required=True, metavar="COMMAND")
    inspect = _command(data, "inspect", "inspect_dataset", "count the labels, and find duplicates and misspellings")
    inspect.add_argument("data", metavar="DATA", help=_DATA_HELP)
    inspect.add_argument("--json", action="store_true", help="print everything, as JSON")
    export = _command(data, "export", "export_dataset", "write the splits as a Parquet folder with a dataset card")
    export.add_argument("data", metavar="DATA", help=_DATA_HELP)
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--card", metavar="FILE", help="Markdown to start the card with")
    return parser


def _command(commands: Any, name: str, function: str, summary: str) -> argparse.ArgumentParser:
    # An option that is not given is not passed on, so each default is stated once, in Python.
    command = commands.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS)
    command.set_defaults(function=function)
    reading = command.add_argument_group("reading a file that does not explain itself")
    for role, held in (("text", "texts"), ("aspect", "aspects"), ("polarity", "polarities")):
        reading.add_argument(f"--{role}-column", metavar="NAME", help=f"the column of {held}")
    reading.add_argument("--aspect-columns", metavar="NAME", nargs="+", help="the columns that are each one aspect's")
    reading.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    reading.add_argument(
        "--rename-label", dest="rename_labels", metavar="OLD=NEW", action=_Pairs, help="read OLD as NEW; repeatable"
    )
    reading.add_argument("--keep-labels", action="store_true", help="keep labels apart even if they look alike")
    return command


class _Pairs(argparse.Action):
    """Gathers each NAME=VALUE into a dict."""

    def __call__(self, parser: argparse.ArgumentParser, options: Any, pair: Any, flag: str | None = None) -> None:
        name, is_pair, value = pair.partition("=")
        if not is_pair:
            parser.error(f"{flag} takes {self.metavar}, not {pair!r}")
        setattr(options, self.dest, {**getattr(options, self.dest, {}), name: value})


def _add_train(train: argparse.ArgumentParser) -> None:
    train.add_argument("data", metavar="DATA", help=_DATA_HELP)
    train.add_argument("--output", metavar="DIR", required=True, help="the folder to save the model in")
    train.add_argument("--overwrite", action="store_true", help="replace a model that is already there")
    train.add_argument("--model", choices=["trf-bert"], help="default: trf-bert")
    train.add_argument("--preset", choices=["fast", "best", "paper"], help="default: fast")
    train.add_argument("--task", choices=["joint", "aspect", "polarity"], help="default: what the labels allow")
    train.add_argument("--seed", type=int, metavar="N", help="default: 0")

    tuning = train.add_argument_group("changes to the preset")
    tuning.add_argument("--encoder", metavar="NAME", help="a BERT- or RoBERTa-family model: Hub name or folder")
    tuning.add_argument("--encoder-layers", type=int, metavar="N", help="keep at most the encoder's first N layers")
    tuning.add_argument("--trained-layers", type=int, metavar="N", help="train at most the last N of those")
    tuning.add_argument("--epochs", type=int, metavar="N", help="the most passes over the data")
    tuning.add_argument("--batch-size", type=int, metavar="N", help="texts in one forward pass")
    tuning.add_argument("--gradient-accumulation", type=int, metavar="N", help="batches in one optimizer step")
    tuning.add_argument("--learning-rate", type=float, metavar="RATE", help="the encoder's peak rate")
    tuning.add_argument("--precision", choices=["auto", "fp32", "bf16", "fp16"], help="default: the fastest here")
    tuning.add_argument(
        "--grid-search", action=argparse.BooleanOptionalAction, help="tune the forest by cross-validation"
    )
