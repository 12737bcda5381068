import shutil

import pytest
from toys import FILLERS, write_csv

import hf_absa
from hf_absa.storage.files import SEEN_FILE
from hf_absa.storage.held_out import HeldOut, write_held_out
from hf_absa.text.normalization import group_id

HEADER = ("text", "aspect", "polarity", "labelled_by", "chosen_by", "suggestion_shown")
ORIGIN = ("person", "random", "no")
PRICE, FOOD = {"aspect": "price", "polarity": "negative"}, {"aspect": "food", "polarity": "positive"}
ENDINGS = [f"{a} {b} {c} {d}." for a in FILLERS[:4] for b in FILLERS[:4] for c in FILLERS[:5] for d in FILLERS[:5]]
# The model finds 200 complaints about the price. A person agrees with every second one.
TEXTS = [f"{'rice great' if at % 2 else 'bill awful'} {ending}" for at, ending in enumerate(ENDINGS)]
TRUTH = [PRICE if at % 4 == 0 else FOOD for at in range(400)]


def rows(labelled, origin=ORIGIN):
    return [(text, *TRUTH[at].values(), *origin) if at in labelled else (text,) for at, text in enumerate(TEXTS)]


@pytest.fixture
def model(trained, tmp_path):
    """A copy of the toy model, with no held-out answers."""
    folder = shutil.copytree(trained(), tmp_path / "model")
    write_held_out(folder, [])
    return folder


@pytest.fixture
def price(model, tmp_path):
    def count(data):
        file = write_csv(tmp_path / "data.csv", data, HEADER) if isinstance(data[0], tuple) else data
        [row] = (row for row in hf_absa.summarize(model, file) if PRICE.items() <= row.items())
        return row["count"], row["low"], row["high"]

    return count


def learn(model, texts):
    (model / SEEN_FILE).write_text("\n".join(map(group_id, texts)))
    (model / "training.json").unlink(missing_ok=True)


def hold_out(model, answered, is_random=True):
    """Record that the model answered these texts before learning them."""
    answers = [
        HeldOut(group_id(text), [true], [{**found, "score": 0.9}], [found], [], is_random, True, "cross_validation")
        for text, true, found in answered
    ]
    write_held_out(model, answers)
    learn(model, [text for text, *_ in answered])


def test_with_no_labels_the_counts_are_the_models(model):
    counts = hf_absa.summarize(model, [*TEXTS, " "])
    assert len(counts) == 6
    assert [row for row in counts if row["count"]] == [
        {**FOOD, "count": 200, "low": None, "high": None},
        {**PRICE, "count": 200, "low": None, "high": None},
    ]


@pytest.mark.parametrize("origin", [ORIGIN, ("", "", "")])
def test_random_labels_correct_the_count(price, origin):
    count, low, high = price(rows(range(100), origin))
    assert count == pytest.approx(100)
    assert 65 < low < 100 < high < 135


@pytest.mark.parametrize("origin", [("person", "search", "no"), ("person", "random", "yes")])
def test_a_persons_other_labels_count_only_for_their_own_comments(price, origin):
    assert price(rows(range(100), origin)) == (175, None, None)


def test_a_models_labels_do_not_count(price):
    assert price(rows(range(400), ("model: big", "random", ""))) == (200, None, None)


def test_searched_labels_do_not_move_an_estimate(price):
    searched = rows(range(100, 300, 4), ("person", "search", "no"))
    assert price(rows(range(100))[:100] + searched[100:])[0] == pytest.approx(100)


def test_labels_on_everything_are_exact(price):
    assert price(rows(range(400))) == (100, 100, 100)


def test_answers_on_learned_texts_are_no_sample(price, model):
    learn(model, TEXTS[:100])
    assert price(rows(range(100))) == (175, None, None)
    (model / SEEN_FILE).unlink()
    assert price(rows(range(100))) == (175, None, None)


def test_held_out_answers_correct_unlabelled_data(price, model):
    answered = [(TEXTS[at], TRUTH[at], FOOD if at % 2 else PRICE) for at in range(100)]
    hold_out(model, answered)
    count, low, high = price(TEXTS)
    assert (count, low < 100 < high) == (pytest.approx(100), True)
    assert price(rows(range(100))) == (count, low, high)
    assert price(TEXTS[100:]) == (150, None, None)
    hold_out(model, answered, is_random=False)
    assert price(TEXTS) == (175, None, None)
    assert price(rows(range(100), ("", "", "")))[1] is None


@pytest.mark.parametrize(("labeller", "is_checked"), [("person", True), ("model: big", False)])
def test_from_training_to_margins(quick_for, tmp_path, labeller, is_checked):
    labels = write_csv(tmp_path / "labels.csv", rows(range(60), (labeller, "random", "no"))[:60], HEADER)
    hf_absa.train(labels, tmp_path / "model", folds=2, **quick_for("stacked-cae"))
    [row] = (row for row in hf_absa.summarize(tmp_path / "model", TEXTS) if PRICE.items() <= row.items())
    assert row["low"] <= 100 <= row["high"] if is_checked else row["low"] is None


def test_short_texts_in_common_are_no_sample(price, model):
    hold_out(model, [(text, FOOD, FOOD) for text in ["rice great", *TEXTS[:100]]])
    assert price(["rice great", *TEXTS[100:]]) == (150, None, None)


def test_labels_in_a_file_of_their_own(price, tmp_path):
    comments = write_csv(tmp_path / "comments.csv", [(text,) for text in TEXTS], ("comment",))
    labels = write_csv(tmp_path / "labels.csv", rows(range(100))[:100], HEADER)
    assert price([comments, labels]) == price(rows(range(100)))


def test_polarities_alone_cannot_check_pairs(price):
    assert price([{"text": text, "sentiment": "positive"} for text in TEXTS]) == (200, None, None)


def test_one_text_from_two_branches_is_two_comments(model):
    data = [
        {"text": "muni", "aspect": "food", "polarity": "negative", "Branch": "Dhaka"},
        {"text": "rice great", "aspect": "food", "polarity": "positive", "Branch": "Dhaka"},
        {"text": "muni", "aspect": "service", "polarity": "negative", "Branch": "Kano"},
    ]
    assert [row["count"] for row in hf_absa.summarize(model, data) if row["count"]] == [1, 1, 1]
