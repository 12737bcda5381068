"""Pushing from the command line."""

import hf_absa

NAME = "amina/absa"


def test_train_pushes_and_its_export_pushes_too(hub, cli, toy_file, tmp_path):
    status, out, _ = cli("train", toy_file, "--output", tmp_path / "m", "--model", "stacked-cae", "--push-to-hub", NAME)
    assert (status, out.split()[-1].endswith(NAME), hub[NAME].private) == (0, True, True)
    expected = hf_absa.load(tmp_path / "m")("rice great today.")
    assert hf_absa.load(NAME)("rice great today.") == expected

    assert cli("export", NAME, "--output", tmp_path / "x", "--check-on", toy_file)[0] == 0
    assert cli("push", tmp_path / "x", NAME)[0] == 0
    assert "model.safetensors" not in hub[NAME].files()
    assert (
        [one["aspect"] for one in hf_absa.load(NAME)("rice great today.")]
        == [one["aspect"] for one in expected]
        == ["food"]
    )
