import csv
import json
import shutil
import tracemalloc
from datetime import date

import openpyxl
import pandas as pd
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
        source = write_csv(tmp_path / "in.csv", ROWS, HEADER)
        hf_absa.predict(trained(), source, output=tmp_path / name, overwrite=True)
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
        hf_absa.predict(analyzer, source, output=tmp_path / "out.jsonl", overwrite=True)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        ids = [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        assert ids == list(map(str, range(rows)))
        return peak

    assert peak(2000) * 1.5 > peak(20_000)


def test_a_failure_midway_leaves_the_old_output(trained, tmp_path, monkeypatch):
    (tmp_path / "out.csv").write_text("mine")
    monkeypatch.setattr("hf_absa.inference.analyzer.Analyzer.__call__", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        hf_absa.predict(trained(), ["rice"], output=tmp_path / "out.csv", overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_existing_output_is_replaced_only_on_request(trained, tmp_path, cli):
    (output := tmp_path / "labelled.csv").write_text("mine")
    arguments = ["predict", trained(), "--text", "rice great", "--output", output]
    status, _, error = cli(*arguments)
    assert (status, output.read_text()) == (1, "mine")
    assert "--overwrite" in error
    assert cli(*arguments, "--overwrite")[0] == 0
    assert "rice great" in output.read_text("utf-8")


def test_a_frame_comes_back_with_its_index_and_types(trained):
    columns = {"features": pd.array([1, None, 3], "Int8"), "text": ["rice great", None, "bill awful today."]}
    frame = pd.DataFrame(columns, index=pd.Index(["b", "a", "b"], name="id"))
    result = hf_absa.predict(trained(), frame, as_frame=True)
    pd.testing.assert_frame_equal(result[["features", "text"]], frame)
    assert result["predicted_price"].fillna("").tolist() == ["", "", "negative"]
    assert result["aspects"].tolist() == [record["aspects"] for record in hf_absa.predict(trained(), frame)]
    assert hf_absa.predict(trained(), frame["text"], as_frame=True).index.equals(frame.index)
    assert hf_absa.predict(trained(), ["rice great"], as_frame=True).loc[0, "predicted_food"] == "positive"


def test_several_files_are_one_and_none_can_be_the_output(trained, tmp_path, cli):
    first = write_csv(tmp_path / "a.csv", [["rice great", "Kano"]], ["text", "branch"])
    second = write_csv(tmp_path / "b.csv", [["bill awful today."]], ["review"])
    records = list(map(json.loads, cli("predict", trained(), first, second)[1].splitlines()))
    assert [(one["branch"], one["aspects"][0]["aspect"]) for one in records] == [("Kano", "food"), (None, "price")]
    assert "is the input file" in cli("predict", trained(), first, second, "--output", second, "--overwrite")[2]


def test_it_says_how_many_texts_got_no_answer(trained, tmp_path, cli):
    texts = ["rice great", "today really again.", "", "这家餐厅的服务很差", "bill awful today."]
    source = write_csv(tmp_path / "in.csv", enumerate(texts), ["id", "text"])
    error = cli("predict", trained(), source)[2]
    assert "Of 4 texts, 1 got no aspect, and the model could not read 1. Rows with no text: 1." in error
    assert "in.csv, row 5" in error


def test_the_models_layout_applies_where_it_fits(trained, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    record = json.loads((folder / "training.json").read_text("utf-8"))
    (folder / "training.json").write_text(json.dumps(record | {"layout": {"text_column": "Q2"}}))
    source = write_csv(tmp_path / "in.csv", [["rice great", "bill awful today."]], ["text", "Q2"])
    assert hf_absa.predict(folder, source)[0]["aspects"][0]["aspect"] == "price"
    assert hf_absa.predict(folder, source, text_column="text")[0]["aspects"][0]["aspect"] == "food"
    assert list(hf_absa.predict(folder, ["rice great"])[0]) == ["text", "aspects"]
