"""Calling a model as one does from a notebook."""

import pickle
import shutil

import datasets
import numpy as np
import pandas as pd
import pytest
import torch
from toys import byte_tokenizer, wordpiece_tokenizer
from transformers import pipeline

import hf_absa
from hf_absa.inference.decoding import decode
from hf_absa.inference.evidence import add_evidence_from_support
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import adapt_tokenizer

TEXTS = ["rice great today.", None, "bill awful again."]


@pytest.fixture(scope="module")
def model(trained):
    return hf_absa.load(trained("stacked-cae"))


def labels(answers):
    return [[f"{one['aspect']}:{one['polarity']}" for one in findings] for findings in answers]


@pytest.mark.parametrize(
    "inputs",
    [
        TEXTS,
        np.array(TEXTS),
        pd.Series(TEXTS, index=[7, 3, 5], name="anything"),
        pd.Series(TEXTS, dtype="string"),
        pd.DataFrame({"features": [1, 2, 3], "comment": TEXTS}),
        {"id": [1, 2, 3], "text": TEXTS},
        [{"text": text} for text in TEXTS],
        datasets.Dataset.from_dict({"text": TEXTS}),
        datasets.Dataset.from_dict({"text": TEXTS})["text"],
    ],
    ids=lambda inputs: type(inputs).__name__,
)
def test_the_texts_are_analysed_whatever_holds_them(model, inputs):
    analyze = pipeline("aspect-sentiment", model=model.model, tokenizer=model.tokenizer)
    assert labels(model(inputs)) == labels(analyze(inputs)) == [["food:positive"], [], ["price:negative"]]


def test_a_record_is_one_text(model):
    analyze = pipeline("aspect-sentiment", model=model.model, tokenizer=model.tokenizer)
    assert analyze({"text": TEXTS[0], "tags": ["a"]}) == model({"q": TEXTS[0]}, text_column="q") == model(TEXTS[0])
    assert pd.Series(TEXTS).apply(model)[1] == []
    assert pd.DataFrame({"id": [1], "text": TEXTS[:1]}).apply(model, axis=1)[0] == model(TEXTS[0])


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (pd.DataFrame({"a": [1], "b": [2]}), {}, "text_column="),
        (datasets.DatasetDict(train=datasets.Dataset.from_dict({"text": TEXTS})), {}, "several splits"),
        (["rice", 5], {}, "row 2: 5 is not a string"),
        (5, {}, "not int"),
        ("rice", {"threshold": 40}, "between 0 and 1"),
    ],
)
def test_bad_calls_say_why(model, inputs, options, message):
    with pytest.raises(hf_absa.AbsaError, match=message):
        model(inputs, **options)


def test_a_threshold_or_all_scores(model):
    every = model(TEXTS[0], all_scores=True)
    assert [one["score"] for one in every] == pytest.approx(sorted(model.logits(TEXTS[:1])[0].sigmoid().tolist())[::-1])
    assert len(model(TEXTS[0], threshold=0)) == 3
    assert model(TEXTS[0], threshold=1) == []


def test_a_lone_aspect_needs_less_certainty():
    config = AbsaConfig(task="aspect", aspects=["a", "b"], threshold=0.5, lone_threshold=0.2)
    found = decode(torch.tensor([[0.3, 0.25], [0.6, 0.3], [0.1, 0.15]]).logit(), config)
    assert [[one["aspect"] for one in findings] for findings in found] == [["a"], ["a"], []]


@pytest.mark.parametrize("evidence", [False, True])
def test_map_works_when_the_first_batch_has_no_findings(model, evidence):
    data = datasets.Dataset.from_dict({"text": ["", " ", TEXTS[0]]})
    mapped = data.map(lambda batch: {"found": model(batch, evidence=evidence)}, batched=True, batch_size=2)
    assert labels(mapped["found"]) == [[], [], ["food:positive"]]


@pytest.mark.parametrize("small", ["stacked-cae", "cnn-attention"])
def test_a_text_of_unknown_words_is_unread_and_one_with_no_aspect_is_not(trained, small):
    found = hf_absa.load(trained(small))(["The film was terrible", "honestly here today.", "rice great 01711223344"])
    assert [(bool(one), one.unread) for one in found] == [(False, True), (False, False), (True, False)]
    assert pickle.loads(pickle.dumps(found))[0].unread


@pytest.mark.parametrize("small", ["stacked-cae", "cnn-attention"])
def test_a_complaint_survives_at_the_end_of_a_text_with_no_stops(trained, small):
    assert labels(hf_absa.load(trained(small))(["honestly here again today " * 30 + "bill awful"])) == [
        ["price:negative"]
    ]


def test_a_trf_berts_evidence_costs_no_second_pass(trained):
    model, passes = hf_absa.load(trained()), []
    model.model.head.register_forward_hook(lambda *_: passes.append(1))
    (findings,) = model(["rice great but bill awful today."], evidence=True)
    found = {one["aspect"]: " ".join(span["text"] for span in one["evidence"]) for one in findings}
    assert len(passes) == 1
    assert found["food"] != found["price"]


@pytest.mark.parametrize("tokenizer", [wordpiece_tokenizer(), byte_tokenizer()])
def test_support_is_traced_back_to_the_right_word(tokenizer):
    tokenizer, text = adapt_tokenizer(tokenizer), ' ("ভালো"),  ri\u200dce😡 [SEP]।দাম\nawful again'
    config, offsets = (
        AbsaConfig(task="aspect", aspects=["a"]),
        tokenizer(text, return_offsets_mapping=True).offset_mapping,
    )
    for word in ("ভালো", "দাম", "awful", "again"):
        start = text.index(word)
        support = np.array([[float(start <= a < start + len(word))] for a, _ in offsets[1:-1]])
        finding = {"aspect": "a", "polarity": None}
        add_evidence_from_support([text], [[finding]], [support], lambda texts: encode(tokenizer, texts), config)
        assert [span["text"] for span in finding["evidence"]] == [word]


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json"])
@pytest.mark.parametrize("content", [None, b"", b'{"version": "1.0", "trunc', b"[1]"])
def test_a_damaged_tokenizer_is_named(trained, tmp_path, name, content):
    file = shutil.copytree(trained("stacked-cae"), tmp_path / "m") / name
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(hf_absa.AbsaError, match=f"its {name} is missing or damaged"):
        hf_absa.load(tmp_path / "m")


def test_the_pipeline_does_not_choose_mps(model, monkeypatch):
    monkeypatch.setattr("transformers.pipelines.base.is_torch_mps_available", lambda: True)
    assert pipeline("aspect-sentiment", model=model.model, tokenizer=model.tokenizer).device.type != "mps"
