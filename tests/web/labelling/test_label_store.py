import csv
from pathlib import Path

import openpyxl
import pytest
from toys import write_csv

from hf_absa import AbsaError
from hf_absa.data.label_origin import Origin
from hf_absa.text.normalization import group_id
from hf_absa.web.labelling.label_rows import Label
from hf_absa.web.labelling.label_store import LabelStore

BLIND = Origin("person", "random", "no")


def give(store, text, *pairs):
    with store.synced():
        return store.commit({group_id(text): Label(text, tuple(tuple(pair.split()) for pair in pairs), BLIND)})


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def in_file(path):
    return [" ".join(row[:3]).strip() for row in cells(path)[1:]]


def restarted(path):
    store = LabelStore(path)
    with store.synced():
        store.write()
    return store


def test_the_file_as_it_is_stored(labels):
    store = LabelStore(labels)
    give(store, "দাম বেশি,\nrice great", "food positive", "price negative")
    give(store, "=1+1")
    assert cells(labels) == [
        ["text", "aspect", "polarity", "labelled_by", "chosen_by", "suggestion_shown", "revision"],
        ["দাম বেশি,\nrice great", "food", "positive", "person", "random", "no", "2"],
        ["দাম বেশি,\nrice great", "price", "negative", "person", "random", "no", "2"],
        ["'=1+1", "none", "", "person", "random", "no", "2"],
    ]
    assert restarted(labels).labels.keys() == store.labels.keys()


@pytest.mark.parametrize("suffix", [".xlsx", ".jsonl", ".parquet"])
def test_other_formats(labels, suffix):
    store = LabelStore(path := labels.with_suffix(suffix))
    give(store, "rice great", "food positive")
    give(store, "hello there")
    path.rename(moved := path.with_stem("moved"))
    assert (restarted(moved).labels, restarted(moved).revision) == (store.labels, 2)


def test_edits_in_a_spreadsheet_stay(labels):
    store = LabelStore(labels)
    for text in ("one", "two", "three"):
        give(store, text, "food positive")
    header, one, two, _ = cells(labels)
    one[2], added = "Negative", ["four", "price", "neutral", "", "", "", "", ""]
    write_csv(labels, [[*one, ""], [*two, "ask Rina"], added, ["unlabelled", *[""] * 7]], [*header, "note"])
    give(store, "two", "price positive")
    assert in_file(labels) == ["one food Negative", "two price positive", "four price neutral", "unlabelled"]
    assert cells(labels)[2][-1] == "ask Rina"
    assert store.labels[group_id("one")].pairs == (("food", "negative"),)


def test_an_old_copy_saved_over_the_file_loses_nothing(labels):
    store = LabelStore(labels)
    for text in ("one", "two", "three"):
        give(store, text, "food positive")
    header, one, two, three = cells(labels)
    give(store, "two", "price positive")
    give(store, "three", "price positive")
    give(store, "four", "food neutral")
    one[2] = three[2] = "negative"
    for _ in range(2):
        write_csv(labels, [one, two, three], header)
        assert "The file's labels were kept" in restarted(labels).notice
        assert in_file(labels) == [
            "one food negative",
            "two price positive",
            "three food negative",
            "four food neutral",
        ]


def test_a_locked_file_catches_up_even_after_a_crash(labels, monkeypatch):
    store, replace = LabelStore(labels), Path.replace
    give(store, "one", "food positive")

    def locked(path, target):
        if target == labels:
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        give(store, "two", "food negative")
    assert "open in Excel" in store.problem
    assert in_file(labels) == ["one food positive"]
    with (store.folder / "journal.jsonl").open("ab") as journal:
        journal.write('\n{"revision": 3, "changes": [["দ'.encode()[:-1])
    give(restarted(labels), "three")
    assert in_file(labels) == ["one food positive", "two food negative", "three none"]
    labels.unlink()
    assert len(restarted(labels).labels) == 3


def test_a_damaged_file_is_left_alone_and_can_be_written_again(labels):
    write_csv(labels, [("earlier", "food", "neutral")])
    store = LabelStore(labels)
    give(store, "one", "food positive")
    labels.write_bytes(damaged := "text,aspect,polarity\ncafé,food,positive\n".encode("cp1252"))
    give(store, "two", "food negative")
    assert labels.read_bytes() == damaged
    assert "not Unicode" in store.problem
    labels.unlink()
    give(store, "three")
    assert in_file(labels) == ["earlier food neutral", "one food positive", "two food negative", "three none"]
    assert not store.problem


def test_two_copies_share_the_file(labels):
    first, second = LabelStore(labels), LabelStore(labels)
    revision = give(first, "one", "food positive")
    give(second, "two", "food negative")
    give(first, "three")
    give(second, "one", "food neutral")
    with first.synced(), pytest.raises(AbsaError, match="changed since"):
        first.undo(revision)
    assert in_file(labels) == ["one food neutral", "two food negative", "three none"]


def test_a_large_file_waits_for_a_pause(labels, monkeypatch):
    monkeypatch.setattr("hf_absa.web.labelling.label_store._WRITTEN_AT_ONCE", 1)
    store = LabelStore(labels)
    give(store, "one")
    give(store, "two")
    assert in_file(labels) == ["one none"]
    restarted(labels)
    assert in_file(labels) == ["one none", "two none"]


def test_a_workbook_with_other_sheets_is_refused(labels):
    workbook = openpyxl.Workbook()
    for row in (["text", "aspect", "polarity"], ["rice great", "food", "positive"]):
        workbook.active.append(row)
    workbook.create_sheet("Chart")
    workbook.save(path := labels.with_suffix(".xlsx"))
    with pytest.raises(AbsaError, match="several sheets"):
        LabelStore(path)
