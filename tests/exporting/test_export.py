import json
import shutil
import subprocess
import sys

import onnx
import onnxruntime
import pytest
import torch
from toys import save_encoder, toy_rows, write_csv
from transformers import pipeline

import hf_absa
from hf_absa.commands import export as run
from hf_absa.exporting import quantisation
from hf_absa.exporting.snippet import SNIPPET

TEXTS = [*(text for text, *_ in toy_rows(40, seed=3)), "", "rice", "honestly here again. " * 50 + "দাম খারাপ today."]


@pytest.fixture(scope="module")
def exported(trained, toy_file, tmp_path_factory):
    folders = {}

    def export(kind="trf-bert"):
        if kind not in folders:
            folders[kind] = hf_absa.export(trained(kind), tmp_path_factory.mktemp("export"), check_on=toy_file)
        return folders[kind]

    return export


def test_export_gives_the_models_scores(trained, exported, toy_file, kind):
    source, copy = (hf_absa.load(folder, precision="fp32") for folder in (trained(kind), exported(kind)))
    torch.testing.assert_close(copy.logits(TEXTS).sigmoid(), source.logits(TEXTS).sigmoid(), atol=0.01, rtol=0)
    assert hf_absa.evaluate(exported(kind), toy_file) == hf_absa.evaluate(trained(kind), toy_file)


def test_the_folder_is_one_graph_with_no_local_path(exported):
    files = {file.name: file.read_bytes() for file in exported().iterdir()}
    assert {"model.onnx", "tokenizer.json", "README.md"} <= set(files)
    assert [name for name in files if name.endswith((".py", ".safetensors"))] == ["predictor.py"]
    assert not [name for name, content in files.items() if b"site-packages" in content or b"/src/" in content]


ALONE = """
import sys
sys.modules.update(dict.fromkeys(["hf_absa", "torch", "transformers", "onnx", "scipy", "pandas", "pyarrow"]))
MODEL, texts = sys.argv[1], __import__("json").loads(sys.argv[2])
"""


def test_the_predictor_alone_gives_what_load_gives(exported, kind):
    texts = [*TEXTS, "[PAD] bill awful [SEP]", "Еда вкусная", "xyzzy plugh", "rice great " * 40]
    code = ALONE + SNIPPET + "print(__import__('json').dumps(Predictor(folder)(texts, evidence=True)))"
    result = subprocess.run([sys.executable, "-IB", "-c", code, exported(kind), json.dumps(texts)], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()[-2000:]
    assert json.loads(result.stdout.splitlines()[-1]) == hf_absa.load(exported(kind))(texts, evidence=True)


def test_the_graph_keeps_its_documented_inputs_and_output(exported):
    model = hf_absa.load(exported())
    session = onnxruntime.InferenceSession(exported() / "model.onnx")
    (found,) = session.run(["probabilities"], dict(model.tokenizer(TEXTS[:5], padding=True)))
    torch.testing.assert_close(torch.tensor(found), model.logits(TEXTS[:5]).sigmoid())
    onnx.checker.check_model(exported() / "model.onnx")


def test_the_pipelines_open_an_export(exported):
    expected = hf_absa.load(exported())(TEXTS)
    assert pipeline("aspect-sentiment", model=str(exported()))(TEXTS) == expected
    assert pipeline("text-classification", model=str(exported()))("rice great today.")[0]["label"] == "food:positive"


def test_an_export_gives_its_models_evidence_and_leaves_the_same_texts_unread(trained, exported, kind):
    texts = ["bill awful today.", "xyzzy plugh quux", "rice great, দাম খারাপ 12345678"]
    source, copy = (hf_absa.load(folder)(texts, evidence=True) for folder in (trained(kind), exported(kind)))
    assert [one.unread for one in copy] == [one.unread for one in source] == [False, kind != "trf-bert", False]
    assert copy[0][0]["evidence"] == source[0][0]["evidence"]


def test_predict_and_report_take_it(exported, tmp_path):
    (record,) = hf_absa.predict(exported(), ["bill awful today."], evidence=True)
    assert "bill" in record["aspects"][0]["evidence"][0]["text"]
    assert "price" in hf_absa.report(exported(), TEXTS, output=tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_int8_products_and_a_cut_vocabulary(quick, tmp_path, monkeypatch, family):
    rows = [{"text": t, "aspect": a, "polarity": p} for t, a, p in toy_rows(200) if t.isascii()]
    hf_absa.train(rows, tmp_path / "m", **quick | {"encoder": save_encoder(tmp_path / "encoder", family)})
    texts, source = [row["text"] for row in rows], hf_absa.load(tmp_path / "m", precision="fp32")
    monkeypatch.setattr("hf_absa.text.vocabulary._COMMON_TOKENS", 5)
    monkeypatch.setattr("hf_absa.text.vocabulary.HOME_SCRIPTS", ())
    monkeypatch.setattr("hf_absa.text.vocabulary._MOST_ENCODER_TOKENS", len(source.tokenizer) - 1)
    monkeypatch.setattr("hf_absa.inference.int8_layers.NARROWEST_INT8", 32)
    copy = hf_absa.load(hf_absa.export(tmp_path / "m", tmp_path / "x", check_on=texts))
    assert b"MatMulInteger" in (tmp_path / "x/model.onnx").read_bytes()
    assert len(copy.tokenizer) < len(source.tokenizer)
    together = copy.logits(texts)
    torch.testing.assert_close(together.sigmoid(), source.logits(texts).sigmoid(), atol=0.02, rtol=0)
    torch.testing.assert_close(together, torch.cat([copy.logits([text]) for text in texts]), atol=1e-5, rtol=0)


def test_packed_vectors_stay_close():
    vectors = torch.randn(50, 64, generator=torch.Generator().manual_seed(0)) + 3
    packed = quantisation.PackedEmbedding(vectors, rare=range(1, 50, 2))
    assert packed.fine.numel() + packed.coarse.numel() < 0.8 * vectors.numel()
    errors = packed(torch.arange(50)) - vectors
    assert errors[::2].std() < 0.01 < errors[1::2].std() < 0.13


def test_a_bad_result_is_refused(trained, toy_file, tmp_path, monkeypatch):
    write_graph = run.write_graph

    def write_wrongly(model, path):
        model.head.aspect.weight.data.neg_()
        write_graph(model, path)

    monkeypatch.setattr(run, "write_graph", write_wrongly)
    with pytest.raises(hf_absa.AbsaError, match="agrees with"):
        hf_absa.export(trained("stacked-cae"), tmp_path / "x")
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_exported_says_why(exported, trained, toy_file, quick_for, tmp_path):
    hf_absa.train(toy_file, tmp_path / "paper", **quick_for("stacked-cae", "paper"))
    for model, output, message in (
        (tmp_path / "paper", tmp_path / "x", "character n-grams"),
        (exported(), tmp_path / "x", "an export already"),
        (trained(), trained(), "not an empty folder"),
    ):
        with pytest.raises(hf_absa.AbsaError, match=message):
            hf_absa.export(model, output, overwrite=True)


def test_damaged_graph_is_an_error(exported, tmp_path):
    folder = shutil.copytree(exported(), tmp_path / "x")
    assert json.loads((folder / "training.json").read_text("utf-8"))["export"]["agreement"] > 0.99
    (folder / "model.onnx").write_bytes(b"half")
    with pytest.raises(hf_absa.AbsaError, match="graph is damaged"):
        hf_absa.load(folder)


def test_a_loaded_model_is_refused_where_its_folder_is_needed(trained, toy_file, tmp_path):
    model = hf_absa.load(trained("stacked-cae"))
    with pytest.raises(hf_absa.AbsaError, match="export takes a saved model's folder"):
        hf_absa.export(model, tmp_path / "out")
    assert not model.config.exported
    with pytest.raises(hf_absa.AbsaError, match="push takes a saved model's folder"):
        hf_absa.push(model, "amina/shop")
    with pytest.raises(hf_absa.AbsaError, match="teacher= takes a saved model's folder"):
        hf_absa.train(toy_file, tmp_path / "out", teacher=model)


def test_the_texts_to_check_on_are_read_as_the_training_data_was(quick_for, tmp_path):
    rows = [("这是一条很长的备注", *row) for row in toy_rows(60)]
    file = write_csv(tmp_path / "data.csv", rows, ["text", "said", "aspect", "polarity"])
    hf_absa.train(file, tmp_path / "m", text_column="said", **quick_for("stacked-cae"))
    folder = hf_absa.export(tmp_path / "m", tmp_path / "out", check_on=file)
    assert json.loads((folder / "training.json").read_text("utf-8"))["export"]["texts"] > 30
