import shutil

import pytest
import torch
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.training.run import choose_threshold


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_overwrite_must_be_asked_for_and_spares_other_files(trained, toy_file, quick, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(hf_absa.AbsaError, match="--overwrite"):
        hf_absa.train(toy_file, folder, **quick)
    hf_absa.train(toy_file, folder, overwrite=True, task="aspect", **quick)
    assert hf_absa.load(folder).model.config.task == "aspect"
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_folder_that_is_no_model_is_never_overwritten(toy_file, quick, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(hf_absa.AbsaError, match="not an empty folder"):
        hf_absa.train(toy_file, tmp_path, overwrite=True, **quick)


def test_failed_save_leaves_things_as_they_were(trained, toy_file, quick, tmp_path, monkeypatch):
    def full_disk(*args):
        raise OSError("No space left on device")

    old = shutil.copytree(trained(), tmp_path / "old")
    monkeypatch.setattr("hf_absa.training.run.plot_learning_curves", full_disk)
    for folder in (old, tmp_path / "new"):
        with pytest.raises(hf_absa.AbsaError, match="No space left"):
            hf_absa.train(toy_file, folder, overwrite=True, **quick)
    assert list(tmp_path.iterdir()) == [old]
    assert contents(old) == contents(trained())


@pytest.mark.parametrize("task", ["aspect", "polarity"])
def test_task_follows_the_columns(quick, tmp_path, task):
    rows = [(row[0], row[1 if task == "aspect" else 2]) for row in toy_rows(60)]
    record = hf_absa.train(write_csv(tmp_path / "a.csv", rows, ["text", task]), tmp_path / "m", **quick)
    assert record["settings"]["task"] == task


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        (toy_rows(5), {}, "Too few labelled texts"),
        ([(f"rice {n}", "food", "good") for n in range(30)], {}, "all have the same label"),
        ([("Ж" * n, "food", f"{n % 2}") for n in range(1, 30)], {}, "does not know 100%"),
        (toy_rows(30), {"encoder": "./absent"}, "Cannot load the encoder"),
        (toy_rows(30), {"epochs": 0}, "epochs must be above 0"),
        (toy_rows(30), {"epoch": 1}, "No setting is called epoch"),
        (toy_rows(30), {"preset": "slow"}, "preset must be one of"),
    ],
)
def test_what_cannot_train_says_why(quick, tmp_path, rows, changes, message):
    with pytest.raises(hf_absa.AbsaError, match=message):
        hf_absa.train(write_csv(tmp_path / "a.csv", rows), tmp_path / "m", **quick | changes)
    assert not (tmp_path / "m").exists()


def test_threshold_follows_the_evidence():
    config = AbsaConfig(task="aspect", aspects=["a", "b"])
    example = {"text": "", "aspects": [{"aspect": "a", "polarity": None}]}
    logits = torch.tensor([[0.9, 0.45]]).logit()
    assert choose_threshold(logits.repeat(500, 1), [example] * 500, config) > 0.45
    assert choose_threshold(logits, [example], config) < 0.45
