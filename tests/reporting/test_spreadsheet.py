import re
from datetime import UTC, date, datetime
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table
from toys import toy_rows, write_csv

import hf_absa

SHEET = "xl/worksheets/sheet2.xml"
ADDED = ["predicted_food", "predicted_price", "predicted_service", "confidence"]


@pytest.fixture(scope="module")
def model(trained):
    return hf_absa.load(trained())


@pytest.fixture
def book():
    """A title, a header in row 3, a gap, and a second sheet."""
    workbook = openpyxl.Workbook()
    workbook.active.title = "Summary"
    workbook.active["A1"] = 42
    sheet = workbook.create_sheet("Kano's")
    rows = [["Survey"], [], ["text", "phone", "length"], ["rice great", 1711223344, "=LEN(A4)"], []]
    for row in [*rows, ["bill awful today.", "post", 0.25]]:
        sheet.append(row)
    sheet["C3"].font = Font(italic=True)
    return workbook


@pytest.fixture
def predict(model, book, tmp_path):
    """Save the book, let `edit` change its sheet's XML, and return the workbook of answers."""

    def run(edit=str):
        book.save(tmp_path / "saved.xlsx")
        saved = parts(tmp_path / "saved.xlsx")
        with ZipFile(tmp_path / "in.xlsx", "w") as archive:
            for name, content in (saved | {SHEET: edit(saved[SHEET].decode())}).items():
                archive.writestr(name, content)
        hf_absa.predict(model, tmp_path / "in.xlsx", output=tmp_path / "out.xlsx")
        return openpyxl.load_workbook(tmp_path / "out.xlsx")

    return run


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def values(cells):
    return [cell.value for cell in cells]


def test_the_persons_workbook_is_kept(book, predict, model, tmp_path):
    own = book["Kano's"]
    own["B4"].number_format, own["C6"].number_format = "00000000000", "0%"
    own["B6"].hyperlink, own["A4"].comment = "https://example.com/post", Comment("checked", "me")
    chart = BarChart()
    chart.add_data(Reference(own, 3, 4, 3, 6))
    own.add_chart(chart, "K2")
    sheet = predict(lambda xml: re.sub(r"</f><v ?/>|</f><v></v>", "</f><v>10</v>", xml))["Kano's"]

    assert values(sheet[3]) == ["text", "phone", "length", *ADDED]
    score = pytest.approx(model("rice great")[0]["score"], abs=2e-4)
    assert values(sheet[4]) == ["rice great", 1711223344, "=LEN(A4)", "positive", None, None, score]
    assert values(sheet[6])[3:6] == [None, "negative", None]
    assert [sheet[cell].number_format for cell in ("B4", "C6", "G4")] == ["00000000000", "0%", "0%"]
    assert (sheet["B6"].hyperlink.target, sheet["A4"].comment.text) == ("https://example.com/post", "checked")
    assert (sheet["D3"].font.italic, sheet.freeze_panes, sheet.auto_filter.ref) == (True, None, None)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)["Kano's"]["C4"].value == 10
    before, after = parts(tmp_path / "in.xlsx"), parts(tmp_path / "out.xlsx")
    for part in ("xl/charts/chart1.xml", "xl/drawings/drawing1.xml", "xl/worksheets/sheet1.xml"):
        assert after[part] == before[part]


def test_our_columns_are_visible_among_hidden_and_formatted_ones(book, predict):
    own = book["Kano's"]
    own.column_dimensions.group("C", "Z", hidden=True)
    own["D4"].fill = own["Z4"].fill = PatternFill("solid", fgColor="FFFF00")
    sheet = predict()["Kano's"]
    assert [(run.min, run.max) for run in sheet.column_dimensions.values() if run.hidden] == [(3, 3), (8, 26)]
    assert (sheet["D4"].value, sheet["Z4"].fill.fgColor.rgb) == ("positive", "00FFFF00")


def test_our_columns_cover_no_formula_that_has_yet_to_be_calculated(book, predict):
    book["Kano's"]["E6"] = "=1+1"
    sheet = predict()["Kano's"]
    assert (sheet["E6"].value, values(sheet[3])[5:]) == ("=1+1", ADDED)


def test_a_filter_takes_in_our_columns_so_that_sorting_moves_them(book, predict):
    book["Kano's"].auto_filter.ref = "A3:C6"
    assert predict()["Kano's"].auto_filter.ref == "A3:G6"


def test_so_does_an_excel_table_whose_names_must_differ_in_more_than_case(book, predict):
    book["Kano's"]["C3"] = "Confidence"
    book["Kano's"].add_table(Table(displayName="Answers", ref="A3:C6"))
    sheet = predict()["Kano's"]
    assert (sheet.tables["Answers"].ref, sheet["G3"].value) == ("A3:G6", "confidence_2")
    assert sheet.tables["Answers"].column_names == values(sheet[3])


def test_a_sheet_with_prefixed_tags_and_unnumbered_cells(predict):
    def edit(xml):
        return re.sub(r"<(/?)(?=\w)", r"<\1x:", re.sub(r'<c r="\w+"', "<c", xml)).replace("xmlns=", "xmlns:x=")

    assert values(predict(edit)["Kano's"][6])[:5] == ["bill awful today.", "post", 0.25, None, "negative"]


def test_joining_workbooks_says_what_is_not_kept(model, book, tmp_path, caplog):
    files = [tmp_path / "a.xlsx", tmp_path / "b.xlsx"]
    for file in files:
        book.save(file)
    hf_absa.predict(model, files, output=tmp_path / "out.xlsx")
    assert "not the formats, links, formulas" in caplog.text
    assert values(openpyxl.load_workbook(tmp_path / "out.xlsx").active["D"])[1:] == ["positive", None] * 2


def test_a_new_workbook_is_ready_to_send(model, tmp_path):
    odd = ["a\uffff\x0b<&>\r\n", date(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC), 10**18, float("nan"), True, [1]]
    rows = [{"text": "rice great today. " * 9, "odd": value} for value in odd]
    hf_absa.predict(model, rows, output=tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (values(sheet[1]), sheet["A1"].font.bold) == (["text", "odd", *ADDED], True)
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:F8")
    assert (sheet.column_dimensions["A"].width, sheet["A2"].alignment.wrap_text) == (60, True)
    assert values(sheet["B"])[1:] == [
        *("a_xFFFF__x000B_<&>\r\n", datetime(2024, 1, 2), "2024-01-02 00:00:00+00:00", str(10**18), None, True, "[1]")
    ]


def test_the_summary_has_the_counts_and_margins_of_summarize(model, tmp_path):
    rows = [(f"{text} sosai", *(labels if n % 3 else ("", ""))) for n, (text, *labels) in enumerate(toy_rows(60, 5))]
    source = write_csv(tmp_path / "in.csv", rows)
    hf_absa.predict(model, source, output=tmp_path / "out.xlsx")
    header, *sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Summary"].values
    expected = sorted(hf_absa.summarize(model, source), key=lambda row: -row["count"])
    assert [dict(zip(header[:5], row, strict=False)) for row in sheet[:6]] == expected
    assert expected[0]["low"] < expected[0]["high"]
    assert any("95% margins" in (row[0] or "") for row in sheet[6:])


def test_our_summary_takes_no_sheet_of_theirs_and_the_output_can_be_read_again(predict, model, tmp_path):
    workbook = predict()
    assert (workbook.sheetnames, workbook["Summary"]["A1"].value) == (["Summary", "Kano's", "Summary 2"], 42)
    assert any("unchecked" in (note or "") for note in values(workbook["Summary 2"]["A"]))
    assert [row["predicted_food"] for row in hf_absa.predict(model, tmp_path / "out.xlsx")] == ["positive", None]
