"""The commands and their options. Each option is a keyword of the Python function it calls."""

import argparse
from importlib.metadata import version

from hf_absa_cli.commands import (
    annotate_dataset,
    benchmark,
    evaluate,
    export,
    export_dataset,
    inspect_dataset,
    label,
    predict,
    push,
    report,
    serve,
    topics,
    train,
    translate_dataset,
)
from hf_absa_cli.options import Parser

_EXAMPLES = """examples:
  hf-absa data inspect labelled.xlsx
  hf-absa train labelled.xlsx --output m
  hf-absa train restaurant --output m --model stacked-cae
  hf-absa evaluate m restaurant
  hf-absa predict m --text "Good food, but too expensive."
  hf-absa predict m comments.xlsx --output answers.xlsx
  hf-absa report m comments.xlsx --output report.html
  hf-absa export m --output m-onnx
"""


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="hf-absa",
        description="Find what each comment is about, and how its writer feels about each thing.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("hf-absa"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (topics, train, label, evaluate, predict, report, export, serve, push, benchmark):
        command.add(commands)
    data = commands.add_parser("data", help="inspect, annotate, export or translate a dataset")
    actions = data.add_subparsers(required=True, metavar="COMMAND")
    for command in (inspect_dataset, annotate_dataset, export_dataset, translate_dataset):
        command.add(actions)
    return parser
