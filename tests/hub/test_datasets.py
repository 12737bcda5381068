import pytest
from huggingface_hub import DatasetCard

import hf_absa
from hf_absa import AbsaError
from hf_absa.data.provenance import Provenance

NAME = "amina/comments"


def test_a_pushed_dataset_is_private_and_reads_back(hub, toy_file, tmp_path):
    hf_absa.export_dataset(toy_file, tmp_path / "out", push_to_hub="comments")
    repository = hub.repositories["dataset", NAME]
    assert repository.private
    assert len(repository.commits) == 2
    assert repository.files()["README.md"] == (tmp_path / "out/README.md").read_bytes()
    back, original = hf_absa.load_dataset(NAME), hf_absa.load_dataset(toy_file)
    assert {name: list(rows) for name, rows in back.items()} == {name: list(rows) for name, rows in original.items()}


def test_a_second_push_removes_a_split_that_is_gone(hub, toy_file, tmp_path):
    splits = hf_absa.load_dataset(toy_file)
    hf_absa.export_dataset(splits, tmp_path / "first", push_to_hub=NAME, public=True)
    del splits["test"]
    hf_absa.export_dataset(splits, tmp_path / "second", push_to_hub=NAME, public=True)
    repository = hub.repositories["dataset", NAME]
    assert not repository.private
    assert set(repository.files()) == {".gitattributes", "README.md", "train.parquet", "validation.parquet"}


def test_a_refusal_writes_nothing_and_a_failed_upload_keeps_the_folder(hub, toy_file, tmp_path):
    output = tmp_path / "out"
    with pytest.raises(AbsaError, match="forbids"):
        hf_absa.export_dataset(toy_file, output, push_to_hub="someone/else")
    with pytest.raises(AbsaError, match="needs push_to_hub="):
        hf_absa.export_dataset(toy_file, output, public=True)
    with pytest.raises(AbsaError, match="Cannot read the card"):
        hf_absa.export_dataset(toy_file, output, card=tmp_path / "absent.md")
    assert not output.exists()
    hub.failing["commit"] = 500
    with pytest.raises(AbsaError, match=f"To retry: hf upload {NAME} "):
        hf_absa.export_dataset(toy_file, output, push_to_hub=NAME)
    assert (output / "train.parquet").is_file()


def test_the_default_card_states_the_provenance_and_the_counts(toy_file, tmp_path):
    splits = hf_absa.load_dataset(toy_file)
    splits.provenance = Provenance("<b>", ("bn",), "mit", "All model-labelled.", "Someone (2020)", "owner/mt")
    card = DatasetCard.load(hf_absa.export_dataset(splits, tmp_path / "out") / "README.md")
    assert (card.data.language, card.data.license) == (["en"], "mit")
    sizes = " | ".join(str(len(rows)) for rows in splits.values())
    for fact in ("# &#60;b&#62;", "All model-labelled.", "Someone (2020)", "by owner/mt", f"| Texts | {sizes} |"):
        assert fact in card.text
