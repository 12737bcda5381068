"""Several files as one, the origins of their labels, and the options that a model remembers."""

import pytest
from toys import write_csv

import hf_absa
from hf_absa import AbsaError
from hf_absa.data.dataset_loading import provenance_of, read_splits
from hf_absa.data.labels import NoLabelsError, all_rows
from hf_absa.data.model_labels import labels_for_model
from hf_absa.data.opening import open_table, with_remembered
from hf_absa.data.origins import ORIGIN_COLUMNS, read_origins
from hf_absa.text.normalization import group_id

LABELS = ("text", "aspect", "polarity", *ORIGIN_COLUMNS)
MODEL = (["food", "price"], ["negative", "positive"])


@pytest.fixture
def comments(tmp_path):
    rows = [("Kano", "cold soup"), ("Dhaka", "dear but tasty"), ("Kano", "we came on Friday")]
    return write_csv(tmp_path / "comments.csv", rows, ("Branch", "Comment"))


@pytest.fixture
def labels(tmp_path):
    rows = [
        ("dear but tasty", "price", "negative", "person", "random", "no"),
        ("dear but tasty", "food", "positive", "person", "random", "no"),
        ("cold soup", "food", "negative", "person", "search", "no"),
    ]
    return write_csv(tmp_path / "labels.csv", rows, LABELS)


def test_comments_and_their_labels(comments, labels):
    table = open_table([str(comments), str(labels)], {})
    assert table.columns == ["Branch", "Comment", *LABELS[1:]]
    assert [table.where(number) for number, _ in table.rows][2:4] == [f"{comments}, row 4", f"{labels}, row 2"]
    assert read_splits([comments, labels], None, {"text_column": "Comment"}) == read_splits(labels, None, {})
    found = labels_for_model(table, *MODEL)
    assert [text for _, text in found.comments(table).texts()] == ["cold soup", "dear but tasty", "we came on Friday"]
    assert [table.where(row.row) for row in found.rows] == [f"{labels}, row {number}" for number in (2, 3, 4)]
    assert [origin.is_random for origin in found.origins.values()] == [True, False]
    with pytest.raises(NoLabelsError):
        read_splits([comments, comments], None, {})
    with pytest.raises(AbsaError, match="text_column='Note' fits none"):
        open_table([comments, labels], {"text_column": "Note"})
    with pytest.raises(AbsaError, match="sheet='May' fits none"):
        open_table([comments, labels], {"sheet": "May"})


def test_each_file_has_its_own_form(tmp_path, labels, cli):
    wide = write_csv(tmp_path / "wide.csv", [("a", "positive", "negative")], ("review", "food", "price"))
    _, shown, said = cli("data", "inspect", labels, wide)
    assert "aspect: food 3, price 2" in shown
    assert [line.split(":")[0] for line in said.splitlines()] == [f"Read {labels}", f"Read {wide}"]
    assert "all: 675 rows" in cli("data", "inspect", "sample", wide)[1]


def test_texts_stay_texts(comments, monkeypatch):
    monkeypatch.chdir(comments.parent)
    for texts in (["sample"], ["-"], ["."], ["see the attached a.csv"], ["comments.csv", "is empty"], ["x" * 5000]):
        assert [text for _, text in open_table(texts, {}).texts()] == texts
    with pytest.raises(AbsaError, match=r"lables\.csv: no such file"):
        open_table(["comments.csv", "lables.csv"], {})


def test_a_persons_labels_replace_a_models(tmp_path, labels):
    rows = [(text, "price", "positive", "model: big-7b", "", "") for text in ("Cold soup!", "cheap")]
    data = [write_csv(tmp_path / "annotated.csv", rows, LABELS), labels]
    assert [one["text"] for one in read_splits(data, None, {})["all"]] == ["cheap", "dear but tasty", "cold soup"]
    origins = read_origins(data, {})
    assert [origins[group_id(text)].model for text in ("cheap", "cold soup")] == ["big-7b", None]
    loaded = hf_absa.load_dataset(data)
    assert read_origins(loaded, {}) == origins
    assert provenance_of(loaded) == provenance_of(data)
    assert provenance_of(data).labels == "Of the 3 labelled texts, 1 model-labelled, by big-7b; 2 labelled by a person."


def test_labels_of_unknown_origin_count_as_random():
    (origin,) = read_origins([{"text": "a", "aspect": "food"}, {"text": "b"}], {}).values()
    assert (origin.is_random, origin.is_known) == (True, False)


def test_remembered_options_apply_where_they_fit(tmp_path, labels):
    remembered = {"text_column": "said", "sheet": "May", "polarity_column": "mood", "rename_labels": {"0": "negative"}}

    def read(data, **layout):
        return [row[:3] for row in all_rows(open_table(data, with_remembered(data, layout, remembered)))]

    path = write_csv(tmp_path / "a.csv", [("a", "b", "0", "1")], ("said", "text", "mood", "stars"))
    assert read(path) == [("a", None, "negative")]
    assert read(path, text_column="text", polarity_column="stars") == [("b", None, "1")]
    assert read([{"text": "a", "label": 0}]) == [("a", None, "0")]
    assert read(labels)[0] == ("dear but tasty", "price", "negative")
    assert open_table(["a"], with_remembered(["a"], {}, remembered)).columns == ["text"]


@pytest.mark.parametrize(("second", "comments"), [("Dhaka", 1), ("", 1), ("Kano", 2)])
def test_the_same_words_from_another_branch_are_another_comment(second, comments):
    rows = [(1, "awful", "food", "negative", "Dhaka"), (2, "awful", "price", "negative", second)]
    table = open_table([dict(zip(("id", *LABELS[:3], "Branch"), row, strict=True)) for row in rows], {})
    assert len(list(labels_for_model(table, *MODEL).comments(table).rows)) == comments


def test_a_models_labels_stay_a_models_when_exported_and_joined(tmp_path):
    rows = [{"text": f"Too dear {word}", "aspect": "price", "labelled_by": "model: big"} for word in "abcdefghijkl"]
    folder = hf_absa.export_dataset(rows, tmp_path / "exported")
    (own := tmp_path / "own.csv").write_text("text,aspect\nCold soup,food\n")
    for data in ([folder, own], hf_absa.load_dataset([folder, own])):
        assert [group for group, one in read_origins(data, {}).items() if one.is_random] == [group_id("Cold soup")]
