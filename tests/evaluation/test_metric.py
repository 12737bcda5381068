import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import hf_absa
from hf_absa.evaluation.metric import compute_scores


def texts(*rows):
    return [[{"aspect": aspect, "polarity": polarity} for aspect, polarity in row.items()] for row in rows]


TRUE = texts({"food": "good", "price": "bad"}, {"food": "bad"}, {})
GUESSED = texts({"food": "good"}, {"food": "good"}, {"price": "bad"})


def test_figures_worked_out_by_hand():
    metric = hf_absa.AbsaMetric()
    assert isinstance(metric, evaluate.Metric)
    with_scores = [[{**one, "score": 0.9} for one in row] for row in GUESSED]
    scores = metric.compute(predictions=with_scores, references=TRUE)
    assert scores["aspect_f1_micro"] == pytest.approx(2 / 3)
    assert scores["aspect_f1_macro"] == pytest.approx(1 / 2)
    assert scores["aspect_accuracy"] == scores["pair_f1_micro"] == scores["polarity_accuracy"] == pytest.approx(1 / 3)
    assert scores["aspect_per_class"]["food"] == {"precision": 1, "recall": 1, "f1": 1, "support": 2}
    assert scores["aspect_confusion"] == {
        "labels": ["food", "price", "(nothing)"],
        "matrix": [[2, 0, 0], [0, 0, 1], [0, 1, 0]],
    }


def test_polarity_is_scored_on_the_true_aspects():
    candidates = texts(*[{"food": "good", "price": "bad"}] * 3)
    assert compute_scores(GUESSED, TRUE, candidates)["polarity_accuracy"] == pytest.approx(2 / 3)


def test_polarity_model_on_data_with_aspects():
    scores = compute_scores(texts(*[{None: "bad"}] * 3), TRUE)
    assert scores["polarity_accuracy"] == pytest.approx(2 / 3)
    assert "aspect_f1_micro" not in scores


opinions = st.dictionaries(st.sampled_from("abc"), st.sampled_from("xy"))


@given(st.lists(st.tuples(opinions, opinions), max_size=12))
def test_equals_scikit_learn(rows):
    true, guessed = zip(({"a": "x"}, {"b": "y"}), *rows, strict=True)
    scores = compute_scores(texts(*guessed), texts(*true))
    for level, labels in (("aspect", set), ("pair", lambda row: {*map(":".join, row.items())})):
        binary = MultiLabelBinarizer().fit_transform(map(labels, true + guessed))
        for average in ("micro", "macro", "weighted"):
            expected = precision_recall_fscore_support(
                binary[: len(true)], binary[len(true) :], average=average, zero_division=0
            )
            assert [scores[f"{level}_{name}_{average}"] for name in ("precision", "recall", "f1")] == pytest.approx(
                expected[:3]
            )
