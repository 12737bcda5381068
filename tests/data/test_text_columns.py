"""Which cells are the texts."""

import csv
import io
import json
import logging

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from hf_absa import AbsaError
from hf_absa.data.labels import all_rows
from hf_absa.data.opening import open_splits, open_table

ONE, TWO, THREE = TEXTS = ["The bus came late", "ভাড়া অনেক বেশি ছিল", "Direba ya yi kirki"]


def opened(folder, content, name="a.csv", **layout):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return open_table(folder / name, layout)


def texts(table):
    return [text for _, text in table.checked_texts()]


def workbook(folder, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        f"comments,message\n3,{ONE}\n0,{TWO}\n12,{THREE}\n",
        f"review,content\nyes,{ONE}\nno,{TWO}\nyes,{THREE}\n",
        f"tweet,full_text\nhttps://a.example/1,{ONE}\nhttps://a.example/2,{TWO}\nhttps://a.example/3,{THREE}\n",
        f"kind,body\npost,{ONE}\nreview,{TWO}\nreply,{THREE}\n",
        f"id,kind,comment,tag\n1,bug,{ONE},a\n2,feedback,{TWO},label\n3,bug,{THREE},a\n",
        f"id,Comment (optional),review_id\n1,{ONE},r1\n2,{TWO},r2\n3,{THREE},r3\n",
        f"comment author,Customer feedback\nAmina Bello,{ONE}\nRahim Uddin,{TWO}\nAda Obi,{THREE}\n",
        f"Feedback\nid,Customer review\n1,{ONE}\n2,{TWO}\n3,{THREE}\n",
        f"Comments:,3\nExported by:,Amina\nid,comment\n1,{ONE}\n2,{TWO}\n3,{THREE}\n",
        f"# Exported: today\n# Source: the shop\ntext\n{ONE}\n{TWO}\n{THREE}\n",
        f",text\n0,{ONE}\n1,{TWO}\n,text\n2,{THREE}\n",
    ],
)
def test_the_cells_decide(tmp_path, content):
    assert texts(opened(tmp_path, content)) == TEXTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"kind,said\npost,{ONE}\ncomment,{TWO}\nreply,{THREE}\n", "among 'kind', 'said'.*text_column='said'"),
        (f"Ra'ayi\n{ONE}\ncomment\n{TWO}\n", 'among "Ra\'ayi"'),
        (f"Ra'ayi\ntext\n{ONE}\n{TWO}\n", 'among "Ra\'ayi"'),
        (f"yare\tlabel\n{ONE}, {TWO}, {THREE}\tgood\n{TWO}\tbad\n", "among 'yare', 'label'"),
        (f"comments,said\n1,{ONE}\n2,{TWO}\n", "cells of 'comments' are not comments"),
        (f"feedback,said\npositive,{ONE}\nnegative,{TWO}\n", "cells of 'feedback' are not comments"),
        (f"text,message\nyes,{ONE}\nno,{TWO}\n", "'text' and 'message' could each be"),
        (f"review,message\n{ONE},{TWO}\n", "'review' and 'message' could each be"),
        (f"Any other comments?,What went wrong?\n{ONE},{TWO}\n", "could each be"),
        (f"{ONE},good\n{TWO},bad\n{THREE},good\n", "Add a header row"),
        (f"{ONE}.\n{TWO}\n", "Add a header row"),
        ("text,id\na,1,2\nb,1\nc,3,4\n", "row 2: 3 cells.*\n  row 4: 3 cells"),
        (",".join(["text", *map(str, range(1000))]), "1,001 columns; the limit is 1,000"),
    ],
)
def test_a_doubt_is_a_question(tmp_path, content, message):
    with pytest.raises(AbsaError, match=message):
        opened(tmp_path, content)


def test_a_long_name_is_printed_whole_and_works_as_printed(tmp_path):
    name = "What should we change  about the bus service\nthat you used most often this year?"
    content = f'When,"{name}"\n1/2/2026 10:00,{ONE}\n'
    with pytest.raises(AbsaError) as refusal:
        opened(tmp_path, content)
    printed = str(refusal.value).split("text_column='")[1].split("'")[0]
    assert texts(opened(tmp_path, content, text_column=printed)) == [ONE]


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n" + "".join(f"1,{text}\n" for text in TEXTS),
        "".join(f"__label__good {text}\n" for text in TEXTS),
        "".join(json.dumps({"text": text}) + "\n" for text in TEXTS),
        json.dumps({"id": dict(enumerate("abc")), "text": dict(enumerate(TEXTS))}),
    ],
)
def test_a_txt_file_may_be_something_else(tmp_path, content):
    assert texts(opened(tmp_path, content, "a.txt")) == TEXTS


@pytest.mark.parametrize(
    ("content", "message"), [(f"{ONE}\tgood\n{TWO}\tgood\n", "Add a header"), ("The O\nbus B-ASP\n", "CoNLL")]
)
def test_a_txt_files_labels_never_become_part_of_its_texts(tmp_path, content, message):
    with pytest.raises(AbsaError, match=message):
        opened(tmp_path, content, "a.txt")


def test_json(tmp_path):
    tasks = json.dumps([{"id": 1, "data": {"text": text}} for text in TEXTS])
    assert texts(opened(tmp_path, tasks, "a.json")) == TEXTS
    with pytest.raises(AbsaError, match=r"text_column='data\.text'"):
        opened(tmp_path, tasks, "a.json", text_column="data")
    with pytest.raises(AbsaError, match="'text' holds lists or objects"):
        opened(tmp_path, '[{"text": ["a", "b"]}]', "a.json")
    reply = json.dumps({"message": "OK", "errors": [], "data": [{"comment": text} for text in TEXTS]})
    assert texts(opened(tmp_path, reply, "a.json")) == TEXTS
    with pytest.raises(AbsaError, match=r"Save the file as UTF-8"):
        opened(tmp_path, '{"text": "café"}'.encode("cp1252"), "a.jsonl")
    with pytest.raises(AbsaError, match=r"line 1: not valid.*\n  line 3: not valid"):
        opened(tmp_path, '{oops\n{"text": "a"}\n{oops\n', "a.jsonl")


@pytest.mark.parametrize(
    ("stamp", "notice"),
    [("3/14/25, 8:05\u202fPM - ", "Ada: <Media omitted>"), ("[14.03.2025, 20:05:31] ", "Ada: \u200eimage omitted")],
)
def test_a_chat_export(tmp_path, stamp, notice):
    lines = ["Ada added you", f"Ada: {ONE}\n{TWO}", notice, f"+234 800 000 0000: Note: {THREE}"]
    table = opened(tmp_path, "".join(f"{stamp}{line}\n" for line in lines), "chat.txt")
    assert texts(table) == [f"{ONE}\n{TWO}", f"Note: {THREE}"]
    assert "without 2 notices" in table.notes[0]


def test_merged_and_hidden_cells(tmp_path):
    def change(sheet):
        for cells in ("A1:E1", "A3:A5", "B3:B4"):
            sheet.merge_cells(cells)
        sheet.column_dimensions.group("D", "E", hidden=True)

    header = ["Branch", "Comment", "Aspect", "Phone", "Mail"]
    rows = [["Comments"], header, ["Kano", ONE, "time"], [None, None, "staff"], [None, TWO, "price"]]
    table = open_table(workbook(tmp_path, rows, change), {})
    assert [cells[0] for _, cells in table.rows] == ["Kano"] * 3
    assert [(row.row, row.text, row.aspect) for row in all_rows(table)] == [
        (3, ONE, "time"),
        (4, ONE, "staff"),
        (5, TWO, "price"),
    ]
    assert (table.hidden, table.header_row, table.sheet) == ({3, 4}, 2, (tmp_path / "a.xlsx", "Sheet"))


def test_a_header_of_two_rows(tmp_path):
    def change(sheet):
        sheet.merge_cells("A1:A2")
        sheet.merge_cells("B1:C1")

    rows = [["Comment", "Aspects"], [None, "time", "price"], [ONE, "negative"], [TWO, None, "negative"]]
    assert [row.aspect for row in all_rows(open_table(workbook(tmp_path, rows, change), {}))] == ["time", "price"]


def test_cells_far_away(tmp_path):
    def format_far_cells(sheet):
        for address in ("XFD2", "XFD3", "A1048576"):
            sheet[address].font = Font(bold=True)

    rows = [["text"], *([text] for text in TEXTS)]
    table = open_table(workbook(tmp_path, rows, format_far_cells), {})
    assert (table.columns, texts(table)) == (["text"], TEXTS)
    with pytest.raises(AbsaError, match=r"1,000 columns.*XFD3"):
        open_table(workbook(tmp_path, rows, lambda sheet: sheet.cell(3, 16384, "x")), {})


def test_sheets_of_counts_and_hidden_sheets_are_passed_over(tmp_path, caplog):
    def change(sheet):
        for name, rows in (("Totals", [["month", "comments"], ["May", 3]]), ("Old", [["text"], [TWO]])):
            other = sheet.parent.create_sheet(name)
            for row in rows:
                other.append(row)
        other.sheet_state = "hidden"

    path = workbook(
        tmp_path, [["Our buses in May"], [], ["Review", "Sentiment", "Stars"], [ONE, "negative", 1]], change
    )
    with caplog.at_level(logging.INFO, "hf_absa"):
        assert texts(open_table(open_splits(path, {}), {})) == [ONE]
    assert caplog.messages == [
        f"Read {path}: sheet 'Sheet'; header in row 3; texts in 'Review'; polarities in 'Sentiment'; 1 row; "
        "did not read the sheets 'Totals', 'Old'; other columns 'Stars'"
    ]


def test_split_files_with_more_in_their_names(tmp_path):
    for name, text in zip(("bus_train.csv", "dev-v2.csv", "Bus.Test.csv"), TEXTS, strict=True):
        (tmp_path / name).write_text(f"text\n{text}\n", "utf-8")
    for name in ("latest.csv", "~$bus_test.csv"):
        (tmp_path / name).touch()
    found = {name: texts(table) for name, table in open_splits(tmp_path, {}).items()}
    assert found == {"train": [ONE], "validation": [TWO], "test": [THREE]}
    (tmp_path / "taxi_train.csv").touch()
    with pytest.raises(AbsaError, match=r"both bus_train\.csv and taxi_train\.csv"):
        open_splits(tmp_path, {})


def test_a_frame_keeps_its_blank_rows_whatever_its_columns_are_called():
    assert texts(open_table(pd.DataFrame({"features": [1, 2, 3], "text": [ONE, None, "007"]}), {})) == [ONE, "", "007"]


_WORDS = st.sampled_from(["comment", "text", "review", "label", "ভালো", "nan", "3", "a, b", '"so"', "x;y", "one\ntwo"])


@given(
    st.lists(st.tuples(_WORDS, st.lists(_WORDS, min_size=1, max_size=5).map(" ".join)), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([[], [["Comments"]], [["Our export"], []]]),
)
def test_no_cell_displaces_the_header_or_loses_a_row(tmp_path_factory, rows, delimiter, title):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([*title, ["kind", "text"], *rows])
    table = opened(tmp_path_factory.getbasetemp(), content.getvalue())
    assert [tuple(cells) for _, cells in table.rows] == rows


@given(
    st.lists(
        st.sampled_from([*'\n\n,,\t"[]{}():;#1 \x00', "text", "label", "aspect", "####", "$T$", "positive"]),
        max_size=30,
    ),
    st.sampled_from(["", "text,label\n", "text,aspect,polarity\n"]),
    st.sampled_from(["csv", "tsv", "txt", "json", "jsonl", "xml"]),
)
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, pieces, header, suffix):
    refusal = f"a.{suffix}"
    try:
        all_rows(opened(tmp_path_factory.getbasetemp(), header + "".join(pieces), f"a.{suffix}"))
    except AbsaError as error:
        refusal = str(error)
    assert f"a.{suffix}" in refusal


def test_a_post_that_repeats_beside_its_comments_is_asked_about(tmp_path):
    content = "message,comment_message\n" + "".join(f"Try our new route today,{text}\n" for text in TEXTS)
    with pytest.raises(AbsaError, match="'message' and 'comment_message' could each be"):
        texts(opened(tmp_path, content))


def test_the_owners_reply_is_not_the_comment(tmp_path):
    with pytest.raises(AbsaError, match="no text column"):
        texts(opened(tmp_path, "Ra'ayi,Reply message\nTsada,Thank you for writing\nKyau,We are glad of it\n"))


def test_messages_copied_out_of_whatsapp(tmp_path):
    table = opened(tmp_path, "".join(f"[9:00 AM, 01/02/2026] Ada: {text}\n" for text in TEXTS), "a.txt")
    assert [cells for _, cells in table.rows] == [["01/02/2026", "9:00 AM", "Ada", text] for text in TEXTS]
