"""Which cells are the labels."""

import json

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import write_csv

import hf_absa
from hf_absa import AbsaError
from hf_absa.data.dataset_loading import read_splits
from hf_absa.data.labels import NoLabelsError

OPINIONS = {
    "The seat was soft but the ticket dear": {"comfort": "positive", "price": "negative"},
    "It left an hour late": {"time": "negative"},
    "Cheap, and on time": {"price": "positive", "time": "positive"},
}
TERMS = {"comfort": "seat", "price": "NULL", "time": "NULL"}


def labels(data, **layout):
    examples = read_splits(data, None, layout)["all"]
    return {one["text"]: {o["aspect"]: o["polarity"] for o in one["aspects"]} for one in examples}


def table(header, *rows):
    return [dict(zip(header.split(","), row, strict=True)) for row in rows]


def joined(pattern, separator):
    return lambda found: {"label": separator.join(pattern.format(*pair) for pair in found.items())}


def numbered(aspect, polarity):
    def cells(found):
        pairs = [*found.items(), ("", ""), ("N/A", "-")][:3]
        named = [((aspect.format(n), one), (polarity.format(n), other)) for n, (one, other) in enumerate(pairs, 1)]
        return dict(cell for pair in named for cell in pair)

    return cells


FORMS = [
    joined("{{{}#{}}}", ";"),
    joined("{{{}, {}}}", ", "),
    joined("({}, {})", " "),
    joined("{}: {}", ", "),
    joined("{}={}", "|"),
    joined("{}_{}", ";"),
    joined("{} ({})", "\n"),
    joined("{}, {}", "; "),
    joined("{{{}#GENERAL, {}}}", ", "),
    numbered("Aspect {}", "Sentiment {}"),
    numbered("category_{}", "polarity_{}"),
    numbered("aspect{}", "Aspect {} sentiment"),
    lambda found: {"opinions": found},
    lambda found: {"tags": json.dumps(found)},
    lambda found: {"aspects": {one: {"sentiment": other, "why": ""} for one, other in found.items()}},
    lambda found: {"opinions": [{"aspect": one, "Sentiment": other, "by": "A"} for one, other in found.items()]},
    lambda found: {"opinions": str([{"topic": one, "tone": other} for one, other in found.items()])},
    lambda found: {
        "labels": [{"aspect": TERMS[one], "category": one, "polarity": other} for one, other in found.items()]
    },
    lambda found: {"quads": [[TERMS[one], one, other, "NULL"] for one, other in found.items()]},
    lambda found: {"labels": str([(other, one) for one, other in found.items()])},
    lambda found: {"label": [[0, 4, f"{one}#{other}"] for one, other in found.items()]},
    lambda found: {"aspects": {"category": list(found), "polarity": list(found.values())}},
    lambda found: {"aspects": list(found), "sentiments": list(found.values())},
    lambda found: {"aspect": str(list(found)).replace(",", ""), "polarity": str(list(found.values()))},
    lambda found: {"final_aspect": " + ".join(found), "final_sentiment": ", ".join(found.values())},
    lambda found: {"aspect": "\n".join(found), "polarity": "\n".join(found.values()), "rating": 3},
    lambda found: {aspect: found.get(aspect, "N/A") for aspect in TERMS},
    lambda found: {aspect: found.get(aspect, 0) for aspect in TERMS},
    lambda found: {
        "annotations": [{"result": [{"from_name": one, "value": {"choices": [other]}} for one, other in found.items()]}]
    },
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_opinions(form):
    assert labels([{"text": text, **form(found)} for text, found in OPINIONS.items()]) == OPINIONS


_POLARITIES = st.sampled_from(["positive", "negative"])


@given(
    st.lists(st.dictionaries(st.sampled_from(sorted(TERMS)), _POLARITIES, min_size=1), max_size=6),
    st.sampled_from(FORMS),
)
def test_any_opinions_survive_any_form(more, form):
    expected = OPINIONS | {f"The seat, trip {index}": found for index, found in enumerate(more)}
    assert labels([{"text": text, **form(found)} for text, found in expected.items()]) == expected


@pytest.mark.parametrize(
    "line",
    [
        lambda text, found: f"{text}####{[[TERMS[one], f'{one} general', other] for one, other in found.items()]}",
        lambda text, found: f"#1\n{text}\n{joined('{{{}, {}}}', ', ')(found)['label']}\n",
    ],
)
def test_text_files_of_research_datasets(tmp_path, line):
    (tmp_path / "a.txt").write_text("\n".join(line(*item) for item in OPINIONS.items()))
    assert labels(tmp_path / "a.txt") == OPINIONS


def test_aspects_that_differ_after_their_first_word_stay_whole():
    rows = table(
        "text,labels",
        ("a", "[['NULL', 'bus general', 'positive']]"),
        ("b", "[['NULL', 'bus prices', 'neg']]"),
        ("c", "[]"),
    )
    assert labels(rows) == {"a": {"bus general": "positive"}, "b": {"bus prices": "negative"}, "c": {}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,span,label\nThe seat is soft,seat,positive\n"),
        ("a.txt", "The $T$ is soft\nseat\nPositive\n"),
        ("a.txt", "The seat is soft####[([1], [3], 'POS')]\n"),
        ("a.txt", "The seat is soft####[('seat', 'soft', 'POS')]\n"),
        ("a.jsonl", '{"text": "The seat is soft", "label": [[4, 8, "positive"]]}\n'),
        ("a.jsonl", '{"text": "The seat is soft", "aspects": [{"term": "seat", "polarity": "positive"}]}\n'),
        (
            "a.xml",
            '<r><sentence><text>The seat is soft</text><aspectTerm term="seat" polarity="positive"/></sentence></r>',
        ),
    ],
)
def test_terms_without_categories_are_refused_with_an_option_that_works(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(AbsaError, match=r"aspect terms.*no categories") as refusal:
        labels(tmp_path / name)
    assert not isinstance(refusal.value, NoLabelsError)
    column = str(refusal.value).split("polarity_column='")[1].split("'")[0]
    assert labels(tmp_path / name, polarity_column=column) == {"The seat is soft": {None: "positive"}}


@pytest.mark.parametrize(
    "classes",
    [
        ["positive 1", "positive 2", "negative 1", "negative 2"],
        ["very positive", "positive", "negative", "very negative"],
        ["strongly_positive", "weakly_positive", "weakly_negative", "strongly_negative"],
        ["+", "-", "0"],
        ["+1", "-1", "0"],
        ["good, but slow", "bad"],
    ],
)
def test_classes_stay_as_they_are(classes):
    rows = [
        {"text": f"t{index}", "class_label" if "positive" in classes else "label": one}
        for index, one in enumerate(classes)
    ]
    assert [found[None] for found in labels(rows).values()] == classes


@pytest.mark.parametrize(
    ("code", "good", "bad"), [("-2", "1", "-1"), ("0", "1", "2"), ("neutral", "positive", "negative")]
)
def test_a_code_that_may_mean_not_mentioned(tmp_path, cli, code, good, bad):
    words = {"positive": good, "negative": bad, None: code}
    rows = [(text, *(words[found.get(aspect)] for aspect in TERMS)) for text, found in OPINIONS.items()]
    path = write_csv(tmp_path / "a.csv", rows, ("text", *TERMS))
    command = ["data", "inspect", path, "--aspect-columns", *TERMS]
    status, _, message = cli(*command)
    assert status == 1
    assert f"Does '{code}', in 4 of 9 places, mean \"not mentioned\"?" in message
    printed = message.split("If so, add ")[1].splitlines()[0].split()
    for option in (printed, ["--rename-label", f"{code}=none"]):
        assert "aspect: price 2, time 2, comfort 1" in cli(*command, *option)[1]
    kept = hf_absa.load_dataset(path, aspect_columns=list(TERMS), keep_labels=True)
    assert [len(one["aspects"]) for one in read_splits(kept, None, {})["train"]] == [3] * len(kept["train"])


def test_an_odd_cell_is_named_and_its_column_is_kept(caplog):
    rows = table("text,food,price", ("a", "positive", "?"), ("b", "negative", "maybe"), ("c", "", "negative"))
    assert labels(rows) == {"a": {"food": "positive"}, "b": {"food": "negative"}, "c": {"price": "negative"}}
    assert "row 1: '?' for price;\n  row 2: 'maybe' for price" in caplog.text
    ticks = table("text,food,price", ("a", "x", "?"), ("b", "", "x"))
    assert labels(ticks, aspect_columns=["food", "price"]) == {"a": {"food": None}, "b": {"price": None}}


def test_marks_for_nothing_are_no_labels():
    rows = table(
        "text,aspect,polarity", ("a", "food", "positive"), ("b", "n/a", "N/A"), ("c", "–", "-"), ("d", "NULL", "nan")
    )
    assert labels(rows) == {"a": {"food": "positive"}, "b": {}, "c": {}}


def test_lists_of_aspects():
    names = ["food + price", "price + staff", "food & drink", "anecdotes/miscellaneous", "c++"]
    found = labels([{"text": name, "aspect": name} for name in names])
    assert [list(one) for one in found.values()] == [
        ["food", "price"],
        ["price", "staff"],
        *([name] for name in names[2:]),
    ]
    rows = table("text,aspect", ("a", "service"), ("b", "price"), ("c", "servise, price"), ("d", "service/price"))
    found = labels(rows, rename_labels={"servise": "service"})
    assert list(found["c"]) == list(found["d"]) == ["price", "service"]
    assert labels(table("text,label", ("a", ["food", "price"]), ("b", []))) == {
        "a": {"food": None, "price": None},
        "b": {},
    }
    assert list(labels(table("text,labels", ("a", "food, price"), ("b", "food")))["a"]) == ["food", "price"]
    features = datasets.Features(
        text=datasets.Value("string"), labels=datasets.List(datasets.ClassLabel(names=["x", "y"]))
    )
    assert labels(datasets.Dataset.from_dict({"text": ["a"], "labels": [[1]]}, features)) == {"a": {"y": None}}


def test_all_bad_rows_are_named():
    rows = table("text,aspect,polarity", *[(f"t{index}", "a, b, c", "positive, negative") for index in range(23)])
    with pytest.raises(AbsaError, match=r"(?s)row 1: 3 aspects, but 2 polarities.*row 20: .*also rows 21, 22, 23\."):
        labels(rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (table("text,label 1,label 2", ("a", "positive", "negative")), "cannot tell which of 'label 1', 'label 2'"),
        (table("text,Annotator A,Annotator B", ("a", "positive", "negative")), "cannot tell which"),
        (table("text,label,sentiment", ("a", "food", "negative")), "cannot tell which of 'label', 'sentiment'"),
        (
            table("text,aspect,category", ("a seat", "seat", "comfort"), ("a bed", "bed", "comfort")),
            "cannot tell which",
        ),
        ([{"text": f"t{index}", "aspect": f"a{index % 201}"} for index in range(900)], "over 200 different values"),
        ([{"text": f"t{index}", "polarity": index / 7} for index in range(30)], "30 different values in 30 cells"),
        (table("text,aspect", ("a", "word " * 20)), "over 80 characters"),
    ],
)
def test_what_is_not_plainly_labels_is_refused(rows, message):
    with pytest.raises(AbsaError, match=message) as refusal:
        labels(rows)
    assert not isinstance(refusal.value, NoLabelsError)


def test_an_exports_other_columns_are_not_labels():
    rows = [{"text": f"t{index}", "category": f"item {index}", "rating": index % 5} for index in range(300)]
    with pytest.raises(NoLabelsError, match="'category' has over 200 different values"):
        labels(rows)
    scored = [row | {"polarity": index / 300, "sentiment": "positive"} for index, row in enumerate(rows)]
    assert labels(scored)["t7"] == {None: "positive"}


def test_inspect_names_rare_pairs_repeats_and_predictions(tmp_path, cli):
    rows = [(f"t{index}", "food", "positive", "", "") for index in range(10)]
    rows += [("t0", "price", "negative", "positive", "")]
    path = write_csv(tmp_path / "a.csv", rows, ("text", "aspect", "polarity", "predicted_food", "predicted_price"))
    shown = cli("data", "inspect", path)[1]
    assert "rare pairs of aspect and polarity: price:negative 1\n" in shown
    assert "'t0': row 2 food; row 12 price" in shown
    option = shown.split("If you have checked them, add ")[1].split()
    assert option == ["--aspect-columns", "predicted_food", "predicted_price"]
    assert "aspect: food 1\n" in cli("data", "inspect", path, *option)[1]


@pytest.mark.parametrize("mark", ["No aspect", "no_aspect", "NoAspectCategory", "nil", "not_mentioned"])
def test_ways_of_saying_no_aspect(mark):
    assert labels(table("text,aspect,polarity", ("a", "food", "positive"), ("b", mark, "")))["b"] == {}
    wide = table("text,food,price", ("a", "positive", mark), ("b", mark, "negative"))
    assert labels(wide) == {"a": {"food": "positive"}, "b": {"price": "negative"}}


@pytest.mark.parametrize("both", ["food ও price", "food এবং price", "food da price"])
def test_aspects_joined_in_bangla_or_hausa(both):
    rows = table("text,aspect", ("a", both), ("b", "food"), ("c", "price"))
    assert labels(rows)["a"] == {"food": None, "price": None}


def test_a_category_of_polarities_is_the_polarity():
    assert labels(table("text,category", ("a", "positive"), ("b", "negative")))["a"] == {None: "positive"}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"food": True, "price": False}, {"food": None}),
        ([{"aspect": "food", "sentiment_label": 1}], {"food": "1"}),
    ],
)
def test_nested_ticks_and_codes(cell, expected):
    assert labels([{"text": "a", "aspects": cell}]) == {"a": expected}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(("negative", "food"), "Swap the two cells"), (("food price", "positive negative"), "1 aspect, but 2")],
)
def test_a_garbled_row_makes_no_new_labels(cells, cause):
    with pytest.raises(AbsaError, match=f"row 2: .*{cause}"):
        labels(table("text,aspect,polarity", ("a", "food", "positive"), ("b", *cells)))


def test_lists_of_numbers_are_not_called_terms():
    with pytest.raises(AbsaError, match="has only numbers"):
        labels(table("text,labels", ("a", [1, 0, 1]), ("b", [0, 1, 0])))


def test_semeval_opinions_of_a_whole_review(tmp_path):
    sentences = "".join(f"<sentence id='1'><text>{text}</text></sentence>" for text in ("Cold soup.", "Never again."))
    opinions = "<Opinions><Opinion category='FOOD#QUALITY' polarity='negative'/></Opinions>"
    file = tmp_path / "a.xml"
    file.write_text(f"<Reviews><Review rid='7'><sentences>{sentences}</sentences>{opinions}</Review></Reviews>")
    assert labels(file) == {"Cold soup. Never again.": {"food#quality": "negative"}}
