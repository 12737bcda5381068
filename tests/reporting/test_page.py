import pytest
from toys import write_csv

import hf_absa
from hf_absa import AbsaError
from hf_absa.commands import report as module
from hf_absa.reporting import rendering
from hf_absa.reporting import sampling as examples
from hf_absa.reporting.tones import tones_of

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
        "The most complaints are about price 3 of 5 comments (60%) complain about it. Next: service (1). In all, 80%",
        "Kano 3 comments 3 negative 100% complain about price (2), service (1)",
        "01/02 read as 1 February. Left out: 1 comment with no readable date.",
        "Left out: 1 row with no text.",
        "covers all 5 comments",
    ):
        assert words in found.words
    assert {name: count for name, count, _ in found.data["periods"] if count} == {
        "2024-02-01": 1,
        "2024-02-13": 2,
        "2024-02-14": 1,
    }
    assert "Scored" not in found.words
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
    assert page(rows).data["columns"] == [["stars", ["1", "2", "3", "4", "5"]]]
    found = page(rows, by="User")
    assert [name for name, _ in found.data["columns"]] == ["user", "stars"]
    assert "(280 others) 280 comments" in found.words


def test_examples_are_bounded_but_a_rare_label_keeps_its_own(page, monkeypatch):
    monkeypatch.setattr(examples, "MOST_COMMENTS", 30)
    monkeypatch.setattr(module, "EVIDENCE_SECONDS", 0)
    texts = [*(f"rice great {'today ' * (n % 5)}.{' ' * n}" for n in range(200)), "staff awful again."]
    found = page(texts)
    assert found.data["comments"][0]["text"] == "staff awful again."
    assert "covers 30 of the 201 comments" in found.words
    assert "marked in 8 of them" in found.words
    monkeypatch.setattr(rendering, "_EXAMPLE_BYTES", 1000)
    assert 0 < len(page(texts).data["comments"]) < 15


def test_a_long_text_is_cut_around_its_evidence():
    text = "x" * 5000 + " awful " + "y" * 5000
    evidence = [{"start": 5001, "end": 5006, "text": "awful"}]
    shown = examples.as_shown(
        examples.Comment(text, [{"aspect": "a", "polarity": "b", "score": 1, "evidence": evidence}])
    )
    [[start, end]] = shown["findings"][0][3]
    assert (shown["text"][start:end], len(shown["text"])) == ("awful", 1002)


def test_half_a_character_outside_the_text(page):
    assert "Musa?" in page([{"text": "rice great", "user": "Musa\ud83d"}], by="user").words


def test_bad_options_write_nothing(page, trained, tmp_path):
    with pytest.raises(AbsaError, match="no column named 'city'"):
        page(ROWS, HEADER, by=["city"])
    with pytest.raises(AbsaError, match=r"export.csv, row 2: .*--day-first"):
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
    model.config.threshold = 1e-6  # every aspect is found in every text
    found = page([("bill awful", "topic 1", "negative")], ("text", "aspect", "polarity"), model)
    assert "42 more" in found.words
    for part in found.words.split("Aspect confusion"):
        assert all(f"topic {n} " in part for n in range(50))


def test_finding_nothing_is_not_good_news(page):
    assert "found nothing in these comments" in page(["..."]).words
    assert "found no complaints" in page(["rice great today."]).words
