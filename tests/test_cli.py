import json
import subprocess
import sys

import pytest

import hf_absa


def test_train_evaluate_predict(cli, toy_file, encoder, tmp_path):
    status, table, progress = cli("train", toy_file, "--output", tmp_path, "--encoder", encoder, "--epochs", 1)
    assert status == 0
    assert "Training the encoder: 100%" in progress
    status, evaluated, _ = cli("evaluate", tmp_path, toy_file)
    assert (status, evaluated.splitlines()[:4]) == (0, table.splitlines()[1:5])
    assert json.loads(cli("evaluate", tmp_path, toy_file, "--json")[1]) == hf_absa.evaluate(tmp_path, toy_file)
    record = json.loads(cli("predict", tmp_path, "--text", "খাবার ভালো")[1])
    assert record == {"text": "খাবার ভালো", "aspects": hf_absa.load(tmp_path)("খাবার ভালো")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "absent", "--text", "a"], "absent is not a saved model"),
        (["predict", "absent", "absent.csv"], "absent.csv: no such file"),
        (["train", "absent.csv", "--output", "m"], "absent.csv: no such file"),
    ],
)
def test_errors_are_one_line(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, error = cli(*arguments)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert message in error


def test_foreign_model_is_refused(cli, encoder):
    assert "not one trained by hf-absa" in cli("predict", encoder, "--text", "a")[2]


def test_help_does_not_import_torch():
    code = "from hf_absa_cli.main import main; main(['--help'])"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code], capture_output=True, text=True, check=True
    )
    assert "hf-absa train" in result.stdout
    assert "torch" not in result.stderr
