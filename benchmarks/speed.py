"""Inference speed, memory and start-up, beside the peers: python benchmarks/speed.py WORK_FOLDER

The first run trains our models on Restaurant and keeps them in WORK_FOLDER, each under its name in OURS; one that is
already there is used. After that, a run takes about three minutes. Time on an idle machine.
"""

import argparse
import contextlib
import csv
import json
import os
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

HERE = Path(__file__).parent
OURS = {
    "default": {},
    "fastest": {"preset": "fastest"},
    "stacked-cae": {"model": "stacked-cae"},
    "cnn-attention": {"model": "cnn-attention"},
}
ENCODERS = ("default", "fastest")
# It gets an environment of its own, as it needs other versions than ours.
ONNX_PEER = ["sentence-transformers", "optimum-onnx[onnxruntime]"]
# Each one's interface, its model, and the contender that it is compared with.
CONTENDERS = {
    "stock, batch 8": ("peer", "stock", "stock"),
    "sentence-transformers, ONNX int8": ("peer", "onnx", "stock"),
    "scikit-learn baseline": ("peer", "baseline", "baseline"),
    "TRFBert, load": ("load", "default", "stock"),
    "TRFBert, stock pipeline": ("text-classification", "default", "stock"),
    "TRFBert, exported": ("predictor", "default-export", "stock"),
    "fastest, load": ("load", "fastest", "stock"),
    "fastest, aspect-sentiment": ("aspect-sentiment", "fastest", "stock"),
    "fastest, stock pipeline": ("text-classification", "fastest", "stock"),
    "fastest, exported": ("predictor", "fastest-export", "stock"),
    "CNNAttention, load": ("load", "cnn-attention", "baseline"),
    "StackedCAE, load": ("load", "stacked-cae", "baseline"),
}
ASPECTS = ["batting", "bowling", "team", "team management"]


def comments():
    """The timed texts are Cricket's, which no contender was trained or tuned on."""
    texts = [" ".join(text.split()) for split in hf_absa.load_dataset("cricket").values() for text in split["text"]]
    random.Random(0).shuffle(texts)
    return texts


def write_workloads(work, train):
    texts, opinions = comments(), [{(one["aspect"], one["polarity"]) for one in row} for row in train["aspects"]]
    aspects, polarities = (sorted(set(names)) for names in zip(*set().union(*opinions), strict=True))
    workloads = {
        "short": texts[:1000],
        "long": [" ".join(f"{text.rstrip('।')}।" for text in texts[at : at + 12]) for at in range(0, 2400, 12)],
        "train_texts": list(train["text"]),
        "train_targets": [[[(a, p) in row for p in polarities] for a in aspects] for row in opinions],
    }
    (work / "data.json").write_text(json.dumps(workloads), "utf-8")


def python_for(work, model):
    return work / "onnx-environment/bin/python" if model == "onnx" else Path(sys.executable)


def prepare(work, data, models):
    for name, options in OURS.items():
        if models & {name, f"{name}-export"} and not (work / name / "config.json").exists():
            hf_absa.train(data, work / name, resume=True, **options)
        if f"{name}-export" in models and not (work / f"{name}-export").exists():
            hf_absa.export(work / name, work / f"{name}-export")
    if "onnx" in models and not python_for(work, "onnx").exists():
        subprocess.run([sys.executable, "-m", "venv", work / "onnx-environment"], check=True)
        same_torch = f"torch=={torch.__version__.partition('+')[0]}"
        subprocess.run([python_for(work, "onnx"), "-m", "pip", "install", "--quiet", same_torch, *ONNX_PEER])
    for name in models & {"baseline", "stock", "onnx"}:
        command = [python_for(work, name), HERE / "peers.py", name, work]
        if not (work / name).exists() and subprocess.run(command, stdout=sys.stderr).returncode:
            shutil.rmtree(work / name, ignore_errors=True)


def avx2_environment(work):
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", HERE / "avx2_only.c", "-o", work / "avx2_only.so"], check=True)
    return os.environ | {"LD_PRELOAD": str(work / "avx2_only.so")}


@contextlib.contextmanager
def busy_core():
    """Keep one core at work on something else, as a browser does."""
    process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        yield
    finally:
        process.kill()


def contender_rows(work, models, seconds, environment):
    speeds = {}
    for title, (interface, model, rival) in CONTENDERS.items():
        if model not in models:
            continue
        if not (work / model).exists():
            yield [title, "did not install", *[""] * 5]
            continue
        started = time.time()
        command = [python_for(work, model), "-B", HERE / "measure.py", work, interface, model, str(seconds)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=environment).stdout
        result = json.loads(output.splitlines()[-1])
        speeds[model] = result["short"]
        row = [title, f"{1000 * result['one']:.1f}"]
        row += [f"{result[name]:,.{int(result[name] < 100)}f}" for name in ("short", "long")]
        row += [f"{result['short'] / speeds[rival]:.1f}x {rival}" if rival in speeds else ""]
        row += [f"{result['ready_at'] - started:.1f}", f"{result['memory'] / 1e6:,.0f}"]
        print(*row, file=sys.stderr)
        yield row


def accuracy_rows(work, test, models):
    texts, truth = list(test["text"]), list(test["aspects"])
    for name in filter(models.__contains__, ENCODERS):
        source = hf_absa.load(work / name, precision="fp32")
        exact = source(texts)
        for model in filter(models.__contains__, (name, f"{name}-export")):
            fast = hf_absa.load(work / model)(texts)
            pair_f1 = (f"{compute_scores(findings, truth)['pair_f1_micro']:.3f}" for findings in (exact, fast))
            size = sum(file.stat().st_size for file in (work / model).iterdir())
            yield [model, f"{label_agreement(exact, fast, source.config.grid[0]):.1%}", *pair_f1, f"{size / 1e6:,.0f}"]


def command_rows(work, count, environment):
    """Time whole commands, from start-up to their output, on distinct splices of two comments each."""
    pick, texts, rows, data = random.Random(0), comments(), {}, work / "comments.csv"
    while len(rows) < count:
        first, second = (text.split() for text in pick.sample(texts, 2))
        rows[" ".join(first[: (len(first) + 1) // 2] + second[(len(second) + 1) // 2 :])] = None
    with data.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in rows)])
    calls = {
        "train --aspects": f"train({str(data)!r}, {str(work / 'named')!r}, aspects={ASPECTS}, overwrite=True)",
        "topics": f"topics({str(data)!r})",
        "summarize": f"summarize({str(work / 'default')!r}, {str(data)!r})",
    }
    for model in ("fastest", "stacked-cae"):
        output = f"output={str(work / 'answers.csv')!r}, overwrite=True"
        calls[f"predict, {model}"] = f"predict({str(work / model)!r}, {str(data)!r}, {output})"
    for title, call in calls.items():
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", f"import hf_absa; hf_absa.{call}"], check=True, env=environment)
        seconds = time.perf_counter() - started
        yield [title, f"{count:,}", f"{seconds:.1f}", f"{count / seconds:,.0f}"]


def main():
    everyone = sorted({model for _, model, _ in CONTENDERS.values()})
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--prepare-only", action="store_true")
    parser.add_argument("--skip", nargs="+", default=[], choices=everyone, help="contenders to leave out")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512, bf16 and VNNI; needs Linux on x86, and cc")
    parser.add_argument("--busy", action="store_true", help="keep one core busy")
    parser.add_argument("--seconds", type=float, default=1.2, help="how long each of three repeats may take")
    parser.add_argument("--commands", type=int, metavar="ROWS", help="time whole commands on so many rows instead")
    options = parser.parse_args()
    (work := options.work.resolve()).mkdir(parents=True, exist_ok=True)
    data, models = hf_absa.load_dataset("restaurant"), {*everyone} - {*options.skip}
    write_workloads(work, data["train"])
    prepare(work, data, {*ENCODERS, "stacked-cae"} if options.commands else models)
    if options.prepare_only:
        return
    environment = avx2_environment(work) if options.avx2 else None
    with busy_core() if options.busy else contextlib.nullcontext():
        if options.commands:
            header, rows = ["", "Rows", "Seconds", "Rows a second"], command_rows(work, options.commands, environment)
        else:
            header = ["", "One text, ms", "Short texts a second", "Long texts a second", "Short texts, against"]
            header += ["Start-up, s", "Memory at start, MB"]
            rows = contender_rows(work, models, options.seconds, environment)
        print(table(header, list(rows)), "\n")
    if not (options.commands or options.avx2 or options.busy):
        header = ["", "Labels as in fp32", "Pair F1, fp32", "Pair F1, int8", "Folder, MB"]
        print(table(header, list(accuracy_rows(work, data["test"], models))))


if __name__ == "__main__":
    main()
