import openpyxl
import pytest
from toys import save_tiny_starter, write_csv

import hf_absa
from hf_absa import AbsaError
from hf_absa.commands import report as module
from hf_absa.reporting import page_data
from hf_absa.reporting import sampling as examples
from hf_absa.reporting.comments import Comment
from hf_absa.reporting.privacy import identifies_people
from hf_absa.reporting.tones import tones_of
from hf_absa.tables.table import Table

HEADER = ("Comment", "Date", "Branch")
ROWS = [
    ("bill awful today.", "01/02/2024", "Kano"),
    ("দাম খারাপ আজ.", "13/02/2024", "ঢাকা"),
    ("farashi muni sosai.", "13/02/2024", "Kano"),
    ("rice great today.", "yesterday", "ঢাকা"),
    ("staff awful again.", "14/02/2024", "Kano"),
    (" ", "14/02/2024", "Kano"),
]


def test_export(page, tmp_path):
    found = page(ROWS, HEADER)
    for words in (
        "The most complaints are about price unchecked 3 of 5 comments (60%) complain about it.",
        "Next: service 1. In all, 80%",
        "The counts are unchecked",
        "01/02 read as 1 February. Left out: 1 comment with no readable date.",
        "Left out: 1 row with no text.",
        "covers all 5 comments",
    ):
        assert words in found.words
    assert {one["name"]: one["comments"] for one in found.data["periods"] if one["comments"]} == {
        "2024-02-01": 1,
        "2024-02-13": 2,
        "2024-02-14": 1,
    }
    assert "There are labels" not in found.words
    assert str(tmp_path.parent) not in found.source


def test_models_of_one_task(page, trained):
    assert "80% of the comments are complaints" in page(ROWS, HEADER, trained(task="polarity")).words
    words = page(ROWS, HEADER, trained(task="aspect")).words
    assert "The most comments are about price" in words
    assert "cannot tell which comments are complaints" in words


def test_other_polarity_names(page, renamed):
    assert "most complaints are about price" in page(ROWS, HEADER, renamed(polarities=["খারাপ", "ভালো"])).words
    assert "cannot tell which comments are complaints" in page(ROWS, HEADER, renamed(polarities=["0", "1"])).words
    assert "commonest polarity is a" in page(ROWS, HEADER, renamed("polarity", polarities=["a", "b"])).words
    assert tones_of(["1", "0", "-1"]) == {"-1": "negative", "0": "neutral", "1": "positive"}
    assert tones_of(["very negative", "not bad"]) == {"very negative": "negative", "not bad": "other"}


@pytest.mark.parametrize("data", [[], ["", " "], [{"text": None, "date": "2024-01-01"}]])
def test_nothing_to_report(page, data):
    assert "no comments to report on" in page(data).words


@pytest.mark.parametrize(("name", "content"), [("a.csv", "text,date\n"), ("a.txt", ""), ("a.jsonl", "")])
def test_empty_files(page, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert "no comments to report on" in page(tmp_path / name).words


def test_columns_of_many_values_are_capped_and_only_on_request(page):
    rows = [{"text": "rice great", "user": f"u{n}", "stars": 5.0 - n % 5} for n in range(300)]
    assert list(page(rows).groups) == ["stars"]
    assert list(page(rows).groups["stars"]) == ["1", "2", "3", "4", "5"]
    found = page(rows, by="User")
    assert list(found.groups) == ["user", "stars"]
    assert found.groups["user"]["(280 others)"] == 280


def test_examples_are_bounded_but_a_rare_label_keeps_its_own(page, monkeypatch):
    monkeypatch.setattr(examples, "MOST_COMMENTS", 30)
    texts = [*(f"rice great {'today ' * (n % 5)}.{' ' * n}" for n in range(200)), "staff awful again."]
    found = page(texts)
    assert found.data["comments"][0]["text"] == "staff awful again."
    assert "covers 30 of the 201 comments" in found.words
    monkeypatch.setattr(page_data, "_COMMENT_BYTES", 1000)
    assert 0 < len(page(texts).data["comments"]) < 15


def test_a_long_text_is_cut_around_its_evidence():
    text = "x" * 5000 + " awful " + "y" * 5000
    evidence = [{"start": 5001, "end": 5006, "text": "awful"}]
    shown = page_data.as_shown(
        Comment(text, [{"aspect": "a", "polarity": "b", "score": 1, "evidence": evidence}]), Table("", [], [], {})
    )
    [[start, end]] = shown["findings"][0][3]
    assert (shown["text"][start:end], len(shown["text"])) == ("awful", 2002)


def test_half_a_character_outside_the_text(page):
    assert "Musa?" in page([{"text": "rice great", "user": "Musa\ud83d"}], by="user").groups["user"]


def test_bad_options_write_nothing(page, trained, tmp_path):
    with pytest.raises(AbsaError, match="no column named 'city'"):
        page(ROWS, HEADER, by=["city"])
    with pytest.raises(AbsaError, match=r"export.csv, row 2: .*day_first=True"):
        page(ROWS[:1], HEADER)
    with pytest.raises(AbsaError, match=r"\.html"):
        module.report(trained(), ["rice"], output=tmp_path / "report.pdf")
    assert [file.name for file in tmp_path.iterdir()] == ["export.csv"]


def test_only_the_main_process_writes(page, monkeypatch):
    monkeypatch.setattr(module, "is_main_process", lambda: False)
    assert not page(ROWS, HEADER).path.exists()


def test_fifty_aspects(page, quick, tmp_path):
    rows = [(f"rice {n}", f"topic {n % 50}", ("positive", "negative")[n // 50 % 2]) for n in range(300)]
    file = write_csv(tmp_path / "many.csv", rows)
    hf_absa.train(file, tmp_path / "model", **quick)
    model = hf_absa.load(tmp_path / "model")
    header = ("text", "aspect", "polarity", "labelled_by")
    model.config.threshold = 1e-6  # every aspect is found in every text
    found = page([("bill awful", "topic 1", "negative", "model: big")], header, model)
    assert "42 more" in found.words
    for part in found.words.split("Aspect confusion"):
        assert all(f"topic {n} " in part for n in range(50))


def test_finding_nothing_is_not_good_news(page):
    assert "found nothing in these comments" in page(["..."]).words
    assert "found no complaints" in page(["rice great today."]).words


def test_comments_with_no_aspect_are_counted(page):
    assert "No aspect was found in 1 comment (50%)" in page(["bill awful today.", "really again."]).words


@pytest.mark.parametrize("kind", ["trf-bert", "stacked-cae"])
def test_every_finding_has_evidence(page, trained, kind):
    comments = page([f"bill awful {'today ' * number}" for number in range(40)], model=trained(kind)).data["comments"]
    evidence = [finding[3] for comment in comments for finding in comment["findings"]]
    assert evidence
    assert all(evidence)


def test_comments_that_the_model_cannot_read_are_counted_apart(page, trained):
    found = page(["bill awful today.", "rice great today.", "Очень плохо"], model=trained("stacked-cae"))
    assert "The model could not read 1 comment (33%)" in found.words
    assert "No aspect was found" not in found.words


def test_only_an_earlier_report_is_replaced(page, tmp_path):
    (tmp_path / "report.html").write_text("<title>Report on my holiday</title>")
    with pytest.raises(AbsaError, match="already exists"):
        page(["rice great."])
    assert "holiday" in (tmp_path / "report.html").read_text()
    assert "rice" in page(["rice great."], overwrite=True).source
    assert "bill" in page(["bill awful."]).source


def test_several_files(page, tmp_path):
    files = [write_csv(tmp_path / f"{name}.csv", ROWS[1:3], HEADER) for name in "ab"]
    found = page(files)
    assert "a.csv and b.csv · 4 comments" in found.words
    assert {one["row"] for one in found.data["comments"]} == {f"{a}.csv, row {row}" for a in "ab" for row in (2, 3)}
    assert str(tmp_path) not in found.source


def test_the_models_layout_is_remembered(page, quick_for, tmp_path):
    rows = [(f"rice {word} {n}", "food", word) for n in range(15) for word in ("positive", "negative")]
    file = write_csv(tmp_path / "train.csv", rows, ("words", "aspect", "polarity"))
    hf_absa.train(file, tmp_path / "model", text_column="words", **quick_for("stacked-cae"))
    found = page([("rice positive", "some other sentence")], ("words", "comment"), tmp_path / "model")
    assert [one["text"] for one in found.data["comments"]] == ["rice positive"]


def test_hidden_and_personal_columns_only_on_request(page, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["text", "margin", "date", "reply to", "Customer", "Branch name"])
    for n in range(8):
        row = [f"secret{n % 2}", f"2024-01-0{n + 1}", f"u{n % 2}@example.com", f"Ngozi{n % 2}", f"Kano{n % 2}"]
        workbook.active.append(["bill awful today.", *row])
    for letter in "BC":
        workbook.active.column_dimensions[letter].hidden = True
    workbook.save(file := tmp_path / "export.xlsx")
    found = page(file)
    assert list(found.groups) == ["Branch name"]
    assert not any(word in found.source for word in ("secret", "2024-01", "example.com", "Ngozi"))
    assert list(page(file, by=["margin", "Customer"]).groups) == ["margin", "Customer", "Branch name"]


@pytest.mark.parametrize("name", ["Name", "username", "authorDisplayName", "Served by", "গ্রাহকের নাম", "Suna", "Phone"])
def test_personal_columns(name):
    assert identifies_people(name, ["a", "b"])


@pytest.mark.parametrize("name", ["Branch", "product_name", "Customer type", "Phone brand", "শাখার নাম", "stars"])
def test_impersonal_columns(name):
    assert not identifies_people(name, ["Dhaka", "Kano", "2024-01-31"])


THEMED = [f"{start} {'today ' * n}." for start in ("bill awful", "farashi muni", "really again") for n in range(16)]


def test_themes_within_complaints_and_among_the_rest(page):
    found = page(THEMED, themes=None)
    assert "Complaints about price 32 comments" in found.words
    assert "Covered by no aspect 16 comments" in found.words
    complaints, others = (
        {theme for one in found.data["comments"] if bool(one["findings"]) == wanted for theme in one.get("themes", [])}
        for wanted in (True, False)
    )
    assert complaints.isdisjoint(others)
    assert complaints | others == set(range(len(found.data["themes"])))


def test_themes_start_no_download(page, tmp_path, monkeypatch):
    starter = save_tiny_starter(tmp_path / "starter.safetensors", "someone/not-downloaded")
    monkeypatch.setattr("hf_absa.starter.adapter.STARTER_FILE", starter)
    assert "The themes are missing" in page(THEMED, themes=None).words
    with pytest.raises(AbsaError, match="Cannot load the encoder"):
        page(THEMED, themes=True)
