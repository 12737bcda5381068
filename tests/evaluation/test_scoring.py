import json
import shutil

import pytest
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.data.dataset_loading import load_splits
from hf_absa.evaluation.seen import learned_groups

QUICK = {"model": "stacked-cae", "epochs": 8, "pretraining": "none"}


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """Enough texts for a test split, under column names that need options."""
    return write_csv(tmp_path_factory.mktemp("data") / "large.csv", toy_rows(600), ("text", "x", "y"))


@pytest.fixture(scope="module")
def run(large_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, hf_absa.train(large_file, folder, aspect_column="x", polarity_column="y", **QUICK)


def without_private_files(model, folder):
    """Return a copy of a model as it is pushed."""
    return shutil.copytree(model, folder / "pushed", ignore=shutil.ignore_patterns("seen_texts.txt", "held_out.jsonl"))


def test_training_file_is_scored_on_its_test_part_with_the_remembered_layout(run, large_file):
    model, record = run
    assert hf_absa.evaluate(model, large_file) == record["scores"]["test"]
    loaded = hf_absa.load(model)
    assert hf_absa.evaluate(loaded, large_file) == record["scores"]["test"]
    assert loaded.precision == "auto"


def test_scores_on_learned_texts_carry_a_warning(cli, run, large_file):
    model, record = run
    learned = 600 - record["texts"]["test"]
    scores = hf_absa.evaluate(model, large_file, split="all")
    assert (scores["texts"], scores["seen"]) == (600, learned)
    table = cli("evaluate", model, large_file, "--split", "all")[1]
    assert table.startswith(f"Warning: The model has seen {learned} of these 600 texts")
    with pytest.raises(hf_absa.AbsaError, match="split='all'"):
        hf_absa.evaluate(model, hf_absa.load_dataset(large_file, aspect_column="x", polarity_column="y")["train"])


def test_a_pushed_model_recognises_its_own_data_and_otherwise_says_that_it_cannot_tell(cli, run, large_file, tmp_path):
    model, record = run
    pushed = without_private_files(model, tmp_path)
    assert hf_absa.evaluate(pushed, large_file) == record["scores"]["test"]
    part = write_csv(tmp_path / "large.csv", toy_rows(100))
    scores = hf_absa.evaluate(pushed, part)
    assert (scores["seen"], "cannot tell" in scores["warning"]) == (None, True)
    assert "cannot tell" in cli("evaluate", pushed, part)[1]


def test_a_list_of_seen_texts_that_was_cut_short_is_not_believed(run, tmp_path):
    copy = without_private_files(run[0], tmp_path)
    (copy / "seen_texts.txt").write_text((run[0] / "seen_texts.txt").read_text()[:170])
    assert "cannot tell" in hf_absa.evaluate(copy, write_csv(tmp_path / "part.csv", toy_rows(100)))["warning"]


def test_an_older_record_identifies_a_published_dataset(run, large_file, tmp_path):
    pushed = without_private_files(run[0], tmp_path)
    splits = load_splits(large_file, None, {"aspect_column": "x", "polarity_column": "y"})
    older = {key: value for key, value in run[1].items() if key != "seen_digest"}
    published = older | {"data": older["data"] | {"name": "restaurant"}}

    def learned(record, splits=splits):
        (pushed / "training.json").write_text(json.dumps(record))
        return learned_groups(pushed, splits)

    assert learned(published) == learned_groups(run[0], splits)
    assert learned(older) is None
    assert learned(published | {"teacher": "other"}) is None
    assert learned(published, splits | {"test": splits["test"][1:]}) is None


def test_a_model_that_learned_all_its_texts_gives_its_cross_validation(cli, tmp_path):
    file = write_csv(tmp_path / "small.csv", toy_rows(60))
    record = hf_absa.train(file, tmp_path / "m", folds=2, **QUICK)
    scores = hf_absa.evaluate(tmp_path / "m", file)
    assert "cross-validation" in scores.pop("note")
    assert scores == record["scores"]["cross_validation"]
    assert cli("evaluate", tmp_path / "m", file)[1].startswith("Note: ")
    with pytest.raises(hf_absa.AbsaError, match="all these texts"):
        hf_absa.evaluate(without_private_files(tmp_path / "m", tmp_path), file)


def test_new_files_are_scored_whole_and_unknown_labels_are_errors(cli, run, tmp_path, caplog):
    first = write_csv(tmp_path / "a.csv", [("rice great", "food", "positive")])
    second = write_csv(tmp_path / "b.csv", [("bill awful", "parking", "negative")])
    scores = hf_absa.evaluate(run[0], [first, second])
    assert (scores["texts"], scores["aspect_recall_micro"], "warning" in scores) == (2, 0.5, False)
    assert "no aspect parking" in caplog.text
    lines = cli("evaluate", run[0], first, second)[1].splitlines()
    assert lines[0].startswith("2 texts")
    low, high = scores["class_intervals"]["pair"]["food:positive"]["f1"]
    (row,) = (line for line in lines if line.startswith("food:positive"))
    assert row.split()[1] == "1"
    assert row.endswith(f"1.000 ({low:.2f}-{high:.2f})")
    assert low < 0.1
