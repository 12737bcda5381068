"""Training from the starter, with the tiny one standing in."""

import pytest
import torch
from toys import toy_rows

import hf_absa
from hf_absa.starter.adapter import load_starter
from hf_absa.text.encoding import encode
from hf_absa.training.anchor import Anchor
from hf_absa.training.frozen_layers import CachedScorer

TEXTS = ["rice great", "really bill awful", "here again"]


def records(count, keep=lambda row: True):
    return [dict(zip(("text", "aspect", "polarity"), row, strict=True)) for row in toy_rows(count) if keep(row)]


def test_a_model_from_names_answers_as_the_starter_and_needs_it_no_more(tmp_path, monkeypatch):
    for limit in ("_MOST_ENCODER_TOKENS", "_COMMON_TOKENS"):  # so that even this vocabulary is cut
        monkeypatch.setattr(f"hf_absa.text.vocabulary.{limit}", 5)
    hf_absa.train(TEXTS, tmp_path, aspects=["Rice", "bill=what it costs"])
    starter = load_starter()
    queries, weight, bias = starter.head.aspect_weights(starter.name_vectors({"bill": "what it costs", "rice": ""}))
    views = torch.stack([(one @ queries.T).softmax(0).T @ one for one in starter.token_vectors(TEXTS, fast=False)])
    expected = ((views * weight).sum(-1) + bias).sigmoid()[..., None] * starter.head.polarity(views).softmax(-1)

    monkeypatch.setattr("hf_absa.starter.adapter.STARTER_FILE", tmp_path / "absent")
    model = hf_absa.load(tmp_path, precision="fp32")
    assert "khabar" in model.tokenizer.get_vocab()
    assert len(model.tokenizer) < len(starter.tokenizer)
    assert (model.config.aspects, model.config.polarities) == (["bill", "rice"], ["negative", "neutral", "positive"])
    model.config.polarity_shifts = ()
    torch.testing.assert_close(model.logits(TEXTS).sigmoid(), expected.flatten(1), atol=5e-3, rtol=0)


def test_labels_with_no_examples_are_kept(tmp_path):
    praise = records(60, lambda row: row[2] == "positive" and row[1] != "service")
    hf_absa.train(praise, tmp_path, aspects=["staff"], epochs=1, trees=5)
    config = hf_absa.load(tmp_path).config
    assert (config.aspects, config.polarities) == (["food", "price", "staff"], ["negative", "neutral", "positive"])
    assert config.forest_trust[2:] == [0, 0]
    assert config.forest_trust[0] > 0


def test_many_labels_with_no_neutral_have_no_such_class(tmp_path):
    hf_absa.train(records(150), tmp_path, epochs=1, use_forest=False)
    assert hf_absa.load(tmp_path).config.polarities == ["negative", "positive"]


@pytest.mark.parametrize("changes", [{"model": "stacked-cae"}, {"starter": False}, {"encoder": "other/encoder"}])
def test_only_the_starter_finds_an_aspect_by_name(tmp_path, changes):
    with pytest.raises(hf_absa.AbsaError, match="Only the starter finds an aspect by its name"):
        hf_absa.train(records(40), tmp_path / "m", aspects=["staff"], **changes)


@pytest.mark.parametrize("aspects", [["price", "Price"], ["none"], ["=cost"], ["price, food"]])
def test_bad_names_are_refused(tmp_path, aspects):
    with pytest.raises(hf_absa.AbsaError, match="aspects="):
        hf_absa.train(TEXTS, tmp_path / "m", aspects=aspects)


def test_romanised_bangla_is_learned_from_bangla_script(tmp_path):
    bangla = {"খাবার": "food", "দাম": "price"}, {"ভালো": "positive", "খারাপ": "negative"}
    rows = [
        {"text": f"{noun} {verdict} {number}", "aspect": aspect, "polarity": polarity}
        for noun, aspect in bangla[0].items()
        for verdict, polarity in bangla[1].items()
        for number in range(30)
    ]
    hf_absa.train(rows, tmp_path, model="stacked-cae")
    found = hf_absa.load(tmp_path)(["khabar valo", "dam kharap"])
    assert [(one["aspect"], one["polarity"]) for (one,) in found] == [("food", "positive"), ("price", "negative")]


@pytest.mark.parametrize("remembered", [0, 2, 4])
def test_cached_layers_give_the_models_own_scores(tmp_path, remembered):
    hf_absa.train(TEXTS, tmp_path, aspects=["rice", "bill"])
    analyzer = hf_absa.load(tmp_path, precision="fp32")
    model, tokens = analyzer.model, encode(analyzer.tokenizer, [*TEXTS, "rice great today. bill awful again! " * 9])
    scorer = CachedScorer(model, 1)
    scorer.remember(tokens.select(slice(remembered)))
    assert bool(scorer.states) == bool(remembered)
    cached, own = (model.score_texts(*tokens.padded(), one) for one in (scorer, model.score_with_encoder))
    torch.testing.assert_close(cached, own, atol=0.02, rtol=0)


@pytest.mark.parametrize(("texts", "kept"), [(5, 0.5), (5000, 0.8)])
def test_many_validation_texts_choose_how_much_of_a_change_is_kept(texts, kept):
    weight = torch.nn.Parameter(torch.zeros(()))
    anchor = Anchor([weight], texts)
    with anchor.holding(lambda: {"validation_loss": (weight.item() - 0.8) ** 2}):
        weight.data += 1
    assert weight.item() == pytest.approx(kept)
    with anchor.holding(None):
        weight.data += 1
    assert weight.item() == pytest.approx(2 * kept)
