"""What unlabelled text is worth when a teacher labels it.

    python benchmarks/unlabelled_teacher.py WORK_FOLDER [--data NAME ...] [--model NAME ...]

The default model learns 200 labelled texts. Each model then learns the same texts, alone and with that teacher and up
to 1,000 unlabelled ones. All the texts are from one fold of the training and validation splits, so the fixed test
splits play no part. Finished models are kept in WORK_FOLDER, and the same command goes on after an interruption.
"""

import argparse
from pathlib import Path

import hf_absa
from hf_absa.benchmarking.experiment import Experiment
from hf_absa.benchmarking.folds import make_folds, with_few_labels
from hf_absa.data.dataset_loading import load_splits
from hf_absa.evaluation.seen import drop_seen
from hf_absa.hub.markdown import table
from hf_absa.text.normalization import group_id
from hf_absa.training.registry import MODELS
from hf_absa_cli.printing import with_interval

TEACHER = "trf-bert"


def compare(data: str, options: argparse.Namespace) -> list[list[object]]:
    fold = make_folds(load_splits(data, None, {}), Experiment((), development=True))[0]
    few = with_few_labels(fold, options.labelled)
    labelled = {group_id(example["text"]) for example in few["train"] + few["validation"]}
    others = sorted((example["text"] for example in drop_seen(fold["train"], labelled)), key=group_id)
    unlabelled, work = others[: options.unlabelled], options.work / data

    def pair_f1(name: str, model: str, **teaching: object) -> str:
        scores = hf_absa.train(few, work / name, model=model, resume=True, **teaching)["scores"]["test"]
        return with_interval(scores["pair_f1_micro"], scores["intervals"]["pair_f1_micro"])

    alone = {model: pair_f1(model, model) for model in dict.fromkeys([options.teacher, *options.model])}
    teaching = {"teacher": work / options.teacher, "unlabelled": unlabelled}
    return [
        [data, len(few["test"]), len(unlabelled), model, alone[model], pair_f1(f"{model}-taught", model, **teaching)]
        for model in options.model
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", nargs="+", default=["cricket", "restaurant", "hausa"])
    parser.add_argument("--model", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--teacher", choices=list(MODELS), default=TEACHER)
    parser.add_argument("--labelled", type=int, default=200)
    parser.add_argument("--unlabelled", type=int, default=1000)
    arguments = parser.parse_args()
    rows = [row for name in arguments.data for row in compare(name, arguments)]
    print(table(["Data", "Test texts", "Unlabelled texts", "Model", "Pair F1, alone", "With the teacher"], rows))
