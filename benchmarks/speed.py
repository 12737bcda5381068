"""Inference speed, memory, start-up and accuracy, beside the peers: python benchmarks/speed.py WORK_FOLDER

Every contender is trained on Restaurant's training split and kept in WORK_FOLDER. Time on an idle machine.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import torch

import hf_absa
from hf_absa.commands.export import label_agreement
from hf_absa.evaluation.metric import compute_scores
from hf_absa.hub.markdown import table
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.training.examples import label_settings
from hf_absa.training.settings import Settings

HERE = Path(__file__).parent
OURS = {
    "trf-bert": {},
    "deep": {"encoder_layers": None},
    "stacked-cae": {"model": "stacked-cae"},
    "cnn-attention": {"model": "cnn-attention"},
}
EXPORTS = {"export": "trf-bert", "deep-export": "deep"}
# Each gets an environment of its own, as they need other versions than ours and each other's.
REQUIREMENTS = {"onnx": ["sentence-transformers", "optimum-onnx[onnxruntime]"], "setfit": ["setfit", "accelerate"]}
CONTENDERS = {
    "stock, batch 8": ("peer", "stock-8"),
    "stock, batch 32": ("peer", "stock-32"),
    "sentence-transformers, ONNX int8": ("peer", "onnx"),
    "SetFit": ("peer", "setfit"),
    "scikit-learn baseline": ("peer", "baseline"),
    "TRFBert, `load`": ("python", "trf-bert"),
    "TRFBert, `aspect-sentiment`": ("aspect-sentiment", "trf-bert"),
    "TRFBert, stock pipeline": ("text-classification", "trf-bert"),
    "TRFBert, exported": ("python", "export"),
    "TRFBert, 12 layers, exported": ("python", "deep-export"),
    "CNNAttention, `load`": ("python", "cnn-attention"),
    "CNNAttention, stock pipeline": ("text-classification", "cnn-attention"),
    "StackedCAE, `load`": ("python", "stacked-cae"),
    "StackedCAE, `aspect-sentiment`": ("aspect-sentiment", "stacked-cae"),
    "StackedCAE, stock pipeline": ("text-classification", "stacked-cae"),
}
COMMAND_ROWS = {"trf-bert": 10_000, "export": 10_000, "cnn-attention": 100_000, "stacked-cae": 100_000}


def write_workloads(work, data, config):
    """The timed texts are Cricket's, which no contender was trained or tuned on."""
    pick = random.Random(0)
    comments = [" ".join(text.split()) for split in hf_absa.load_dataset("cricket").values() for text in split["text"]]
    pick.shuffle(comments)
    many = {}
    while len(many) < 100_000:
        first, second = (text.split() for text in pick.sample(comments, 2))
        many[" ".join(first[: (len(first) + 1) // 2] + second[(len(second) + 1) // 2 :])] = None
    (work / "many.txt").write_text("\n".join(many), "utf-8")
    truth = [{(one["aspect"], one["polarity"]) for one in row} for row in data["train"]["aspects"]]
    workloads = {
        "short": comments[:1000],
        "long": [" ".join(f"{text.rstrip('।')}।" for text in comments[at : at + 12]) for at in range(0, 2400, 12)],
        "test_texts": list(data["test"]["text"]),
        "train_texts": list(data["train"]["text"]),
        "train_targets": [[float(label in labels) for label in config.label_space] for labels in truth],
        "grid": config.grid,
    }
    (work / "data.json").write_text(json.dumps(workloads), "utf-8")


def python_for(work, model):
    return work / f"env-{model}/bin/python" if model in REQUIREMENTS else sys.executable


def prepare(work, data):
    for name, options in OURS.items():
        if not (work / name / "config.json").exists():
            hf_absa.train(data, work / name, resume=True, **options)
    for name, source in EXPORTS.items():
        if not (work / name).exists():
            hf_absa.export(work / source, work / name)
    for name, packages in REQUIREMENTS.items():
        if not python_for(work, name).exists():
            subprocess.run([sys.executable, "-m", "venv", work / f"env-{name}"], check=True)
            same_torch = f"torch=={torch.__version__.partition('+')[0]}"
            subprocess.run([python_for(work, name), "-m", "pip", "install", "--quiet", same_torch, *packages])
    for name in ("baseline", "stock", *REQUIREMENTS):
        command = [python_for(work, name), HERE / "peers.py", name, work]
        if not (work / name).exists() and subprocess.run(command, stdout=sys.stderr).returncode:
            shutil.rmtree(work / name, ignore_errors=True)


def findings_of(answers, interface, model, work, config):
    if interface == "text-classification":
        config = hf_absa.load(work / model).config
        answers = [
            [one["score"] for one in sorted(row, key=lambda one: config.label2id[one["label"]])] for row in answers
        ]
    return answers if interface in ("python", "aspect-sentiment") else decode(torch.tensor(answers).logit(1e-7), config)


def contender_rows(work, data, config):
    for title, (interface, model) in CONTENDERS.items():
        if not (work / (model.partition("-")[0] if interface == "peer" else model)).exists():
            yield [title, "did not install or train", *[""] * 7]
            continue
        started = time.time()
        command = [python_for(work, model), HERE / "measure.py", work, interface, model]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
        findings = findings_of(result["answers"], interface, model, work, config)
        scores = compute_scores(findings, list(data["test"]["aspects"]))
        speeds = [
            f"{result[name][0]:,.{int(result[name][0] < 100)}f}" + "*" * (result[name][1] < size)
            if name in result
            else ""
            for name, size in (("short", 1000), ("many", 100_000), ("long", 200))
        ]
        row = [
            title,
            f"{1000 * result['one']:.1f}",
            *speeds,
            f"{result['ready_at'] - started:.1f}",
            f"{result['memory'] / 1e9:.1f}",
        ]
        row += [f"{scores[f'{level}_f1_micro']:.3f}" for level in ("aspect", "pair")]
        print(*row, file=sys.stderr)
        yield row


def command_rows(work):
    lines = (work / "many.txt").read_text("utf-8").splitlines()
    for model, count in COMMAND_ROWS.items():
        (work / "input.txt").write_text("\n".join(lines[:count]), "utf-8")
        started = time.perf_counter()
        command = ["predict", work / model, work / "input.txt", "--output", work / "output.csv"]
        subprocess.run([sys.executable, "-m", "hf_absa", *command], check=True, stderr=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        size = sum(file.stat().st_size for file in (work / model).iterdir())
        yield [model, f"{count:,}", f"{seconds:.1f}", f"{count / seconds:,.0f}", f"{size / 1e6:,.0f}"]


def agreement_rows(work, config):
    texts = json.loads((work / "data.json").read_text("utf-8"))["test_texts"]
    for model, source in {"trf-bert": "trf-bert", **EXPORTS}.items():
        exact, fast = hf_absa.load(work / source, precision="fp32")(texts), hf_absa.load(work / model)(texts)
        truth = list(hf_absa.load_dataset("restaurant")["test"]["aspects"])
        pair_f1 = (f"{compute_scores(findings, truth)['pair_f1_micro']:.3f}" for findings in (exact, fast))
        yield [model, f"{label_agreement(exact, fast, config.grid[0]):.1%}", *pair_f1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--prepare-only", action="store_true")
    options = parser.parse_args()
    (work := options.work.resolve()).mkdir(parents=True, exist_ok=True)
    data = hf_absa.load_dataset("restaurant")
    config = AbsaConfig(**label_settings(data["train"].to_list(), Settings()))
    write_workloads(work, data, config)
    prepare(work, data)
    if options.prepare_only:
        return
    header = [
        "",
        "One text, ms",
        "1,000 short",
        "100,000 short",
        "200 long",
        "Start-up, s",
        "Memory, GB",
        "Aspect F1",
        "Pair F1",
    ]
    print(table(header, list(contender_rows(work, data, config))), "\n\nTexts a second; * on a sample.\n")
    print(table(["hf-absa predict", "Rows", "Seconds", "Rows a second", "Folder, MB"], list(command_rows(work))), "\n")
    print(table(["", "Labels as in fp32", "Pair F1, fp32", "Pair F1, as run"], list(agreement_rows(work, config))))


if __name__ == "__main__":
    main()
