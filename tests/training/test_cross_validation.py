"""Scores from few labelled texts, and the answers that a model's folder keeps."""

import pytest
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.evaluation.scoring import score_answers
from hf_absa.storage.folder import read_seen
from hf_absa.storage.held_out import read_held_out
from hf_absa.text.normalization import group_id
from hf_absa.training import cross_validation

ROWS = toy_rows(80)
GROUPS = {group_id(text) for text, *_ in ROWS}
SMALL = {"model": "stacked-cae", "epochs": 2, "pretraining": "none", "hidden_sizes": (16, 12)}


@pytest.fixture(autouse=True)
def usual_limit(monkeypatch):
    """The other tests skip the folds."""
    monkeypatch.setattr(cross_validation, "FEWEST_FOR_TEST_SPLIT", 500)


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "a.csv", ROWS)


@pytest.fixture
def fold_jobs(monkeypatch):
    jobs, fit_model = [], cross_validation.fit_model
    monkeypatch.setattr(cross_validation, "fit_model", lambda job, teacher: jobs.append(job) or fit_model(job, teacher))
    return jobs


def learned(job):
    return {group_id(example["text"]) for example in [*job.train, *job.validation]}


def test_every_text_is_answered_once_by_a_model_that_had_not_learned_it(data, tmp_path, fold_jobs):
    record = hf_absa.train(data, tmp_path / "m", **SMALL)
    answers = read_held_out(tmp_path / "m")
    assert sorted(answer.group for answer in answers) == sorted(GROUPS)
    left_out = [GROUPS - learned(job) for job in fold_jobs]
    assert len(left_out) == 5
    for fold in left_out:
        assert {answers.pop(0).group for _ in fold} == fold
    assert read_seen(tmp_path / "m") == GROUPS
    assert "test" not in record["scores"]
    assert record["scores"]["cross_validation"] == score_answers(read_held_out(tmp_path / "m"))
    assert record["baseline"]["cross_validation"]["texts"] == 80


def test_output_and_card_give_intervals_and_who_labelled(cli, tmp_path):
    rows = [(*row, "model: big-llm") for row in ROWS]
    data = write_csv(tmp_path / "a.csv", rows, ["text", "aspect", "polarity", "labelled_by"])
    _, out, errors = cli(
        "train", data, "--output", tmp_path / "m", "--model", "stacked-cae", "--epochs", 1, "--folds", 2
    )
    for shown in (out, (tmp_path / "m/README.md").read_text("utf-8")):
        for fact in ("cross-validation in 2 folds", "80 texts", "95% intervals", "model-labelled, by big-llm"):
            assert fact in shown
    assert errors.count("Training the classifier:   0%") == 1
    origins = {(answer.is_random, answer.is_known, answer.by_model) for answer in read_held_out(tmp_path / "m")}
    assert origins == {(False, True, True)}


def test_a_users_test_split_is_never_learned(tmp_path, fold_jobs):
    rows = [dict(zip(("text", "aspect", "polarity"), row, strict=True)) for row in ROWS]
    test = {group for group in GROUPS if group < "4"}
    splits = {
        name: [row for row in rows if (group_id(row["text"]) in test) == (name == "test")] for name in ("train", "test")
    }
    record = hf_absa.train(splits, tmp_path, folds=2, **SMALL)
    assert test.isdisjoint(read_seen(tmp_path).union(*map(learned, fold_jobs)))
    assert [record["scores"][split]["texts"] for split in ("test", "cross_validation")] == [len(test), 80 - len(test)]
    assert {answer.group for answer in read_held_out(tmp_path) if answer.split == "test"} == test


def test_a_resumed_run_keeps_its_finished_folds(data, tmp_path, fold_jobs, monkeypatch):
    whole = hf_absa.train(data, tmp_path / "whole", folds=3, **SMALL)
    fit_model = cross_validation.fit_model

    def stop_in_the_last_fold(job, teacher):
        if len(fold_jobs) == 5:
            raise KeyboardInterrupt
        return fit_model(job, teacher)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(cross_validation, "fit_model", stop_in_the_last_fold)
        hf_absa.train(data, tmp_path / "m", folds=3, **SMALL)
    assert hf_absa.train(data, tmp_path / "m", folds=3, resume=True, **SMALL)["scores"] == whole["scores"]
    assert len(fold_jobs) == 6


def test_what_a_teacher_learned_is_not_held_out(trained, toy_file, tmp_path, fold_jobs):
    record = hf_absa.train(toy_file, tmp_path, teacher=trained(), folds=2, **SMALL)
    unseen = {answer.group for answer in read_held_out(trained()) if answer.split == "test"}
    assert {answer.group for answer in read_held_out(tmp_path)} == unseen
    assert record["scores"]["cross_validation"]["texts"] == len(unseen)


def test_answers_are_kept_without_folds_too(trained, toy_file):
    model, answers = hf_absa.load(trained(), precision="fp32"), read_held_out(trained())
    assert {answer.split for answer in answers} == {"test", "validation"}
    text = hf_absa.load_dataset(toy_file)["test"][0]["text"]
    (answer,) = (answer for answer in answers if answer.group == group_id(text))
    assert answer.probabilities == pytest.approx(model.logits([text]).sigmoid()[0].tolist(), abs=1e-4)
    assert (answer.is_random, answer.is_known) == (True, False)


def test_the_limit_is_500_texts():
    assert (cross_validation.usual_folds(499), cross_validation.usual_folds(500)) == (5, 0)
