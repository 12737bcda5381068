import random
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import toy_rows, write_csv

from hf_absa import AbsaError, load_dataset
from hf_absa.data.dataset_loading import read_splits
from hf_absa.data.schema import LabelledRow, label_names, merge_rows
from hf_absa.data.splits import SAMPLE_PATTERN, split_examples, stable_folds, stable_split
from hf_absa.text.normalization import group_id


def opinions(*rows):
    merged = merge_rows([LabelledRow(*row) for row in rows], "test")
    return {one["text"]: [tuple(opinion.values()) for opinion in one["aspects"]] for one in merged}


def test_a_text_gathers_its_rows():
    assert opinions(("a  b", "price", "bad"), (" a b", "food", "good"), ("c", "none", None)) == {
        "a  b": [("food", "good"), ("price", "bad")],
        "c": [],
    }


def test_rows_that_disagree():
    tie = [("a", "food", "good"), ("a", "food", "bad")]
    assert opinions(*tie, ("a", "food", "bad")) == {"a": [("food", "bad")]}
    assert opinions(*tie, ("b", "food", "neutral"))["a"] == [("food", "neutral")]
    assert opinions(*tie) == {}


@given(st.lists(st.tuples(st.text("abAB .!", max_size=6), st.sampled_from("xyz")), max_size=60), st.randoms())
def test_splits_keep_groups_together_in_any_order(rows, shuffler):
    examples = [{"text": text, "aspects": [{"aspect": aspect, "polarity": None}]} for text, aspect in rows]
    splits = split_examples(examples, SAMPLE_PATTERN)
    assert sum(map(len, splits.values())) == len(examples)
    groups = [{group_id(one["text"]) for one in split} for split in splits.values()]
    assert sum(map(len, groups)) == len(set().union(*groups))
    shuffler.shuffle(examples)
    assert [
        {group_id(one["text"]) for one in split} for split in split_examples(examples, SAMPLE_PATTERN).values()
    ] == groups


def examples_of(count, label=lambda index: "ab"[index % 2]):
    return [{"text": f"t{index}", "aspects": [{"aspect": None, "polarity": label(index)}]} for index in range(count)]


def places(splits):
    return {one["text"]: name for name, split in splits.items() for one in split}


def test_a_text_stays_in_its_split_and_fold_as_rows_are_added():
    small, large = places(stable_split(examples_of(110))), places(stable_split(examples_of(3000)))
    assert small.items() <= large.items()
    assert [round(list(large.values()).count(name) / 3000, 1) for name in ("train", "validation", "test")] == [
        0.8,
        0.1,
        0.1,
    ]
    small, large = (places(dict(enumerate(stable_folds(examples_of(count), 5)))) for count in (20, 1000))
    assert small.items() <= large.items()
    assert all(160 < list(large.values()).count(fold) < 240 for fold in range(5))


def test_small_files_can_train_and_never_lose_a_test_text():
    tested = set()
    for count in range(11, 80):
        splits = stable_split(examples_of(count, lambda index: f"rare {index}" if index % 7 == 0 else "common"))
        assert len(splits["train"]) >= 10
        assert splits["validation"]
        assert len(label_names(splits["train"], "polarity")) == 1 + len(range(0, count, 7))
        assert tested <= (tested := {one["text"] for one in splits["test"]})
    assert tested


def test_the_sample_keeps_its_published_splits():
    assert [len(split) for split in load_dataset("sample").values()] == [362, 44, 44]


def test_unlabelled_rows_are_counted_and_left_out(tmp_path, toy_file, caplog):
    rows = [*toy_rows(), ("later", "", ""), ("half", "food", ""), ("", "food", "positive")]
    random.Random(0).shuffle(rows)
    partly = load_dataset(write_csv(tmp_path / "partly.csv", rows))
    assert "left out 3 of" in caplog.text
    for name, split in load_dataset(toy_file).items():
        assert partly[name].sort("text").to_list() == split.sort("text").to_list()
    assert "half" in [one["text"] for one in read_splits(tmp_path / "partly.csv", "aspect", {})["all"]]


def test_folder_keeps_its_test_split_out_of_training(tmp_path):
    write_csv(tmp_path / "train.csv", [*toy_rows(50), ("Same text!", "food", "positive")])
    write_csv(tmp_path / "test.csv", [("same text", "food", "positive")])
    data = load_dataset(tmp_path)
    assert list(data["test"]["text"]) == ["same text"]
    assert len(data["train"]) + len(data["validation"]) == 50
    assert len(data["validation"]) > 0


def test_unknown_name_lists_the_known():
    with pytest.raises(AbsaError, match=r"resturant.*cricket.*restaurant"):
        load_dataset("resturant")


def test_demo_reviews_are_not_in_the_sample():
    sample = {group_id(text) for split in load_dataset("sample").values() for text in split["text"]}
    reviews = runpy.run_path(str(Path(__file__).parents[2] / "examples/demo.py"))["REVIEWS"]
    assert len(sample) == 450
    assert not sample & set(map(group_id, reviews))
