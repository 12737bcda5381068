"""What may not be read out of a pushed file."""

import json

import pytest
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.storage.completeness import model_files
from hf_absa.storage.folder import read_seen
from hf_absa.storage.held_out import read_held_out

CONTACTS = ["01711223344", "০১৯৯৮৮৭৭৬৬৫", "+234 803 555 0147", "zubaida.k@qwmail.example"]
TELLING_PARTS = ["1711223344", "৯৯৮৮৭৭৬৬৫", "803 555 0147", "zubaida", "qwmail"]


def published(folder):
    """Return all that a push would send, with JSON's escapes undone."""
    files = model_files(folder)
    texts = [json.dumps(json.loads(file.read_bytes()), ensure_ascii=False) for file in files if file.suffix == ".json"]
    return b"".join(file.read_bytes() for file in files) + "".join(texts).encode()


def test_no_contact_path_or_hash_of_a_text_is_in_a_model_or_its_export(kind, quick_for, tmp_path):
    rows = [(f"{text} {CONTACTS[len(text) % 4]}", *labels) for text, *labels in toy_rows(60)]
    data = write_csv(tmp_path / "a.csv", rows)
    hf_absa.train(data, tmp_path / "m", **quick_for(kind))
    hf_absa.export(tmp_path / "m", tmp_path / "x", check_on=data)
    assert read_held_out(tmp_path / "x") == read_held_out(tmp_path / "m") != []
    hashes = [*read_seen(tmp_path / "x"), *(answer.group for answer in read_held_out(tmp_path / "x"))]
    for folder in ("m", "x"):
        sent = published(tmp_path / folder)
        assert not [secret for secret in [*TELLING_PARTS, *hashes, tmp_path.parent.name] if secret.encode() in sent]


def test_the_model_does_not_depend_on_the_contacts(kind, quick_for, tmp_path):
    """An n-gram table or a weight could hold a number in a form that no search for its digits would find."""
    rows = toy_rows(40)
    for name, number in (("a", "01711223344"), ("b", "09988776655")):
        examples = [{"text": f"{text} {number}", "aspect": aspect, "polarity": tone} for text, aspect, tone in rows]
        held_out = [{"text": "rice great", "aspect": "food", "polarity": "positive"}]
        hf_absa.train({"train": examples, "validation": held_out}, tmp_path / name, **quick_for(kind))
    for file in [*tmp_path.glob("a/*.safetensors"), tmp_path / "a/tokenizer.json"]:
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


def test_a_contact_in_a_label_is_refused_and_its_renaming_is_not_published(quick_for, tmp_path):
    label = "call 01711223344"
    data = write_csv(
        tmp_path / "a.csv", [(text, aspect.replace("food", label), tone) for text, aspect, tone in toy_rows(60)]
    )
    with pytest.raises(hf_absa.AbsaError, match=r"phone number.*rename_labels"):
        hf_absa.train(data, tmp_path / "m", **quick_for("stacked-cae"))
    hf_absa.train(data, tmp_path / "m", rename_labels={label: "call"}, **quick_for("stacked-cae"))
    assert b"1711223344" not in published(tmp_path / "m")
