"""Training speed on Restaurant: the default preset beside a stock Trainer fine-tuning LaBSE.

Run on an idle machine: python benchmarks/training_speed.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from typing import Any

import transformers

import hf_absa
from hf_absa.data.schema import label_names
from hf_absa.precision import fastest_precision
from hf_absa.training.presets import resolve_settings

DEFAULTS = resolve_settings("trf-bert", "fast", {})
FULL_DEPTH = 12
STOCK_BATCH_SIZES = (DEFAULTS.batch_size, 32)
WARM_UP_STEPS, TIMED_STEPS = 2, 8


class StepClock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        self.ends.append(time.perf_counter())


def stock_speed(layers: int, batch_size: int) -> float:
    """Texts a second with Trainer's defaults: fp32, all weights, fused AdamW, dynamic padding."""
    rows = hf_absa.load_dataset("restaurant")["train"].to_list()
    aspects = label_names(rows, "aspect")
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULTS.encoder)
    examples = [{**tokenizer(row["text"]), "label": aspects.index(row["aspects"][0]["aspect"])} for row in rows]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        DEFAULTS.encoder, num_labels=len(aspects), num_hidden_layers=layers
    )
    clock = StepClock()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        arguments = transformers.TrainingArguments(
            folder, per_device_train_batch_size=batch_size, max_steps=WARM_UP_STEPS + TIMED_STEPS, save_strategy="no"
        )
        transformers.Trainer(
            model, arguments, train_dataset=examples, processing_class=tokenizer, callbacks=[clock]
        ).train()
    return batch_size * TIMED_STEPS / (clock.ends[-1] - clock.ends[WARM_UP_STEPS - 1])


def our_run(*options: str) -> tuple[float, float]:
    """Run the real command; return its training loop's texts a second, and the whole command's seconds."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [sys.executable, "-m", "hf_absa", "train", "restaurant", "--output", folder, *options]
        subprocess.run(command, check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - started
        record = json.loads(Path(folder, "training.json").read_text("utf-8"))
    # The loop also reads the romanised copies, which are not counted.
    return record["texts"]["train"] / median(epoch["seconds"] for epoch in record["history"]["encoder"]), seconds


def main() -> None:
    transformers.logging.set_verbosity_error()
    speed, seconds = our_run()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Default preset in {fastest_precision('cpu')}: {seconds:.0f} s in all, peak memory {peak / 1e9:.1f} GB")
    print(f"Its training loop: {speed:.1f} texts a second")
    deep = our_run("--trained-layers", str(FULL_DEPTH), "--epochs", "1")[0]
    print(f"With all {FULL_DEPTH} layers trained: {deep:.1f} texts a second")
    for batch_size in STOCK_BATCH_SIZES:
        stock = stock_speed(FULL_DEPTH, batch_size)
        print(f"Trainer, batch {batch_size}: {stock:.1f} texts a second; the default preset is {speed / stock:.1f}x")


if __name__ == "__main__":
    main()
