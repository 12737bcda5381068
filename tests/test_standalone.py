"""Saved models and the package, away from this checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import pipeline

import hf_absa
from hf_absa.models.configuration_absa import FORMAT_VERSION

KINDS = ["trf-bert", "stacked-cae", "cnn-attention"]
TEXTS = ["rice great today.", "দাম খারাপ but staff great really.", "honestly here again. " * 30 + "bill awful"]
SAVED = Path(__file__).with_name("saved_models")

WITHOUT_THE_PACKAGE = """
import json, sys
for name in ("hf_absa", "sklearn", "scipy", "datasets", "accelerate", "evaluate"):
    sys.modules[name] = None
from transformers import AutoModel, AutoTokenizer, pipeline

texts, found = json.loads(sys.argv[1]), []
for folder in sys.argv[3:]:
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    model.save_pretrained(sys.argv[2])
    tokenizer.save_pretrained(sys.argv[2])
    stock = pipeline("text-classification", model=sys.argv[2], trust_remote_code=True, top_k=None)
    by_label = [{one["label"]: one["score"] for one in scores} for scores in stock(texts)]
    found.append(model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.sigmoid().tolist())
    found.append([[scores[label] for label in model.config.id2label.values()] for scores in by_label])
print(json.dumps(found))
"""


def scores(folder):
    return hf_absa.load(folder, precision="fp32").logits(TEXTS).sigmoid().flatten().tolist()


def test_models_load_and_save_again_without_the_package(trained, tmp_path):
    folders = [trained(kind) for kind in KINDS]
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, json.dumps(TEXTS), tmp_path / "again", *folders]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    found = [[score for row in rows for score in row] for rows in json.loads(result.stdout)]
    assert found == [pytest.approx(scores(folder), abs=1e-4) for folder in folders for _ in range(2)]


def test_with_the_package_no_saved_code_runs(trained, kind, tmp_path):
    analyzer = hf_absa.load(trained(kind))
    analyzer.model.save_pretrained(tmp_path)
    analyzer.tokenizer.save_pretrained(tmp_path)
    for file in tmp_path.glob("*.py"):
        file.write_text("raise SystemExit('the saved code ran')")
    assert pipeline("text-classification", model=str(tmp_path))(TEXTS[0])[0]["label"] == "food:positive"


@pytest.mark.parametrize(
    "name", [f"format-{number + 1}/{kind}" for number in range(FORMAT_VERSION) for kind in (*KINDS, "exported")]
)
def test_released_formats_give_their_recorded_scores(name):
    expected = json.loads((SAVED / name / "expected.json").read_text("utf-8"))
    found = hf_absa.load(SAVED / name).logits(expected["texts"]).sigmoid().tolist()
    assert found == [pytest.approx(row, abs=1e-4) for row in expected["scores"]]


def test_the_wheel_trains_predicts_and_reports(tmp_path):
    root = Path(__file__).parents[1]
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, root], check=True)
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    code = """
import hf_absa
from hf_absa_cli.main import main
assert "site" in hf_absa.__file__.split("/")[-3]
train = "train sample --model stacked-cae --epochs 1 --output m"
for command in (train, "predict m --text abinci", "report m sample --output r.html"):
    assert main(command.split()) == 0
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    assert '"text": "abinci"' in result.stdout
    shipped = {file.relative_to(tmp_path / "site") for file in (tmp_path / "site").rglob("*")}
    sources = (file for file in (root / "src").rglob("*.*") if "__pycache__" not in file.parts)
    assert {file.relative_to(root / "src") for file in sources} <= shipped
