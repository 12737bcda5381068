"""Real processes, joined by gloo on loopback."""

import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from toys import toy_rows, write_csv

import hf_absa

SCRIPT = Path(__file__).with_name("on_each_process.py")
CONFIGS = Path(__file__).parents[2] / "configs"
NO_DROPOUT = {"input_dropout": 0.0, "head_dropout": 0.0}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def launch(config, *arguments, cwd, port=None, **environment):
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", CONFIGS / f"{config}.yaml"]
    command += ["--main_process_ip", "127.0.0.1", "--main_process_port", port or free_port(), *arguments]
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"} | environment
    return subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, stdout=-1, stderr=-1, text=True)


def finish(process):
    try:
        out, errors = process.communicate(timeout=180)
    except subprocess.TimeoutExpired:
        process.terminate()
        out, errors = process.communicate()
    assert process.returncode == 0, errors[-3000:]
    return out


@pytest.fixture(scope="module")
def launched(tmp_path_factory, quick_for):
    folder = tmp_path_factory.mktemp("launched")
    data = write_csv(folder / "data.csv", toy_rows(951))
    runs = {kind: quick_for(kind) | NO_DROPOUT for kind in ("stacked-cae", "cnn-attention")}
    runs["trf-bert"] = quick_for("trf-bert") | {"batch_size": 64, "epochs": 2, "learning_rate": 5e-3}
    runs["folds"] = runs["stacked-cae"] | {"folds": 2}
    finish(launch("many_gpus", SCRIPT, data, json.dumps(runs, default=str), cwd=folder))
    return folder, runs, [json.loads((folder / f"seen-{rank}.json").read_text()) for rank in range(2)]


def test_every_process_ends_with_the_same_model_and_scores(launched):
    _, _, (first, second) = launched
    assert first == second
    assert first["trf-bert"][1] == ["encoder", "fusion", "last pass"]
    assert first["trf-bert"][3]
    assert first["folds"][0]["cross_validation"]["texts"] == 951


def test_gradient_equals_one_process(launched):
    assert launched[2][0]["gradient"] == pytest.approx(runpy.run_path(str(SCRIPT))["gradient"](), abs=1e-6)


def test_scores_count_each_text_once(launched, kind):
    folder, _, (seen, _) = launched
    assert seen[kind][0]["test"] == hf_absa.evaluate(folder / kind, folder / "data.csv")


@pytest.mark.parametrize("name", ["stacked-cae", "cnn-attention"])
def test_without_dropout_the_model_equals_one_process(launched, tmp_path, name):
    folder, runs, _ = launched
    hf_absa.train(folder / "data.csv", tmp_path, **runs[name])
    texts = [text for text, *_ in toy_rows(20, seed=5)]
    alone, together = (hf_absa.load(model).logits(texts).sigmoid() for model in (tmp_path, folder / name))
    torch.testing.assert_close(alone, together, atol=2e-3, rtol=0)


def test_shared_prediction_gives_the_same_rows(launched):
    folder = launched[0]
    shared = [json.loads(line) for line in (folder / "answers.jsonl").read_text("utf-8").splitlines()]
    alone = hf_absa.predict(folder / "trf-bert", folder / "data.csv")
    for record in alone:
        for finding in record["aspects"]:
            finding["score"] = pytest.approx(finding["score"], abs=1e-2)
    assert any(record["aspects"] for record in alone)
    assert shared == alone


def test_two_machines_of_which_one_writes(toy_file, tmp_path):
    port, command = (
        free_port(),
        ["-m", "hf_absa", "train", toy_file, "--output", "m", "--model", "stacked-cae", "--epochs", 1, "--folds", 0],
    )
    for rank in "01":
        (tmp_path / rank).mkdir()
    machines = [
        launch("many_machines", "--machine_rank", rank, *command, cwd=tmp_path / rank, port=port) for rank in "01"
    ]
    assert ["pair" in finish(machine) for machine in machines] == [True, False]
    assert json.loads((tmp_path / "0/m/training.json").read_text("utf-8"))["processes"] == 2
    assert not list((tmp_path / "1").iterdir())


@pytest.mark.skipif(torch.cuda.is_available(), reason="with a GPU, they are one group")
def test_copies_that_are_no_group_are_an_error(toy_file, tmp_path):
    process = launch(
        "many_gpus", "-m", "hf_absa", "train", toy_file, "--output", "m", cwd=tmp_path, ACCELERATE_USE_CPU="false"
    )
    assert "each thinks it is alone" in process.communicate(timeout=180)[1]
    assert process.returncode
    assert not list(tmp_path.iterdir())


@pytest.mark.cuda
def test_one_gpu(toy_file, quick, tmp_path):
    command = ["-m", "hf_absa", "train", toy_file, "--output", "m", "--encoder", quick["encoder"], "--epochs", 2]
    assert "pair" in finish(launch("one_device", *command, cwd=tmp_path, ACCELERATE_USE_CPU="false"))
    assert json.loads((tmp_path / "m/training.json").read_text("utf-8"))["mixed_precision"] != "no"
