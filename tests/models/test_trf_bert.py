import ast
import shutil
import sys
from itertools import compress
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from toys import save_encoder, toy_rows, wordpiece_tokenizer, write_csv
from transformers import AutoConfig, AutoModel, AutoTokenizer, pipeline

import hf_absa
from hf_absa.models.fusion import Fusion
from hf_absa.models.scores import Scores
from hf_absa.text.tokenizer import adapt_tokenizer
from hf_absa.training.examples import Encoded
from hf_absa.training.forest_fitting import fit_forests
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.recipes.trf_fusion import fit_fusion
from hf_absa.training.settings import TRFBertSettings
from hf_absa.training.tfidf_fitting import feature_matrix


@pytest.fixture(scope="module")
def without_copies(toy_file, quick, tmp_path_factory):
    hf_absa.train(toy_file, folder := tmp_path_factory.mktemp("model"), **quick | {"trees": 20, "romanised_share": 0.0})
    return folder


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_saved_forest_equals_scikit_learn(without_copies, toy_file, dtype):
    model = AutoModel.from_pretrained(without_copies, dtype=dtype).to(dtype)
    tokenizer = AutoTokenizer.from_pretrained(without_copies)
    data = hf_absa.load_dataset(toy_file)
    known = Encoded.of([*data["train"], *data["validation"]], tokenizer, model.config)
    unseen = Encoded.of(data["test"].to_list(), tokenizer, model.config)
    tfidf = model.sidecar.tfidf
    forests = fit_forests(feature_matrix(tfidf, known.tokens), known, TRFBertSettings(trees=20))
    expected = np.stack([forest.predict_proba(feature_matrix(tfidf, unseen.tokens)) for forest in forests], 1)
    np.testing.assert_allclose(model.sidecar.forest(tfidf(*unseen.tokens.padded()).dense()), expected, atol=1e-6)


def test_the_forest_has_a_say(trained):
    hybrid = hf_absa.load(trained())
    before = hybrid.logits(["rice great"])
    hybrid.model.sidecar.forest.probabilities.fill_(0.5)
    assert not torch.allclose(before, hybrid.logits(["rice great"]), atol=0.01)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda file, other: file.unlink(), "is missing"),
        (lambda file, other: file.write_bytes(file.read_bytes()[:500]), "is damaged"),
        (lambda file, other: file.write_bytes(file.read_bytes()[:-1] + b"\x55"), "is damaged"),
        (lambda file, other: shutil.copy(other / "model.safetensors", file), "is damaged"),
        (lambda file, other: shutil.copy(other / file.name, file), "belongs to another model"),
    ],
)
def test_bad_sidecar_is_an_error(trained, tmp_path, harm, message):
    folder = shutil.copytree(trained(), tmp_path / "m")
    harm(folder / "forest.safetensors", trained(task="aspect"))
    with pytest.raises(OSError, match=f"forest.safetensors.*{message}"):
        AutoModel.from_pretrained(folder)


def test_sidecar_follows_subfolder(trained):
    assert AutoModel.from_pretrained(trained().parent, subfolder=trained().name).sidecar is not None


def test_unfitted_forest_says_so(trained):
    model = AutoModel.from_config(AutoConfig.from_pretrained(trained(), forest_sha256=None))
    for training in (True, False):
        with pytest.raises(RuntimeError, match="forest was never fitted"):
            model.train(training)(torch.tensor([[2, 40, 3]]))


def test_fusion_starts_as_an_average(trained):
    fusion = AutoModel.from_config(AutoConfig.from_pretrained(trained())).fusion
    same = Scores(torch.randn(4, 3), torch.randn(4, 3, 2))
    torch.testing.assert_close(fusion(same, same), same)


def test_fusion_learns_only_from_held_out_texts(quick, tmp_path, monkeypatch):
    scored = []
    score = Encoded.scores
    monkeypatch.setattr(Encoded, "scores", lambda self, *args: scored.extend(self.examples) or score(self, *args))
    data = hf_absa.load_dataset(write_csv(tmp_path / "big.csv", toy_rows(1000)))
    history = hf_absa.train(data, tmp_path / "m", **quick)["history"]["fusion"]
    assert {example["text"] for example in scored} == set(data["validation"]["text"])
    assert [epoch["epoch"] for epoch in history] == list(range(1 + len(data["validation"]) // 50))
    assert AutoModel.from_pretrained(tmp_path / "m").fusion.weight_shift.any()


def test_fusion_finds_the_part_to_trust_and_corrects_a_bias():
    torch.manual_seed(0)
    config = hf_absa.TRFBertConfig(task="aspect", aspects=["a", "b"])
    present = torch.rand(600, 2) < torch.tensor([0.9, 0.1])
    examples = [
        {"text": "", "aspects": [{"aspect": name, "polarity": None} for name in compress("ab", row)]} for row in present
    ]
    held_out = Encoded.of(examples, adapt_tokenizer(wordpiece_tokenizer()), config)
    encoder, forest = (
        Scores(signal * (2 * present - 1) + torch.randn(600, 2), torch.zeros(600, 2, 1)) for signal in (0.7, 0)
    )
    job = Job([], examples, TRFBertSettings(), create_accelerator("fp32"))
    fusion = fit_fusion(job, config, [encoder, forest], held_out)
    assert fusion.weight_shift[0, 0] > 0.3
    assert fusion.weight_shift[0, 1] < -0.3
    history = job.details["history"]["fusion"]
    assert next(epoch for epoch in history if epoch["kept"])["validation_loss"] < 0.9 * history[0]["validation_loss"]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "electra"])
def test_encoder_families(toy_file, quick, tmp_path, family):
    source = save_encoder(tmp_path / "encoder", family)
    hf_absa.train(toy_file, tmp_path / "m", **quick | {"encoder": source, "trained_layers": 1})
    before = AutoModel.from_pretrained(source).state_dict()
    shutil.rmtree(source)
    stock = pipeline("text-classification", model=str(tmp_path / "m"))
    assert 0 < stock("rice " * 200)[0]["score"] < 1
    changed = [
        name for name, value in stock.model.encoder.state_dict().items() if not value.half().equal(before[name].half())
    ]
    assert changed
    assert all("layer.1." in name for name in changed)


def test_model_code_stands_alone():
    for file in Path(hf_absa.__file__).with_name("models").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level == 1
            elif isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", node.names[0].name).split(".")[0]
                assert package in {"numpy", "torch", "transformers", "safetensors", *sys.stdlib_module_names}, file.name


def test_byte_level_encoder_does_not_guess_at_a_script_that_it_never_met(toy_file, quick, tmp_path):
    hf_absa.train(toy_file, tmp_path / "m", **quick | {"encoder": save_encoder(tmp_path / "encoder", "roberta")})
    analyzer = hf_absa.load(tmp_path / "m")
    analyzer.config.always_aspect = True
    assert [bool(found) for found in analyzer(["খাবার ভালো", "Еда вкусная", "rice 😍😍😍"])] == [True, False, True]


def test_grid_search_chooses_for_each_forest(toy_file, quick, tmp_path):
    forests = hf_absa.train(toy_file, tmp_path, grid_search=True, max_depth=1, **quick)["forests"]
    assert len(forests) == 4
    assert all(forest["max_depth"] > 1 for forest in forests)


def test_rounded_weights_are_saved_in_16_bits_and_load_as_they_were(trained, tmp_path):
    model = AutoModel.from_pretrained(trained())
    model.round_weights()
    model.save_pretrained(tmp_path)
    saved = load_file(tmp_path / "model.safetensors")
    assert saved["encoder.embeddings.word_embeddings.weight"].dtype == torch.float16
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path).state_dict(), model.state_dict(), atol=0, rtol=0)


def test_a_forest_is_trusted_only_on_the_labels_and_texts_that_it_knows():
    fusion = Fusion(hf_absa.TRFBertConfig(aspects=["a", "b"], polarities=["bad", "good"], forest_trust=[1, 0, 0.5]))
    fusion.start_from_average()
    encoder, forest = (Scores(torch.full((2, 2), value), torch.full((2, 2, 2), value)) for value in (4.0, 0.0))
    fused = fusion(encoder, forest, torch.tensor([[9.0, 5.0], [2.0, 5.0]]))
    assert fused.aspect.tolist() == [[2, 4], [4, 4]]
    assert fused.polarity[:, 0, 0].tolist() == [3, 4]
