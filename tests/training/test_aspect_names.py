import pytest
from toys import toy_rows

import hf_absa


def renamed(names):
    return [
        {"text": text, "aspect": names[aspect], "polarity": polarity}
        for text, aspect, polarity in toy_rows(60)
        if aspect in names
    ]


@pytest.mark.parametrize("read_names", [True, False])
def test_an_aspect_is_found_by_its_name_before_anything_is_learned(quick, tmp_path, read_names):
    names = {"food": "rice", "price": "bill", "service": "staff"}
    frozen = {"learning_rate": 1e-9, "head_learning_rate": 1e-9, "use_forest": False}
    hf_absa.train(renamed(names), tmp_path, read_names=read_names, **quick | frozen)
    words = [word for word in names.values() for _ in range(3)]
    texts = [f"{start} {word} today" for word, start in zip(words, ["really", "great", "here again"] * 3, strict=True)]
    found = [findings[0]["aspect"] for findings in hf_absa.load(tmp_path)(texts)]
    assert (found == words) == read_names


@pytest.mark.parametrize(
    "names",
    [("1", "2", "3"), ("😡", "★", "食"), ("x y " * 19, "FOOD#QUALITY", "a_b"), ("食", "物"), ("rice",)],
    ids=["numbers", "symbols", "long", "all unknown", "one"],
)
def test_any_names_give_finite_scores(quick, tmp_path, names):
    hf_absa.train(renamed(dict(zip(("food", "price", "service"), names, strict=False))), tmp_path, **quick)
    analyzer = hf_absa.load(tmp_path)
    assert len(analyzer.config.aspects) == len(names)
    assert analyzer.logits(["rice great"]).isfinite().all()
