import pytest
import torch
from toys import write_csv

import hf_absa
from hf_absa.models.modeling_stacked_cae import ContractiveLayer
from hf_absa.text.encoding import encode
from hf_absa.training.presets import resolve_settings


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_penalty_is_the_jacobians_squared_norm(activation):
    torch.manual_seed(0)
    layer, inputs = ContractiveLayer(7, 5, activation), torch.randn(4, 7)
    layer.reset_parameters()
    norms = [torch.autograd.functional.jacobian(layer, row).square().sum() for row in inputs]
    torch.testing.assert_close(layer.penalty(layer(inputs)), torch.stack(norms).mean())


def test_sparse_input_equals_dense(trained):
    analyzer = hf_absa.load(trained("stacked-cae"))
    rows = analyzer.model.inputs(*encode(analyzer.tokenizer, ["rice great", "", "দাম"]).padded())
    torch.testing.assert_close(analyzer.model.layers[0](rows), analyzer.model.layers[0](rows.dense()))


def test_misspelt_words_are_understood(trained):
    (finding,) = hf_absa.load(trained("stacked-cae"))("farashii awfull today.")
    assert (finding["aspect"], finding["polarity"]) == ("price", "negative")


@pytest.mark.parametrize(
    ("pretraining", "stages"),
    [("stacked", ["auto-encoder 1", "auto-encoder 2"]), ("end-to-end", ["auto-encoder"]), ("none", [])],
)
def test_pretraining_learns_to_reconstruct(toy_file, quick_for, tmp_path, pretraining, stages):
    options = quick_for("stacked-cae") | {"pretraining": pretraining, "pretraining_epochs": 4}
    history = hf_absa.train(toy_file, tmp_path, **options)["history"]
    assert list(history) == [*stages, "classifier", "last pass"]
    assert all(history[stage][-1]["validation_loss"] < history[stage][0]["validation_loss"] for stage in stages)
    assert not [name for name in hf_absa.load(tmp_path).model.state_dict() if "decoder" in name]


def test_contraction_contracts(toy_file, quick_for, tmp_path):
    def norm(contraction):
        options = {"contraction": contraction, "pretraining_epochs": 10, "learning_rate": 1e-9}
        hf_absa.train(toy_file, tmp_path, overwrite=True, **quick_for("stacked-cae") | options)
        return hf_absa.load(tmp_path).model.layers[0].weight.norm()

    assert norm(1.0) < 0.9 * norm(0)


def test_unlabelled_text_is_learned_from_but_never_a_held_out_one(toy_file, quick_for, tmp_path):
    data = hf_absa.load_dataset(toy_file)
    data["test"] = [{"text": f"zebra {number}", "aspect": "food", "polarity": "positive"} for number in range(3)]
    extra = write_csv(
        tmp_path / "more.csv", [[f"{word} {n}!"] for word in ("giraffe", "Zebra") for n in range(3)], ["text"]
    )
    hf_absa.train(data, tmp_path / "m", unlabelled=extra, **quick_for("stacked-cae"))
    assert {"giraffe", "zebra"} & set(hf_absa.load(tmp_path / "m").tokenizer.get_vocab()) == {"giraffe"}


@pytest.mark.parametrize(("dataset", "sizes"), [("cricket", (34, (30, 15))), ("restaurant", (51, (20, 10)))])
def test_the_papers_sizes(dataset, sizes):
    settings = resolve_settings("stacked-cae", "paper", {}, dataset)
    assert (settings.input_size, settings.hidden_sizes) == sizes
