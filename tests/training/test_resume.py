import errno
import signal
import subprocess
import sys

import pytest
import torch
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.training import checkpoints
from hf_absa.training.checkpoints import Checkpoints


def weights(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.safetensors")}


@pytest.fixture
def interrupt_at(monkeypatch):
    """Save at every chance, and raise an error right after the chosen ones."""
    monkeypatch.setattr(checkpoints, "_SECONDS_WITHIN_EPOCH", 0)
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", 1e9)
    save = Checkpoints.save

    def arrange(is_chosen):
        def save_then_stop(self, stage, state, when):
            if is_chosen(stage, when):
                save(self, stage, state, when)
                raise KeyboardInterrupt
            if when == "end":
                save(self, stage, state, when)

        monkeypatch.setattr(Checkpoints, "save", save_then_stop)

    return arrange


def test_a_run_broken_in_every_stage_ends_as_an_unbroken_one(quick_for, tmp_path, kind, interrupt_at):
    data = write_csv(tmp_path / "big.csv", toy_rows(950))  # enough for the fusion to be a stage
    options = quick_for(kind) | {"epochs": 2, "batch_size": 128}
    stages = hf_absa.train(data, tmp_path / "whole", **options)["history"]
    broken = set()
    interrupt_at(lambda *place: place not in broken and not broken.add(place))
    for _ in range(20):
        try:
            hf_absa.train(data, tmp_path / "m", resume=True, **options)
            break
        except KeyboardInterrupt:
            assert not (tmp_path / "m/config.json").exists()
    assert broken >= {(stage, when) for stage in stages for when in ("step", "end")}
    assert weights(tmp_path / "m") == weights(tmp_path / "whole")
    assert {file.name for file in (tmp_path / "m").iterdir()} == {file.name for file in (tmp_path / "whole").iterdir()}


def test_kill_9(toy_file, tmp_path):
    options = {"model": "stacked-cae", "epochs": 30, "patience": 30, "folds": 0}
    code = f"import hf_absa; hf_absa.train({str(toy_file)!r}, 'm', **{options})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(tmp_path.glob("m/*checkpoint/classifier.pt")):
            pass
        process.kill()
    assert process.returncode == -signal.SIGKILL
    hf_absa.train(toy_file, tmp_path / "m", resume=True, **options)
    hf_absa.train(toy_file, tmp_path / "whole", **options)
    assert weights(tmp_path / "m") == weights(tmp_path / "whole")


def test_an_unfinished_run_is_neither_lost_nor_mixed_with_another(toy_file, quick_for, tmp_path, interrupt_at):
    options = quick_for("stacked-cae")
    interrupt_at(lambda stage, when: when == "end")
    with pytest.raises(KeyboardInterrupt):
        hf_absa.train(toy_file, tmp_path, **options)
    with pytest.raises(hf_absa.AbsaError, match=r"unfinished run.*resume=True"):
        hf_absa.train(toy_file, tmp_path, **options)
    with pytest.raises(hf_absa.AbsaError, match="another seed"):
        hf_absa.train(toy_file, tmp_path, resume=True, seed=1, **options)
    with pytest.raises(hf_absa.AbsaError, match="another data"):
        hf_absa.train("sample", tmp_path, resume=True, **options)


def test_resume_never_replaces_a_finished_model(toy_file, quick_for, tmp_path):
    record = hf_absa.train(toy_file, tmp_path, **quick_for("stacked-cae"))
    assert hf_absa.train(toy_file, tmp_path, resume=True, **quick_for("stacked-cae"))["history"] == record["history"]
    with pytest.raises(hf_absa.AbsaError, match="finished model of another run"):
        hf_absa.train(toy_file, tmp_path, resume=True, seed=1, **quick_for("stacked-cae"))


def test_full_disk_keeps_the_last_checkpoint(toy_file, quick_for, tmp_path, monkeypatch):
    save, calls = torch.save, []

    def fill_up(state, file):
        if calls:
            file.write(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")
        calls.append(save(state, file))

    with monkeypatch.context() as patch, pytest.raises(hf_absa.AbsaError, match=r"No space left.*resume=True"):  # noqa: PT012
        patch.setattr(torch, "save", fill_up)
        hf_absa.train(toy_file, tmp_path / "m", **quick_for("stacked-cae"))
    assert [file.name for file in tmp_path.glob("m/*/*.pt")] == ["auto-encoder 1.pt"]
    hf_absa.train(toy_file, tmp_path / "m", resume=True, **quick_for("stacked-cae"))
    hf_absa.train(toy_file, tmp_path / "whole", **quick_for("stacked-cae"))
    assert weights(tmp_path / "m") == weights(tmp_path / "whole")
