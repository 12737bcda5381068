import math

import pytest
import torch
from toys import toy_rows

import hf_absa
from hf_absa.models.modeling_absa import AbsaPreTrainedModel
from hf_absa.text.normalization import plain


def records(rows):
    return [{"text": text, "aspect": aspect, "polarity": polarity} for text, aspect, polarity in rows]


@pytest.fixture
def splits(toy_file):
    return {name: split.to_list() for name, split in hf_absa.load_dataset(toy_file).items()}


def test_validation_texts_are_learned_but_scored_before_that(splits, quick_for, tmp_path, kind):
    final, tuned = (
        hf_absa.train(splits, tmp_path / str(refit), refit=refit, **quick_for(kind)) for refit in (True, False)
    )
    assert final["scores"]["validation"] == tuned["scores"]["validation"]
    assert final["baseline"]["validation"] == tuned["baseline"]["validation"]
    assert list(final["history"]) == [*tuned["history"], "last pass"]
    heads = [hf_absa.load(tmp_path / name).model.head.aspect.weight for name in ("True", "False")]
    assert not torch.equal(*heads)


def test_a_word_that_only_the_validation_texts_have_is_learned(splits, quick, tmp_path):
    opinion = {"aspect": "price", "polarity": "negative"}
    splits["validation"] += [{"text": f"abincii {number}", "aspects": [opinion]} for number in range(30)]
    scores = []
    for refit in (True, False):
        hf_absa.train(splits, tmp_path, overwrite=True, refit=refit, **quick)
        analyzer = hf_absa.load(tmp_path)
        scores.append(analyzer.logits(["abincii"]).sigmoid()[0, analyzer.config.label2id["price:negative"]])
    assert scores[0] > scores[1] + 0.1


def test_a_label_that_only_the_validation_texts_have_is_left_out(splits, quick_for, tmp_path, kind):
    splits["validation"].append({"text": "rice odd", "aspects": [{"aspect": "food", "polarity": "odd"}]})
    hf_absa.train(splits, tmp_path, **quick_for(kind))
    assert "odd" not in hf_absa.load(tmp_path).config.polarities


def test_rare_polarities_are_favoured_by_their_training_counts(tmp_path):
    def rows(polarity, count):
        return [{"text": f"rice {polarity} {number}", "polarity": polarity} for number in range(count)]

    data = {"train": rows("negative", 40) + rows("positive", 5), "validation": rows("positive", 20)[10:]}
    hf_absa.train(data, tmp_path, model="stacked-cae", epochs=1, favour_rare=0.5)
    analyzer = hf_absa.load(tmp_path)
    shifted = analyzer.logits(["rice"])
    analyzer.config.polarity_shifts = ()
    assert (shifted - analyzer.logits(["rice"]))[0].tolist() == pytest.approx([0, 0.5 * math.log(8)], abs=1e-3)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("Ba'a SO, wlh!!😭", "ba'a so wlh"), ("খাবার ভালো নয়।", "খাবার ভালো নয়"), ("😭!", "😭!")],
)
def test_plain_form(typed, expected):
    assert plain(typed) == expected


@pytest.mark.parametrize(("setting", "share"), [("token_dropout", 0.25), ("plain_share", 0.5)])
def test_only_training_texts_are_varied(quick, tmp_path, monkeypatch, setting, share):
    seen, score = {True: [], False: []}, AbsaPreTrainedModel.score_texts

    def count_stops(model, input_ids, mask, scorer):
        stops = torch.isin(input_ids, torch.tensor(model.config.sentence_end_ids)) & mask
        seen[model.training] += stops.any(1).tolist()
        return score(model, input_ids, mask, scorer)

    monkeypatch.setattr(AbsaPreTrainedModel, "score_texts", count_stops)
    rows = records((text.replace(".", "").replace("।", "") + ".", *labels) for text, *labels in toy_rows(400))
    hf_absa.train(rows, tmp_path, **quick | {"token_dropout": 0, "plain_share": 0, setting: share})
    assert sum(seen[True]) / len(seen[True]) == pytest.approx(1 - share, abs=0.08)
    assert all(seen[False])


def test_the_encoder_trains_with_the_attention_that_it_was_loaded_with(splits, quick, tmp_path, monkeypatch):
    attend, calls = torch.nn.functional.scaled_dot_product_attention, []

    def counted(*arguments, **options):
        calls.append(torch.is_grad_enabled())
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", counted)
    hf_absa.train(splits, tmp_path, **quick)
    assert any(calls)
