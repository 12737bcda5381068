"""`hf-absa train`."""

from typing import Any

from hf_absa_cli.options import PRESETS, TASKS, Commands, Pairs, add_aspects, add_command, add_data, add_push, literal
from hf_absa_cli.printing import score_table

_TITLES = {
    "test": "Scores on the test texts:",
    "cross_validation": "Scores by cross-validation in {folds} folds:",
    "validation": "Scores on the validation texts, which tuned the model, so expect lower ones on new texts:",
}


def add(commands: Commands) -> None:
    train = add_command(
        commands, "train", "train", "train a model on labelled texts, or make one from the aspects' names"
    )
    add_data(train)
    train.add_argument("--output", metavar="DIR", required=True, help="the folder to save the model in")
    add_aspects(train, "the aspects to find; with these, DATA needs no labels")
    train.add_argument("--overwrite", action="store_true", help="replace a model that is already there")
    train.add_argument("--resume", action="store_true", help="go on with the run that was interrupted there")
    train.add_argument("--model", choices=["trf-bert", "stacked-cae", "cnn-attention"], help="default: trf-bert")
    train.add_argument("--preset", choices=PRESETS, help="default: fast")
    train.add_argument("--task", choices=TASKS, help="default: what the labels allow")
    train.add_argument("--seed", type=int, metavar="N", help="default: 0")
    train.add_argument(
        "--folds", type=int, metavar="N", help="of cross-validation; default: 5 under 500 labelled texts, else 0"
    )
    train.add_argument("--teacher", metavar="MODEL", help="a model to learn from, which has all the labels in DATA")
    train.add_argument("--unlabelled", metavar="FILE", help="more texts, for the teacher or stacked-cae's pre-training")
    train.add_argument("--log-with", metavar="TRACKER", help="tensorboard, wandb or another of Accelerate's trackers")
    train.add_argument(
        "--language", metavar="CODE", action="append", help="the texts' language code, such as bn, for the card"
    )
    train.add_argument("--license", metavar="ID", help="the model's licence, such as mit, for the card")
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
    train.set_defaults(show=_show)


def _show(record: dict[str, Any]) -> str:
    scores = record["scores"]
    splits = [split for split in ("test", "cross_validation") if split in scores] or list(scores)
    parts = [f"{_TITLES[split].format_map(record)}\n{score_table(scores[split])}" for split in splits]
    if not parts:
        parts = ["No scores: the model has not been checked on this data."]
    elif "model-labelled" in record["data"]["labels"]:
        parts.append(record["data"]["labels"])
    return "\n".join([*parts, record.get("url", "")]).strip()
