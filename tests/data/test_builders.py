import csv
import functools
import hashlib
import http.server
import re
import runpy
import threading
from pathlib import Path

import datasets
import openpyxl
import pytest
from sklearn.metrics import cohen_kappa_score
from toys import toy_rows

from hf_absa import AbsaError, load_dataset
from hf_absa.data.builders import Restaurant
from hf_absa.data.hausa import ASPECTS_FILE
from hf_absa.data.opening import open_table
from hf_absa.data.origins import read_origins
from hf_absa.data.schema import label_names
from hf_absa.data.sources import Source
from hf_absa.text.normalization import group_id


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """Serve a stand-in for Restaurant's workbook on loopback, and return its path."""
    workbook = openpyxl.Workbook()
    for row in [("Text", "Category", "Polarity"), *toy_rows(40), ("so-so", "food", "conflict")]:
        workbook.active.append(row)
    workbook.save(file := tmp_path / "R.xlsx")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        source = Source(url, "restaurant/R.xlsx", hashlib.sha256(file.read_bytes()).hexdigest())
        monkeypatch.setattr(Restaurant, "sources", {"all": source})
        monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("HF_ABSA_DATA_DIR", raising=False)
        yield file
        server.shutdown()


def test_download_is_checked_and_cached(origin):
    good = origin.read_bytes()
    origin.write_bytes(b"something else")
    with pytest.raises(AbsaError, match="wrong checksum"):
        load_dataset("restaurant")
    origin.write_bytes(good)
    first = load_dataset("restaurant")
    assert {"text": "so-so", "aspects": [{"aspect": "food", "polarity": "neutral"}]} in first["train"].to_list()
    origin.unlink()
    assert load_dataset("restaurant")["test"].to_list() == first["test"].to_list()


def test_failure_says_what_to_get_and_where_to_put_it(origin):
    origin.unlink()
    with pytest.raises(AbsaError, match=r"Get http.*R.xlsx.*FOLDER/restaurant/R.xlsx.*HF_ABSA_DATA_DIR"):
        load_dataset("restaurant")


def test_altered_local_copy_is_refused(origin, tmp_path, monkeypatch):
    (tmp_path / "restaurant").mkdir()
    (tmp_path / "restaurant/R.xlsx").write_bytes(b"edited")
    monkeypatch.setenv("HF_ABSA_DATA_DIR", str(tmp_path))
    with pytest.raises(AbsaError, match="checksum differs"):
        load_dataset("restaurant")


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(
    ("name", "sizes", "fingerprint"),
    [
        ("cricket", [1883, 268, 532], "68760d08"),
        ("restaurant", [1200, 171, 340], "a3759347"),
        ("hausa", [1858, 263, 531], "f6252074"),
    ],
)
def test_real_data_and_its_parquet_folder(name, sizes, fingerprint, tmp_path, monkeypatch):
    data = load_dataset(name)
    assert [len(split) for split in data.values()] == sizes
    groups = [set(map(group_id, split["text"])) for split in data.values()]
    assert sum(map(len, groups)) == len(set().union(*groups))
    assert hashlib.sha256("".join(sorted(groups[2])).encode()).hexdigest()[:8] == fingerprint, "the test split moved"
    assert {one["polarity"] for row in data["train"]["aspects"] for one in row} == {"positive", "negative", "neutral"}

    monkeypatch.setattr("sys.argv", ["build.py", str(tmp_path)])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(Path(__file__).parents[2] / "dataset_scripts" / name / "build.py"), run_name="__main__")
    for opened in (datasets.load_dataset(str(tmp_path)), load_dataset(tmp_path)):
        assert {key: split.to_list() for key, split in opened.items()} == {
            key: split.to_list() for key, split in data.items()
        }


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(
    ("name", "sizes", "aspects", "polarities"),
    [
        ("hausa-polarity", [3133, 445, 894], 0, 3),
        ("afrisenti-hausa", [13583, 2569, 5303], 0, 3),
        ("semeval2014", [2732, 302, 800], 5, 4),
    ],
)
def test_yardsticks(name, sizes, aspects, polarities):
    data = load_dataset(name)
    assert [len(split) for split in data.values()] == sizes
    assert [len(label_names(data["train"].to_list(), field)) for field in ("aspect", "polarity")] == [
        aspects,
        polarities,
    ]


@pytest.mark.usefixtures("real_data")
def test_hausa_has_no_html_and_says_who_labelled_it():
    data = load_dataset("hausa")
    assert not [text for split in data.values() for text in split["text"] if re.search(r"<br|<a |&#39;|&quot;", text)]
    assert "model-labelled" in data.provenance.labels
    assert {origin.is_random for origin in read_origins(data, {}).values()} == {False}
    assert open_table("hausa", {}).columns == ["text", "aspects"]
    assert {origin.is_random for origin in read_origins("hausa-polarity", {}).values()} == {True}


def test_stated_agreement_of_the_two_hausa_labellings():
    with ASPECTS_FILE.open(encoding="utf-8") as file:
        pairs = [(row["aspect"], row["second_aspect"]) for row in csv.DictReader(file) if row["second_aspect"]]
    same, kappa = sum(one == other for one, other in pairs), cohen_kappa_score(*zip(*pairs, strict=True))
    card = (Path(__file__).parents[2] / "dataset_scripts/hausa/card.md").read_text("utf-8")
    assert f"{same} of {len(pairs)}" in card
    assert f"kappa {kappa:.2f}" in card
