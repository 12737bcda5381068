import shlex
import shutil

import pytest
import torch
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.evaluation.tuning import choose_threshold
from hf_absa.models.configuration_absa import AbsaConfig


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_overwrite_must_be_asked_for_and_spares_other_files(trained, toy_file, quick, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(hf_absa.AbsaError, match="--overwrite"):
        hf_absa.train(toy_file, folder, **quick)
    hf_absa.train(toy_file, folder, overwrite=True, task="aspect", model="stacked-cae", epochs=1)
    assert not [*folder.glob("forest.*"), *folder.glob("*trf_bert*")]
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
    monkeypatch.setattr("hf_absa.commands.train.write_card", full_disk)
    for folder in (old, tmp_path / "new"):
        with pytest.raises(hf_absa.AbsaError, match="No space left"):
            hf_absa.train(toy_file, folder, overwrite=True, **quick)
    assert contents(tmp_path / "new") == {}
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
        (toy_rows(30), {"epochs": "many"}, "epochs takes a value such as"),
        (toy_rows(30), {"unlabelled": ["rice"]}, "only through a --teacher"),
        (toy_rows(30), {"log_with": "comet_ml"}, "not installed"),
        (toy_rows(30), {"push_to_hub": "owner/name"}, "needs a Hugging Face token"),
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


def test_tracker_gets_the_curves(toy_file, quick_for, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hf_absa.train(toy_file, "m", log_with="tensorboard", **quick_for("stacked-cae"))
    assert any(b"classifier/validation_f1" in file.read_bytes() for file in tmp_path.glob("runs/m/events*"))


def test_recorded_command_makes_the_same_model(cli, toy_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_file, "toy.csv")
    options = {"epochs": 2, "hidden_sizes": [9, 8], "rename_labels": {"food": "the meal"}}
    record = hf_absa.train("toy.csv", "first", model="stacked-cae", **options)
    assert cli(*shlex.split(record["command"])[1:])[0] == 0
    assert contents(tmp_path / "m")["model.safetensors"] == contents(tmp_path / "first")["model.safetensors"]


def test_a_student_learns_from_its_teacher_what_its_labels_lack(trained, quick_for, tmp_path):
    few = [{"text": t, "aspect": a, "polarity": p} for t, a, p in toy_rows(400, seed=1) if t.isascii()][:60]
    options = quick_for("stacked-cae") | {"epochs": 20}
    hf_absa.train(few, tmp_path, teacher=trained(), unlabelled=[row[0] for row in toy_rows(400, seed=2)], **options)
    (finding,) = hf_absa.load(tmp_path)("দাম খারাপ আজ.")
    assert (finding["aspect"], finding["polarity"]) == ("price", "negative")


def test_every_kind_can_be_taught(trained, toy_file, quick_for, tmp_path, kind):
    alone, taught = (
        hf_absa.train(toy_file, tmp_path, overwrite=True, teacher=teacher, **quick_for(kind))["history"]
        for teacher in (None, trained())
    )
    assert [epoch["train_loss"] for epoch in alone.popitem()[1]] != [
        epoch["train_loss"] for epoch in taught.popitem()[1]
    ]


def test_a_student_is_not_scored_on_what_its_teacher_saw(trained, toy_file, quick_for, tmp_path):
    data = hf_absa.load_dataset(toy_file)
    swapped = {"train": data["train"], "validation": data["test"], "test": data["validation"]}
    assert "test" not in hf_absa.train(swapped, tmp_path / "m", teacher=trained(), **quick_for("stacked-cae"))["scores"]
    with pytest.raises(hf_absa.AbsaError, match="teacher's task"):
        hf_absa.train(toy_file, tmp_path / "n", teacher=trained(task="aspect"), **quick_for("stacked-cae"))
