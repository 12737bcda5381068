import io
import json

import datasets
import pandas as pd
import pytest
from toys import write_csv

import hf_absa
from hf_absa.data.dataset_loading import read_splits
from hf_absa.data.spelling import near_identical

EXPECTED = {"nan": {"food": "positive", "price": "negative"}, "007": {"food": "negative"}, "NA": {}}
ROWS = [
    {"text": text, "aspect": aspect, "polarity": value}
    for text, found in EXPECTED.items()
    for aspect, value in (found or {"none": None}).items()
]
XML_2014 = """<sentences><sentence id="1"><text>nan</text><aspectCategories>
<aspectCategory category="food" polarity="positive"/>
<aspectCategory category="price" polarity="negative"/></aspectCategories></sentence><sentence><text>007</text>
<aspectCategories><aspectCategory category="FOOD" polarity="negative"/></aspectCategories></sentence>
<sentence><text>NA</text></sentence></sentences>"""
XML_2016 = f"<Reviews><Review>{XML_2014}</Review></Reviews>".replace("aspectCategories", "Opinions").replace(
    "aspectCategory", "Opinion"
)
WIDE = "id,Review,Food,Price,likes\n1,nan,Positive,NEGATIVE,1\n2,007,neg,,0\n3,NA,none,-,1\n4,not yet,,,0\n"


def labels(data, **layout):
    return {
        one["text"]: {o["aspect"]: o["polarity"] for o in one["aspects"]}
        for one in read_splits(data, None, layout)["all"]
    }


def file(tmp_path, content, name="a.csv"):
    (tmp_path / name).write_text(content, "utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"version": 1, "data": ROWS})),
        ("a.json", json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]})),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.jsonl", json.dumps(ROWS, indent=1)),
        ("a.csv", WIDE.replace("Food", "Ｆood.")),
        ("a.xml", XML_2014),
        ("a.xml", XML_2016),
        ("a.csv", WIDE),
        (
            "a.csv",
            'text,aspect,polarity\nnan,"food, price","positive, negetive"\n'
            "text,aspect,polarity\n007,food,negative\nNA,food,none\n",
        ),
    ],
)
def test_every_form_gives_the_same_labels(tmp_path, name, content):
    assert labels(file(tmp_path, content, name)) == EXPECTED


@pytest.mark.parametrize("content", [WIDE, "\n".join(map(json.dumps, ROWS))])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert labels("-") == EXPECTED


def test_python_containers():
    dataset = datasets.Dataset.from_list(ROWS).class_encode_column("aspect")
    assert (
        labels(ROWS)
        == labels(pd.DataFrame(ROWS))
        == labels(pd.DataFrame(ROWS).convert_dtypes())
        == labels(dataset)
        == EXPECTED
    )


def test_ticks_need_their_columns_named(tmp_path):
    path = file(tmp_path, "text,food,price\na,1,0\nb,0,0\nc,,\n")
    with pytest.raises(hf_absa.AbsaError, match=r"'food', 'price'.*aspect_columns="):
        labels(path)
    assert labels(path, aspect_columns=["Food", "price"]) == {"a": {"food": None}, "b": {}}


def test_an_overall_label_beside_aspect_columns_is_ambiguous(tmp_path):
    path = file(tmp_path, "text,sentiment,food,price\na,positive,positive,negative\n")
    with pytest.raises(hf_absa.AbsaError, match=r"'sentiment', 'food', 'price'.*polarity_column="):
        labels(path)
    assert labels(path, polarity_column="sentiment") == {"a": {None: "positive"}}


def test_our_own_predictions_are_not_labels(tmp_path):
    with pytest.raises(hf_absa.AbsaError, match="found no aspect or polarity"):
        labels(file(tmp_path, "text,predicted_food,predicted_price\na,positive,negative\n"))


def test_look_alike_aspects_must_be_settled(tmp_path):
    path = file(tmp_path, "text,aspect\na,service\nb,service\nc,Servise\n")
    with pytest.raises(hf_absa.AbsaError, match=r"row 4.*rename_labels={'servise': 'service'}"):
        labels(path)
    assert labels(path, rename_labels={"Servise": "service"})["c"] == {"service": None}
    assert labels(path, keep_labels=True)["c"] == {"servise": None}


def test_which_labels_look_alike():
    apart = ["positive", "negative", "neutral", "very positive", "food", "mood", "satisfied", "unsatisfied", "1", "-1"]
    apart += [
        "topic 1",
        "topic 2",
        "food#quality",
        "food#quantity",
        "ইতিবাচক",
        "নেতিবাচক",
        "+",
        "-",
        "batting",
        "bowling",
    ]
    assert near_identical(apart) == []
    for pair in (
        ("negative", "negetive"),
        ("team management", "team_management"),
        ("ambiance", "ambience"),
        ("pirce", "price"),
        ("ভাল", "ভালো"),
    ):
        assert near_identical(pair) == [pair]


@pytest.mark.parametrize(("language", "expected"), [("Engausa", ["person", "general"]), ("English", ["1", "4"])])
def test_the_hausa_papers_format(tmp_path, language, expected):
    rows = [("Ali ya iya", 1, "Positive", language), ("Allah sarki", 4, "negative", language)]
    found = labels(write_csv(tmp_path / "a.csv", rows, ["Comment", "Aspect", "Polarity", "Language"]))
    assert [aspect for one in found.values() for aspect in one] == expected


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.encode("ascii", "replace").decode(), "Excel"),
        (lambda text: text.encode().decode("latin-1"), "Western encoding"),
    ],
)
def test_destroyed_bangla_is_named(tmp_path, damage, message):
    with pytest.raises(hf_absa.AbsaError, match=f"a.csv, from row 3.*{message}"):
        labels(file(tmp_path, damage("text,label\nwhat??? really???,bad\nখাবার খুব ভালো,good\n")))


def test_inspect(cli, tmp_path):
    rows = [
        ("a", "food", "negative"),
        ("a", "food", "negative"),
        ("A!", "food", "Negetive"),
        ("b", "food", "negative"),
        ("b", "food", "positive"),
        ("c", "", ""),
    ]
    write_csv(tmp_path / "train.csv", rows)
    write_csv(tmp_path / "test.csv", [("B.", "price", "positive")])
    found = hf_absa.inspect_dataset(tmp_path)
    train = found["splits"]["train"]
    assert [train[key] for key in ("rows", "texts", "unlabelled_rows", "duplicate_rows", "near_duplicate_texts")] == [
        6,
        4,
        1,
        1,
        1,
    ]
    assert train["polarity"] == {"negative": 3, "negetive": 1, "positive": 1}
    assert found["overlap"] == {"train and test": 1}
    shown = cli("data", "inspect", tmp_path)[1]
    assert "'b' food: row 5 negative; row 6 positive" in shown
    assert "look alike: 'negative' and 'negetive'" in shown
