import csv
import json
import tracemalloc
from datetime import date

import openpyxl
import pyarrow as pa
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
            ["3", "'=bill awful today.", "@x", "a\nb", "", "negative", ""],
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


def test_parquet_keeps_its_types(trained, tmp_path):
    table = pa.table(
        {"n": pa.array([1, None], pa.int8()), "text": ["rice great", None], "day": [date(2024, 1, 2), None]}
    )
    pq.write_table(table, tmp_path / "in.parquet")
    hf_absa.predict(trained(), tmp_path / "in.parquet", output=tmp_path / "out.parquet", evidence=True)
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("aspects").equals(table)


def test_a_column_of_mixed_types_becomes_text_in_parquet(trained, tmp_path):
    hf_absa.predict(trained(), [{"text": "a", "id": 1}, {"text": "b", "id": "x"}], output=tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == ["1", "x"]


def test_evidence_gets_its_own_columns(trained, tmp_path):
    hf_absa.predict(trained(), ["bill awful today."], output=tmp_path / "out.csv", evidence=True)
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert "bill" in row["evidence_price"]
    assert not row["evidence_food"]


def test_too_long_a_text_is_refused_by_row_before_the_model_loads(tmp_path):
    with pytest.raises(hf_absa.AbsaError, match=r"in.csv, row 3.*limit is 100,000"):
        hf_absa.predict("absent", write_csv(tmp_path / "in.csv", [["a"], ["a" * 100_001]], ["text"]))


def test_it_streams(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_absa.inference.rows._CHUNK_ROWS", 500)
    analyzer = hf_absa.load(trained("stacked-cae"))

    def peak(rows):
        source = write_csv(tmp_path / "in.csv", [[number, "rice great"] for number in range(rows)], ["id", "text"])
        tracemalloc.start()
        hf_absa.predict(analyzer, source, output=tmp_path / "out.jsonl")
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        ids = [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        assert ids == list(map(str, range(rows)))
        return peak

    assert peak(2000) * 1.5 > peak(20_000)


def test_a_failure_midway_leaves_the_old_output(trained, tmp_path, monkeypatch):
    (tmp_path / "out.csv").write_text("mine")
    monkeypatch.setattr("hf_absa.inference.analyzer.decode", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        hf_absa.predict(trained(), ["rice"], output=tmp_path / "out.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
