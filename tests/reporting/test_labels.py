import shutil

import pytest

import hf_absa
from hf_absa import AbsaError
from hf_absa.storage.folder import SEEN_FILE

HEADER = ("text", "aspect", "polarity")
# The toy data has no text without a filler word, so the model has seen none of these.
ROWS = [
    ("rice great.", "food", "positive"),
    ("bill awful.", "price", "Positive"),
    ("staff awful.", "service", "negative"),
    ("staff awful.", "parking", "negative"),
    ("abinci muni.", "", ""),
]


def test_scores_are_those_of_evaluate(page, trained, toy_file, monkeypatch):
    monkeypatch.setattr("hf_absa.commands.report.EVIDENCE_SECONDS", 0)
    scores, words = hf_absa.evaluate(trained(), toy_file), page(toy_file).words
    assert f"leave out {300 - scores['texts']} that the model was trained" in words
    measures = ("precision_micro", "recall_micro", "f1_micro", "f1_macro")
    assert "Aspect with polarity " + " ".join(f"{scores[f'pair_{measure}']:.2f}" for measure in measures) in words
    assert "· 300 comments" in words


def test_mistakes_and_confusion(page):
    found = page(ROWS, HEADER)
    assert [mistake["text"] for mistake in found.data["mistakes"]] == ["bill awful.", "staff awful."]
    assert "Aspect with polarity 0.67 0.50 0.57" in found.words
    assert "negative 1 0 1 positive 1 1 0" in found.words
    assert "The model has no parking" in found.words


def test_a_row_for_each_aspect_is_one_comment_but_a_repeat_is_another(page):
    assert "· 8 comments" in page(ROWS * 2, HEADER).words


def test_only_seen_texts(page, trained, toy_file, tmp_path):
    seen = hf_absa.load_dataset(toy_file)["train"].select(range(3))
    assert "trained or tuned on all of them" in page(seen, model=hf_absa.load(trained())).words
    shutil.copytree(trained(), tmp_path / "bare", ignore=shutil.ignore_patterns(SEEN_FILE))
    assert "does not list its training texts" in page(seen, model=tmp_path / "bare").words


@pytest.mark.parametrize(("task", "level"), [("aspect", "Aspect 1.00 0.75"), ("polarity", "Polarity 0.75 0.75")])
def test_models_of_one_task(page, trained, task, level):
    words = page(ROWS, HEADER, trained(task=task)).words
    assert level in words
    assert "Aspect with polarity" not in words


def test_a_column_for_each_aspect(page):
    rows = [("rice great.", "positive", ""), ("bill awful.", "", "negative")]
    assert "Aspect with polarity 1.00" in page(rows, ("text", "Food", "Price")).words


@pytest.mark.parametrize("categories", [["Phones", "Shoes"], ["Phones", "Shoes", "Food"]])
def test_a_shops_category_is_a_breakdown(page, categories):
    rows = [("bill awful.", category, 250) for category in categories * 2]
    found = page(rows, ("review", "Category", "Price"))
    assert f"· {len(rows)} comments" in found.words
    assert "Scored" not in found.words
    assert found.data["columns"] == [["Category", categories]]
    assert "Scored: 1 text" in page(rows, ("review", "Category", "Price"), aspect_column="Category").words


@pytest.mark.parametrize("task", ["joint", "polarity"])
def test_polarity_is_scored_beside_a_shops_category(page, trained, task):
    rows = [
        ("bill awful.", "Phones", "negative"),
        ("bill awful.", "Shoes", "negative"),
        ("rice great.", "Shoes", "neg"),
    ]
    words = page(rows, ("review", "category", "sentiment"), trained(task=task)).words
    assert "Polarity 0.50 0.50" in words
    assert "· 3 comments" in words
    assert "Aspect confusion" not in words


def test_own_predictions_are_not_labels(page, trained):
    assert "a model's own predictions" in page(hf_absa.predict(trained(), ["rice great."])).words


def test_bad_labels_stop_the_report_only_if_asked_for(page, tmp_path):
    rows = [*ROWS, ("staff great.", "servise", "positive"), ("staff kyau.", "service", "positive")]
    found = page(rows, HEADER)
    assert "There are no scores. export.csv, row 7: the aspect 'servise'" in found.words
    assert str(tmp_path) not in found.source
    with pytest.raises(AbsaError, match="looks like"):
        page(rows, HEADER, aspect_column="aspect")
