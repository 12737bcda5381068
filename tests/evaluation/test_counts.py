import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from hf_absa.evaluation.counts import Observations, counts_differ, estimate_count


def ones(count, size):
    return np.arange(size) < count


def test_a_model_that_overcounts_is_corrected():
    count, low, high = estimate_count(ones(100, 1000), ones(10, 100), ones(8, 100))
    assert count == pytest.approx(80)
    alone = binomtest(8, 100).proportion_ci(method="wilson")
    assert 1000 * alone.low < low < 80 < high < 1000 * alone.high


def test_no_example_in_the_sample_does_not_prove_that_there_is_none():
    count, low, high = estimate_count(ones(0, 1000), ones(0, 100), ones(0, 100))
    assert (count, low) == (0, 0)
    assert 25 <= high <= 37  # about three in a hundred


def test_a_faultless_sample_still_leaves_a_margin():
    _, low, high = estimate_count(ones(300, 1000), ones(30, 100), ones(30, 100))
    assert 250 < low < 285
    assert 315 < high < 350


def test_labels_are_counted_as_they_are():
    assert estimate_count(ones(9, 50), ones(9, 50), ones(4, 50)) == (4, 4, 4)
    assert estimate_count(ones(9, 50), [], []) == (9, None, None)
    assert estimate_count(ones(0, 1000), ones(0, 100), ones(1, 100)).low >= 1
    assert estimate_count(ones(990, 1000), ones(90, 100), ones(99, 100)).high <= 999
    searched = [1] * 40 + [None] * 960
    assert estimate_count(ones(0, 1000), [], [], searched) == (40, None, None)


def test_a_sample_of_other_comments_proves_nothing_about_these():
    _, low, high = estimate_count(ones(1, 3), ones(30, 100), ones(30, 100), [None] * 3)
    assert 0 <= low < high <= 3


@pytest.mark.parametrize("labelled", [100, 300])
def test_exact_coverage_of_every_rare_count_when_the_model_is_blind(labelled):
    bounds = np.array([estimate_count(ones(0, 2000), ones(0, labelled), ones(k, labelled))[1:] for k in range(101)])
    for true in range(300):
        covered = (bounds[:, 0] <= true) & (true <= bounds[:, 1])
        assert hypergeom.pmf(np.arange(101), 2000, true, labelled) @ covered >= 0.92


@pytest.mark.parametrize(("share", "recall", "false_alarms"), [(0.3, 0.9, 0.05), (0.02, 0.8, 0.002), (0.05, 0.3, 0.2)])
def test_coverage_with_good_and_bad_models(share, recall, false_alarms):
    random = np.random.default_rng(0)
    true = ones(2000 * share, 2000)
    predicted = random.random(2000) < np.where(true, recall, false_alarms)
    samples = [random.choice(2000, 100, replace=False) for _ in range(400)]
    counts = [estimate_count(predicted, predicted[rows], true[rows]) for rows in samples]
    assert np.mean([low <= true.sum() <= high for _, low, high in counts]) >= 0.92


def test_close_counts_cannot_be_told_apart():
    def label(start, stop, labelled=100):
        answers = np.tile((np.arange(100) >= start) & (np.arange(100) < stop), 10)
        return Observations(np.roll(answers, 4), np.roll(answers, 4)[:labelled], answers[:labelled])

    assert not counts_differ(label(0, 30), label(30, 57))
    assert counts_differ(label(0, 40), label(40, 55))
    assert counts_differ(label(40, 55), label(0, 40))
    assert not counts_differ(label(0, 40, 0), label(40, 55, 0))
