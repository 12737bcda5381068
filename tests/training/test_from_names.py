"""Training with named aspects, and with no labels."""

import shlex
import shutil

import pytest
from huggingface_hub import ModelCard
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.storage.folder import read_seen
from hf_absa.storage.held_out import read_held_out

ASPECTS = ["Rice", "bill=what it costs"]
TEXTS = list(dict.fromkeys(text for text, *_ in toy_rows(150)))


@pytest.fixture
def comments(tmp_path):
    return write_csv(tmp_path / "comments.csv", [[text] for text in TEXTS], ["text"])


def test_names_alone_give_a_model_that_owns_up(cli, comments, tmp_path):
    status, out, errors = cli("train", comments, "--aspects", *ASPECTS, "--output", tmp_path / "m")
    assert status == 0
    assert "has not been checked on this data" in out
    assert "names alone" in errors
    config = hf_absa.load(tmp_path / "m").config
    assert (list(config.aspects), sorted(config.polarities)) == (["bill", "rice"], ["negative", "neutral", "positive"])
    card = ModelCard.load(tmp_path / "m/README.md")
    for fact in (
        "has not been checked",
        "model-written",
        "model-labelled",
        "AfriSenti's Hausa training",
        "what it costs",
    ):
        assert fact in card.text
    assert not card.data.eval_results
    assert "F1" not in card.text
    assert "![" not in card.text
    assert read_seen(tmp_path / "m") == set()  # so the same comments can be labelled later, and scored on


def test_other_aspects_or_descriptions_are_another_run(cli, comments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = hf_absa.train(comments, "m", aspects=ASPECTS)
    assert "finished already" in cli(*shlex.split(record["command"])[1:], "--resume")[2]
    for aspects in (["rice", "bill"], [*ASPECTS, "staff"]):
        with pytest.raises(hf_absa.AbsaError, match="another run"):
            hf_absa.train(comments, "m", aspects=aspects, resume=True)


def test_an_overwrite_keeps_nothing_of_the_scored_model(trained, comments, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    hf_absa.train(comments, folder, aspects=ASPECTS, overwrite=True)
    assert not [*folder.glob("*.png"), *folder.glob("held_out*"), *folder.glob("forest.safetensors")]


def test_a_named_aspect_joins_the_labelled_ones(toy_file, comments, tmp_path):
    record = hf_absa.train(toy_file, tmp_path / "m", aspects={"parking": "room for cars"}, epochs=1, trees=5, folds=2)
    assert list(hf_absa.load(tmp_path / "m").config.aspects) == ["food", "parking", "price", "service"]
    assert record["starter"]
    assert record["scores"]["cross_validation"]["texts"] == 300


def test_too_few_labels_are_answered_and_not_learned(tmp_path, caplog):
    rows = [("rice great", "food", "positive"), ("bill awful", "bill", "negative"), *((text, "", "") for text in TEXTS)]
    record = hf_absa.train(write_csv(tmp_path / "a.csv", rows), tmp_path / "m", aspects=ASPECTS)
    assert "2 labelled texts are too few" in caplog.text
    assert (record["scores"], record["history"], read_seen(tmp_path / "m")) == ({}, {}, set())
    assert sorted(record["aspects"]) == ["bill", "food", "rice"]
    assert len(read_held_out(tmp_path / "m")) == 2


@pytest.mark.parametrize(("column", "values"), [("sentiment", ["positive", "negative"]), ("category", ["toys", "tea"])])
def test_an_exports_own_column_is_not_taken_for_the_aspects(tmp_path, caplog, column, values):
    data = write_csv(tmp_path / "a.csv", [(text, values[at % 2]) for at, text in enumerate(TEXTS)], ["text", column])
    assert hf_absa.train(data, tmp_path / "m", aspects=ASPECTS)["scores"] == {}
    assert "labels are not used" in caplog.text


def test_what_names_cannot_do_is_refused(comments, tmp_path):
    with pytest.raises(hf_absa.AbsaError, match="with no labels, name the aspects: aspects="):
        hf_absa.train(comments, tmp_path / "m")
    with pytest.raises(hf_absa.AbsaError, match="Only the starter"):
        hf_absa.train(comments, tmp_path / "m", aspects=ASPECTS, model="stacked-cae")
    assert not (tmp_path / "m").exists()


def test_a_teacher_needs_no_labels(trained, comments, quick_for, tmp_path):
    teacher = shutil.copytree(trained(), tmp_path / "teacher", ignore=shutil.ignore_patterns("seen_texts.txt"))
    record = hf_absa.train(comments, tmp_path / "m", teacher=teacher, **quick_for("stacked-cae") | {"epochs": 25})
    assert record["scores"] == {}
    assert "has not been checked" in record["warnings"][0]
    (finding,) = hf_absa.load(tmp_path / "m")("bill awful today.")
    assert (finding["aspect"], finding["polarity"]) == ("price", "negative")
    # A list without the teacher's own texts would pass for a whole one.
    assert (read_seen(tmp_path / "m"), record.get("seen_digest")) == (None, None)
