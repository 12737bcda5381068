import inspect
import json
import shlex
import shutil

import pytest
import torch
from huggingface_hub import ModelCard
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.evaluation.tuning import choose_threshold
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.storage.folder import locked, remembered_layout


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_overwrite_must_be_asked_for_and_spares_other_files(trained, toy_file, quick, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    for name in ("notes.txt", "my.safetensors", "model-00001-of-00002.safetensors", "special_tokens_map.json"):
        (folder / name).write_text("mine")
    with pytest.raises(hf_absa.AbsaError, match="overwrite=True"):
        hf_absa.train(toy_file, folder, **quick)
    hf_absa.train(toy_file, folder, overwrite=True, task="aspect", model="stacked-cae", epochs=1)
    for stale in ("forest.safetensors", "*trf_bert*", "model-*", "special*"):
        assert not list(folder.glob(stale))
    assert hf_absa.load(folder).model.config.task == "aspect"
    assert (folder / "notes.txt").read_text() == (folder / "my.safetensors").read_text() == "mine"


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
        (toy_rows(30), {"unlabelled": ["rice"]}, "only through a teacher"),
        (toy_rows(30), {"log_with": "comet_ml"}, "not installed"),
        (toy_rows(30), {"push_to_hub": "owner/name"}, "needs a Hugging Face token"),
        (toy_rows(30), {"preset": "slow"}, "preset must be one of"),
        (toy_rows(30), {"folds": 1}, "at least 2 folds"),
        (toy_rows(30), {"license": "cc0"}, "not a licence.*cc0-1.0"),
        (toy_rows(30), {"language": "Klingon"}, "not a language's code"),
        (toy_rows(30), {"aspects": ["food"], "task": "polarity"}, "takes no aspects"),
    ],
)
def test_what_cannot_train_says_why(quick, tmp_path, rows, changes, message):
    with pytest.raises(hf_absa.AbsaError, match=message):
        hf_absa.train(write_csv(tmp_path / "a.csv", rows), tmp_path / "m", **quick | changes)
    assert not (tmp_path / "m").exists()


def test_a_second_run_is_kept_out_of_the_folder(toy_file, quick, tmp_path):
    with locked(tmp_path / "m"):
        for _ in range(2):  # a refused run must leave the lock in place
            with pytest.raises(hf_absa.AbsaError, match="Another run is writing"):
                hf_absa.train(toy_file, tmp_path / "m", overwrite=True, **quick)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [b'{"model": "trf', b"[]", b'{"model": "trf-bert"}', b"\xff\xfe"])
def test_a_damaged_record_is_named(trained, toy_file, quick, tmp_path, damage, caplog):
    folder = shutil.copytree(trained(), tmp_path / "m")
    (folder / "training.json").write_bytes(damage)
    with pytest.raises(hf_absa.AbsaError, match=r"training\.json is damaged"):
        hf_absa.train(toy_file, folder, resume=True, **quick)
    assert remembered_layout(folder) == {}
    assert "training.json is damaged" in caplog.text


def test_several_files_and_their_layout_are_recorded(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows, header = toy_rows(80), ["words", "aspect", "polarity"]
    files = [write_csv(tmp_path / "a.csv", rows[:50], header), write_csv(tmp_path / "b.csv", rows[50:], header)]
    options = ["--text-column", "words", "--license", "Apache 2.0", "--language", "Bangla", "--language", "HA"]
    assert cli("train", *files, "--output", "m", "--model", "stacked-cae", "--epochs", 1, *options)[0] == 0
    record = json.loads((tmp_path / "m/training.json").read_bytes())
    assert sum(record["texts"].values()) == 80
    assert record["command"].startswith("hf-absa train a.csv b.csv --output m")
    assert remembered_layout("m") == remembered_layout(hf_absa.load("m")) == {"text_column": "words"}
    metadata = ModelCard.load("m/README.md").data
    assert (metadata.license, metadata.language) == ("apache-2.0", ["bn", "ha"])


def test_common_settings_are_keywords_and_none_is_a_value(toy_file, quick, tmp_path):
    assert {"task", "seed", "encoder", "epochs"} <= set(inspect.signature(hf_absa.train).parameters)
    record = hf_absa.train(toy_file, tmp_path, trained_layers=None, **quick)
    assert (record["settings"]["trained_layers"], record["settings"]["encoder_layers"]) == (None, "auto")
    assert record == json.loads((tmp_path / "training.json").read_bytes())


def test_a_failure_to_learn_is_said_in_words(cli, tmp_path):
    # The polarity has nothing to do with the words.
    rows = [
        (text, "negative" if at % 15 == 0 else "positive")
        for at, text in enumerate(sorted({row[0] for row in toy_rows()}))
    ]
    data = write_csv(tmp_path / "a.csv", rows, ["text", "polarity"])
    _, _, errors = cli("train", data, "--output", tmp_path / "m", "--model", "stacked-cae", "--epochs", 2)
    assert "collapsed to the majority class" in errors
    assert "collapsed to the majority class" in (tmp_path / "m/README.md").read_text("utf-8")


def test_a_model_that_learned_gets_no_warning(trained):
    assert "Warning" not in (trained() / "README.md").read_text("utf-8")


def test_the_baseline_learns_a_sample_of_a_large_file(toy_file, quick_for, tmp_path, monkeypatch, caplog):
    for module in ("baseline_answers", "run_record"):
        monkeypatch.setattr(f"hf_absa.training.{module}.MOST_BASELINE_TEXTS", 100)
    caplog.set_level("INFO", "hf_absa")
    record = hf_absa.train(toy_file, tmp_path, **quick_for("stacked-cae"))
    assert "Fitting the baseline on 100 texts" in caplog.text
    assert "a random 100 of the same texts" in (tmp_path / "README.md").read_text("utf-8")
    assert {split: scores["texts"] for split, scores in record["baseline"].items()} == {
        split: record["texts"][split] for split in ("validation", "test")
    }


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
