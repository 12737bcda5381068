import pytest
from scipy.stats import binomtest

from hf_absa.evaluation.failures import learning_failures
from hf_absa.evaluation.metric import compute_scores


def opinions(polarities, aspect=None):
    return [[{"aspect": aspect, "polarity": polarity}] for polarity in polarities]


@pytest.mark.parametrize(("right", "texts"), [(11, 11), (0, 11), (10, 11), (300, 400)])
def test_a_share_gets_the_exact_binomial_interval(right, texts):
    guesses = opinions(["good"] * right + ["bad"] * (texts - right))
    scores = compute_scores(guesses, opinions(["good"] * texts), intervals=True)
    exact = pytest.approx(list(binomtest(right, texts).proportion_ci()), abs=0.02)
    assert scores["intervals"]["polarity_accuracy"] == exact
    assert scores["intervals"]["polarity_f1_micro"] == exact
    assert scores["class_intervals"]["polarity"]["good"]["recall"] == exact


def test_every_score_lies_in_its_interval_whatever_the_order():
    true = opinions("aabbbcabaa", "food") + opinions("ab", "price") + [[]]
    guesses = [*opinions("ababbaabad", "food"), [], *opinions("bb", "price")]
    scores = compute_scores(guesses, true, intervals=True)
    assert set(scores["intervals"]) == {key for key, value in scores.items() if isinstance(value, float)}
    assert all(low <= scores[key] <= high and low < high for key, (low, high) in scores["intervals"].items())
    assert compute_scores(guesses[::-1], true[::-1], intervals=True) == scores


def test_texts_with_no_labels_on_either_side():
    assert compute_scores([[]] * 3, [[]] * 3, intervals=True)["intervals"]["pair_f1_micro"] == [0, 0]


@pytest.mark.parametrize(
    ("true", "guesses", "words"),
    [
        ("p" * 50 + "n", "p" * 51, "collapsed to the majority class: it gives the polarity p to 51 of 51"),
        ("p" * 300 + "n" * 323, "p" * 621 + "nn", "finds 2 of 323 n"),
        (
            "p" * 20 + "n" * 20 + "c" * 9,
            "p" * 20 + "n" * 29,
            "failed to learn some classes of polarity: it finds 0 of 9",
        ),
        ("p" * 98 + "nn", "p" * 98 + "nn", None),
        ("p" * 20 + "n" * 20 + "c", "p" * 20 + "n" * 21, None),
        ("p" * 20, "p" * 20, None),
    ],
)
def test_failure_to_learn_is_put_in_words(true, guesses, words):
    failures = learning_failures({"texts": len(true), **compute_scores(opinions(guesses), opinions(true))})
    assert [words in sentence for sentence in failures] == ([True] if words else [])
