import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from toys import write_csv

import hf_absa

HEADER = ["id", "text", "aspects", "predicted_food"]
ROWS = [["007", "খাবার ভালো", "mine", "mine"], ["-5", "", "", ""], ["3", "=bill awful today.", "@x", "a\nb"]]


@pytest.fixture
def predict(trained, tmp_path):
    def run(name):
        hf_absa.predict(trained(), write_csv(tmp_path / "in.csv", ROWS, HEADER), output=tmp_path / name)
        return tmp_path / name

    return run


def test_nested_formats_keep_every_row_and_column(predict):
    records = [json.loads(line) for line in predict("out.jsonl").read_text("utf-8").splitlines()]
    assert [[record[name] for name in HEADER] for record in records] == ROWS
    assert [[one["aspect"] for one in record["aspects_2"]] for record in records] == [["food"], [], ["price"]]
    assert pq.read_table(predict("out.parquet")).to_pylist() == records


def test_csv_opens_safely_in_excel(predict):
    with predict("out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["\ufeffid", *HEADER[1:], "predicted_food_2", "predicted_price", "predicted_service"],
            [*ROWS[0], "positive", "", ""],
            [*ROWS[1], "", "", ""],
            ["3", "'=bill awful today.", "'@x", "a\nb", "", "negative", ""],
        ]


def test_xlsx_holds_no_formula(predict):
    sheet = openpyxl.load_workbook(predict("out.xlsx")).active
    assert (sheet["B4"].value, sheet["B4"].data_type, sheet["A2"].value) == ("=bill awful today.", "s", "007")


@pytest.mark.parametrize(("name", "message"), [("in.csv", "is the input file"), ("out.pdf", "ends in one of")])
def test_bad_output_is_refused(predict, name, message):
    with pytest.raises(hf_absa.AbsaError, match=message):
        predict(name)


def test_header_alone_is_kept(trained, tmp_path):
    hf_absa.predict(trained(), write_csv(tmp_path / "in.csv", [], ["text"]), output=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("text,predicted_food")
