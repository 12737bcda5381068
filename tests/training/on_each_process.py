"""Run by every process of a launch: train each kind, predict, and record what this process saw."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import torch

import hf_absa
from hf_absa.training import run_steps as run
from hf_absa.training.batches import accumulate
from hf_absa.training.loop import Objective, create_accelerator
from hf_absa.training.settings import Settings


def gradient():
    """Return one step's gradient over 7 examples, which two processes cannot share evenly."""
    torch.manual_seed(0)
    line, inputs = torch.nn.Linear(3, 1), torch.randn(7, 3)
    accelerator = create_accelerator("fp32")
    module = accelerator.prepare(
        Objective(lambda rows: line(inputs[rows].to(line.weight.device)).square().mean(), line)
    )
    accumulate(module, np.arange(7), Settings(gradient_accumulation=2), accelerator)
    return line.weight.grad[0].tolist()


def main(data, runs):
    seen, models, fit_model = {"gradient": gradient()}, [], run.fit_model
    run.fit_model = lambda *job: models.append(fit_model(*job)) or models[-1]
    for name, options in json.loads(runs).items():
        record = hf_absa.train(data, name, **options)
        model = models[-1].model
        weights = [float(tensor.double().sum()) for tensor in model.state_dict().values()]
        seen[name] = [record["scores"], list(record["history"]), weights, getattr(model.config, "forest_sha256", None)]
    hf_absa.predict("trf-bert", data, output="answers.jsonl")
    Path(f"seen-{os.environ['RANK']}.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
