import openpyxl
import pytest

from hf_absa import AbsaError
from hf_absa.data.labels import labelled_rows
from hf_absa.tables.readers import read_table

CLEAN = 'text,aspect,polarity\n"ভালো, খুব",food,positive\nnan,price,negative\n007,none,\n'
ROWS = [("ভালো, খুব", "food", "positive"), ("nan", "price", "negative"), ("007", "none", None)]
SEMICOLONS = "text;aspect;polarity\nভালো, খুব;food;positive\nnan;price;negative\n007;none;\n"


def read(tmp_path, content, name="data.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, options)


def triples(table):
    return [row[:3] for row in labelled_rows(table)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        "Comments\nExported today, by us\n\n" + CLEAN,
        CLEAN.replace("text,aspect,polarity", " Review ,CATEGORY,Sentiment").replace("food", " Food"),
        CLEAN.replace("text,aspect,polarity", "text, aspect, polarity").replace(",food", ', "food"'),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert triples(read(tmp_path, content)) == ROWS


def test_xlsx_with_a_title_and_a_sheet_of_notes(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in [["Reviews"], [], ["Text", "Aspect", "Polarity"], *ROWS]:
        sheet.append(row)
    workbook.save(tmp_path / "data.xlsx")
    assert triples(read_table(tmp_path / "data.xlsx")) == ROWS
    workbook.active.append(["text"])
    workbook.save(tmp_path / "data.xlsx")
    with pytest.raises(AbsaError, match=r"sheets 'Sheet', 'Sheet1'.*sheet="):
        read_table(tmp_path / "data.xlsx")
    assert triples(read_table(tmp_path / "data.xlsx", {"sheet": "sheet1"})) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "text\r\n\r\none, two\n", ["text", "", "one, two"]),
        ("a.txt", "id\ttext\n1\tone\n", ["one"]),
        ("a.csv", "text\none, two\n", ["one, two"]),
        ("a.tsv", 'text\tid\n"so" good\t1\n', ['"so" good']),
        ("a.tsv", 'text\tid\n"so\t1\ngood"\t2\n', ['"so', 'good"']),
        ("a.csv", 'text,id\n"two\r\nlines",1\n', ["two\r\nlines"]),
        ("a.jsonl", '{"text": "a\u2028b"}\n\n{"text": null}\n', ["a\u2028b", ""]),
    ],
)
def test_texts(tmp_path, name, content, texts):
    assert [text for _, text in read(tmp_path, content, name).texts()] == texts


def test_text_column_option(tmp_path):
    assert list(read(tmp_path, "text,Ra'ayi\na,b\n", text_column="ra'ayi").texts()) == [(2, "b")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "no rows"),
        ("a.csv", "id;said\n1;x\n", "no text column among 'id', 'said'.*text_column="),
        ("a.csv", "review,comment\na,b\n", "'review' and 'comment'.*text_column="),
        ("a.csv", "text,label\nok,good\nok, but slow,bad\n", "row 3: 3 cells"),
        ("a.csv", 'text,label\n"ok,good\nfine,good\n', "row 2: .*quotation mark"),
        ("a.csv", "text,label\ncafé,good\n".encode("cp1252"), "line 2: not Unicode"),
        ("a.csv", "text,stars\nok,5\n", "no aspect or polarity labels"),
        ("a.xlsx", "text", "not an xlsx"),
        ("a.parquet", "text", "not a Parquet"),
        ("a.jsonl", '{"text": "a"}\n{oops\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"text": "\\ud83d"}\n', "line 1: .*half"),
        (
            "a.jsonl",
            '{"text": "b", "polarity": "ok"}\n{"text": "a", "polarity": {"a": [1]}}\n',
            "row 2: a label must be",
        ),
        ("a.pdf", "text", "cannot read this kind"),
    ],
)
def test_errors_name_file_and_cause(tmp_path, name, content, message):
    with pytest.raises(AbsaError, match=f"{name}.*{message}"):
        labelled_rows(read(tmp_path, content, name))
