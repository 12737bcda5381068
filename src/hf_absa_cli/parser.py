"""The commands and their options. Each option is a keyword of the Python function it calls."""

import argparse
from importlib.metadata import version
from typing import Any

from hf_absa_cli.options import DATA_HELP, MODEL_HELP, SPLITS, Pairs, Parser, add_command, add_push, literal, literals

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
_PRESETS, _TASKS = ["fast", "best", "paper"], ["joint", "aspect", "polarity"]


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="hf-absa",
        description="Find what each comment is about, and how its writer feels about each thing.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("hf-absa"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (
        _add_train,
        _add_evaluate,
        _add_predict,
        _add_report,
        _add_export,
        _add_push,
        _add_data,
        _add_benchmark,
    ):
        add(commands)
    return parser


def _add_train(commands: Any) -> None:
    train = add_command(commands, "train", "train", "train a model on labelled texts")
    train.add_argument("data", metavar="DATA", help=DATA_HELP)
    train.add_argument("--output", metavar="DIR", required=True, help="the folder to save the model in")
    train.add_argument("--overwrite", action="store_true", help="replace a model that is already there")
    train.add_argument("--resume", action="store_true", help="go on with the run that was interrupted there")
    train.add_argument("--model", choices=["trf-bert", "stacked-cae", "cnn-attention"], help="default: trf-bert")
    train.add_argument("--preset", choices=_PRESETS, help="default: fast")
    train.add_argument("--task", choices=_TASKS, help="default: what the labels allow")
    train.add_argument("--seed", type=int, metavar="N", help="default: 0")
    train.add_argument("--teacher", metavar="MODEL", help="a stronger model with the same labels, to learn from")
    train.add_argument("--unlabelled", metavar="FILE", help="more texts, for the teacher or stacked-cae's pre-training")
    train.add_argument("--log-with", metavar="TRACKER", help="tensorboard, wandb or another of Accelerate's trackers")
    train.add_argument("--language", metavar="CODE", action="append", help="the texts' language, for the card")
    train.add_argument("--license", metavar="ID", help="the model's licence, for the card")
    add_push(train)

    tuning = train.add_argument_group("changes to the preset")
    tuning.add_argument("--encoder", metavar="NAME", help="a BERT- or RoBERTa-family model: Hub name or folder")
    tuning.add_argument("--encoder-layers", type=int, metavar="N", help="keep at most the encoder's first N layers")
    tuning.add_argument("--trained-layers", type=int, metavar="N", help="train at most the last N of those")
    tuning.add_argument("--epochs", type=int, metavar="N", help="the most passes over the data")
    tuning.add_argument("--batch-size", type=int, metavar="N", help="texts in one step, over all processes")
    tuning.add_argument("--gradient-accumulation", type=int, metavar="N", help="batches in one optimizer step")
    tuning.add_argument("--learning-rate", type=float, metavar="RATE", help="the peak rate")
    tuning.add_argument("--precision", choices=["auto", "fp32", "bf16", "fp16"], help="default: the fastest here")
    tuning.add_argument("--grid-search", action="store_true", help="tune the forest by cross-validation")
    tuning.add_argument("--set", metavar="NAME=VALUE", action=Pairs, const=literal, help="any setting; repeatable")


def _add_evaluate(commands: Any) -> None:
    evaluate = add_command(commands, "evaluate", "evaluate", "score a model on labelled texts that it has not seen")
    evaluate.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    evaluate.add_argument("data", metavar="DATA", help=DATA_HELP)
    evaluate.add_argument("--split", choices=SPLITS, help="score this split whole, seen texts too")
    evaluate.add_argument("--json", action="store_true", help="print every figure, as JSON")


def _add_predict(commands: Any) -> None:
    predict = add_command(commands, "predict", "predict", "label a file or one text")
    predict.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    source = predict.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", nargs="?", default=None, help=DATA_HELP)
    source.add_argument("--text", help="one text")
    predict.add_argument("--output", metavar="FILE", default="-", help="csv, xlsx, jsonl or parquet (default: print)")
    predict.add_argument("--evidence", action="store_true", help="add the words that support each finding")
    predict.add_argument("--split", choices=SPLITS, help="label only this split")


def _add_report(commands: Any) -> None:
    report = add_command(commands, "report", "report", "show a whole file of comments on one HTML page")
    report.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    report.add_argument("file", metavar="FILE", help=DATA_HELP)
    report.add_argument("--output", metavar="FILE", required=True, help="the page to write, such as report.html")
    report.add_argument("--by", metavar="COLUMN", nargs="+", help="break the findings down by these columns")
    report.add_argument("--date-column", metavar="NAME", help="the column of dates, if it has an unusual name")
    report.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="whether 01/02 is 1 February")
    report.add_argument("--split", choices=SPLITS, help="show only this split")


def _add_export(commands: Any) -> None:
    export = add_command(commands, "export", "export", "write a small, fast int8 ONNX copy of a model")
    export.add_argument("model", metavar="MODEL", help="a saved model")
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--overwrite", action="store_true", help="replace an export that is already there")
    export.add_argument("--check-on", metavar="FILE", help="texts to compare it with the model on")


def _add_push(commands: Any) -> None:
    push = add_command(commands, "push", "push", "upload a model to the Hugging Face Hub", reads=False)
    push.add_argument("model", metavar="MODEL", help="a saved or exported model's folder")
    push.add_argument("repository", metavar="REPO", help="OWNER/NAME")
    push.add_argument("--public", action="store_true", help="make a new repository public")
    push.add_argument("--revision", metavar="BRANCH", help="default: main")


def _add_data(commands: Any) -> None:
    data = commands.add_parser("data", help="inspect, export or translate a dataset")
    actions = data.add_subparsers(required=True, metavar="COMMAND")
    inspect = add_command(actions, "inspect", "inspect_dataset", "count the labels; find duplicates and misspellings")
    export = add_command(actions, "export", "export_dataset", "write the splits as a Parquet folder with a card")
    translate = add_command(actions, "translate", "translate_dataset", "put the texts into English")
    for action in (inspect, export, translate):
        action.add_argument("data", metavar="DATA", help=DATA_HELP)
    inspect.add_argument("--json", action="store_true", help="print everything, as JSON")
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--card", metavar="FILE", help="Markdown to start the card with")
    add_push(export)
    translate.add_argument("--output", metavar="PATH", required=True, help="a new folder, or a file")
    translate.add_argument("--translator", metavar="NAME", help="a Marian, M2M100, NLLB, mBART or T5 model")
    translate.add_argument("--source-language", metavar="CODE", help="such as bn or ha")
    translate.add_argument("--batch-size", type=int, metavar="N", help="sentences translated at once")


def _add_benchmark(commands: Any) -> None:
    benchmark = add_command(commands, "benchmark", "benchmark", "compare models and baselines by cross-validation")
    benchmark.add_argument("data", metavar="DATA", nargs="?", default=None, help=DATA_HELP)
    benchmark.add_argument("--output", metavar="DIR", required=True, help="a new folder, or an earlier run's to go on")
    benchmark.add_argument("--experiment", metavar="NAME", help="a built-in experiment, or a TOML file")
    benchmark.add_argument(
        "--model",
        dest="models",
        metavar="NAME",
        nargs="+",
        action="extend",
        help="ours, or a classical one such as svm",
    )
    benchmark.add_argument("--preset", choices=_PRESETS, help="default: fast")
    benchmark.add_argument("--task", choices=_TASKS, help="default: what the labels allow")
    benchmark.add_argument("--folds", type=int, metavar="N", help="default: 5; 1 is the fixed split")
    benchmark.add_argument(
        "--set", dest="settings", metavar="NAME=VALUE", action=Pairs, const=literal, help="any setting; repeatable"
    )
    benchmark.add_argument(
        "--grid", metavar="'NAME=V1 V2'", action=Pairs, const=literals, help="values to search; repeatable"
    )
    benchmark.add_argument("--grid-folds", type=int, metavar="N", help="default: 1, the validation split")
    benchmark.add_argument("--json", action="store_true", help="print every figure, as JSON")
