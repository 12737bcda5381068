import re
import shutil

import pytest
from toys import FILLERS

import hf_absa
from hf_absa import AbsaError
from hf_absa.storage.files import HELD_OUT_FILE, SEEN_FILE

HEADER = ("text", "aspect", "polarity")
# The toy data has no text without a filler word, so the model has seen none of these.
ROWS = [
    ("rice great.", "food", "positive"),
    ("bill awful.", "price", "Positive"),
    ("staff awful.", "service", "negative"),
    ("staff awful.", "parking", "negative"),
    ("abinci muni.", "", ""),
]


def scores_of(page):
    return re.sub(r" \d\.\d\d to \d\.\d\d", "", page.words)


def test_scores_are_those_of_evaluate(page, trained, toy_file):
    scores, words = hf_absa.evaluate(trained(), toy_file), page(toy_file).words
    assert f"On {scores['texts']} texts, with 95% intervals" in words
    measures = ("precision_micro", "recall_micro", "f1_micro", "f1_macro")
    cells = (
        "{:.2f} {:.2f} to {:.2f}".format(scores[f"pair_{one}"], *scores["intervals"][f"pair_{one}"]) for one in measures
    )
    assert "Aspect with polarity " + " ".join(cells) in words
    assert "· 300 comments" in words


def test_mistakes_and_confusion(page):
    found = page(ROWS, HEADER)
    assert [(one["text"], one["row"]) for one in found.data["mistakes"]] == [("bill awful.", 3), ("staff awful.", 4)]
    assert "Aspect with polarity 0.67 0.50 0.57" in scores_of(found)
    assert "negative 1 0 1 positive 1 1 0" in found.words
    assert "The model has no parking" in found.words


def test_a_row_for_each_aspect_is_one_comment_but_a_repeat_is_another(page):
    assert "· 8 comments" in page(ROWS * 2, HEADER).words


def test_only_seen_texts(page, trained, toy_file, tmp_path):
    seen = hf_absa.load_dataset(toy_file)["train"].select(range(3))
    bare = shutil.copytree(trained(), tmp_path / "bare", ignore=shutil.ignore_patterns(HELD_OUT_FILE))
    assert "trained or tuned on all of them" in page(seen, model=hf_absa.load(bare)).words
    (bare / SEEN_FILE).unlink()
    assert "does not list its training texts" in page(seen, model=bare).words


def test_held_out_answers_give_scores_for_other_comments_with_a_warning(page):
    assert "These scores are on other comments" in page(["bill awful."]).words


def test_a_persons_label_is_shown_and_counted_but_not_a_models(page):
    rows = [("bill awful.", "food", "positive", "person"), ("staff awful.", "food", "positive", "model: big")]
    found = page(rows, (*HEADER, "labelled_by"))
    assert {one["text"]: one.get("own") for one in found.data["comments"]} == {
        "bill awful.": [["food", "positive"]],
        "staff awful.": None,
    }
    assert "1 given by a model" in found.words


def test_an_aspect_that_no_label_names_is_pointed_out(page):
    rows = [(f"staff awful {'today ' * n}again again again", "none", "") for n in range(3)]
    assert "None of those labels names 'service'" in page([*rows, ROWS[0], ROWS[-1]], HEADER).words


def test_one_text_from_two_branches(page):
    rows = [
        ("muni", "food", "negative", "Dhaka"),
        ("kyau", "food", "positive", "Dhaka"),
        ("muni", "service", "negative", "Kano"),
    ]
    found = page(rows, (*HEADER, "Branch"), by="Branch")
    assert found.groups == {"Branch": {"Dhaka": 2, "Kano": 1}}
    assert {one["row"]: one["own"] for one in found.data["comments"]}[4] == [["service", "negative"]]


@pytest.mark.parametrize(
    ("prices", "headline"),
    [
        (41, "No clear first place in complaints: price and service cannot be told apart"),
        (70, "most complaints are about price About 210"),
    ],
)
def test_the_headline_knows_a_close_race(page, prices, headline):
    kinds = [("bill", "price")] * prices + [("staff", "service")] * (80 - prices)
    labelled = [
        (f"{noun} awful {FILLERS[n % 8]} {FILLERS[n // 8 % 8]} {'here' * (n // 64)} again again.", aspect, "negative")
        for n, (noun, aspect) in enumerate(kinds)
    ]
    found = page([*labelled, *[(f"{noun} awful today.", "", "") for noun, _ in kinds] * 2], HEADER)
    assert headline in found.words
    assert "Labels of unknown origin (80) are taken as a random sample" in found.words
    assert "unchecked" not in found.words


@pytest.mark.parametrize(("task", "level"), [("aspect", "Aspect 1.00 0.75"), ("polarity", "Polarity 0.75 0.75")])
def test_models_of_one_task(page, trained, task, level):
    words = scores_of(page(ROWS, HEADER, trained(task=task)))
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
    assert "There are labels" not in found.words
    assert found.groups == {"Category": dict.fromkeys(categories, 2)}
    assert "Scored: 1 text" in page(rows, ("review", "Category", "Price"), aspect_column="Category").words


@pytest.mark.parametrize("task", ["joint", "polarity"])
def test_polarity_is_scored_beside_a_shops_category(page, trained, task):
    rows = [
        ("bill awful.", "Phones", "negative"),
        ("bill awful.", "Shoes", "negative"),
        ("rice great.", "Shoes", "neg"),
    ]
    words = scores_of(page(rows, ("review", "category", "sentiment"), trained(task=task)))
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
