"""The code in starter/, on the toy encoder."""

import importlib
import re
from collections import Counter
from pathlib import Path

import pytest
import torch

from hf_absa.starter import adapter
from hf_absa.starter.base_encoder import load_encoder

ROOT = Path(__file__).parents[2]
DOMAIN = """\
# rice = the dish; bill = the cost
#bn rice = খাবার; bill = দাম
en\t{rice great|rice|+} but {bill awful|bill|-}
en\t{bill great|bill|+}
bn\t{খাবার খারাপ|rice|-} আজ
bl\t{khbar kharap|rice|-}
en\treally today
"""


@pytest.fixture
def build(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "starter")
    return importlib.import_module("build")


@pytest.fixture
def domains(build, tmp_path):
    (tmp_path / "toy.txt").write_text(DOMAIN, "utf-8")
    return build.read_corpus(tmp_path)


def test_the_corpus_is_sound_and_its_card_counts_it(build):
    domains = build.read_corpus()
    card = (ROOT / "corpus" / "README.md").read_text("utf-8")
    counts = Counter(comment.language for domain in domains for comment in domain.comments)
    assert f"{counts.total():,} **model-written, model-labelled** comments in {len(domains)} domains" in card
    assert {code: f"{count:,}" for code, count in counts.items()} == dict(re.findall(r"`(\w\w)` .* ([\d,]+) \|", card))


def test_the_behavioural_suite_is_apart_from_the_corpus(build):
    learned = {comment.text for domain in build.read_corpus() for comment in domain.comments}
    lines = [line for file in ROOT.glob("benchmarks/behaviour/*.tsv") for line in file.read_text("utf-8").splitlines()]
    assert len(lines) == 400
    assert not sum(line.split("\t")[1] in learned for line in lines)


def test_a_wrong_line_is_named(build, tmp_path):
    (tmp_path / "toy.txt").write_text(DOMAIN + "en\t{staff great|staff|+}\n", "utf-8")
    with pytest.raises(ValueError, match=r"toy\.txt, line 8"):
        build.read_corpus(tmp_path)


def test_aliases_are_likely_spellings_and_those_of_the_corpus(build, domains):
    aliases = build.find_aliases({"খাবার": 7, "দাম": 8, "##খারাপ": 9, "kabar": 10}, domains)
    assert {"khabar", "Khabar", "khbar"} <= set(aliases)
    assert "kabar" not in aliases
    assert set(aliases.values()) == {7}


def test_the_saved_starter_answers_as_it_learned(build, domains, encoder, tmp_path, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr("learner._TOKEN_RANK", 4)
    network, tokenizer = load_encoder(str(encoder), None)
    aliases = build.find_aliases(tokenizer.get_vocab(), domains)
    tokenizer = adapter.add_aliases(network, tokenizer, aliases)
    steps = build.draw_steps(domains, [], passes=160, seed=0)
    learner = build.Learner(network, tokenizer, {1: 0.3, 2: 1.0}, build.changing_tokens(steps, tokenizer))
    learner.centre_heads(steps[0].groups)
    optimizer = torch.optim.Adam([one for one in learner.parameters() if one.requires_grad], 5e-3)
    for step in steps:
        learner(step).backward()
        optimizer.step()
        optimizer.zero_grad()
    adapter.save_starter(tmp_path / "starter.safetensors", str(encoder), aliases, learner.tensors())
    monkeypatch.setattr(adapter, "STARTER_FILE", tmp_path / "starter.safetensors")

    starter = adapter.load_starter()
    queries, weight, bias = starter.head.aspect_weights(starter.name_vectors(domains[0].aspects))
    answers = []
    for tokens in starter.token_vectors([comment.text for comment in domains[0].comments], fast=False):
        views = (tokens @ queries.T).softmax(0).T @ tokens
        polarities = starter.head.polarity(views).argmax(1).tolist()
        answers.append(["-0+"[at] * bool(logit > 0) for at, logit in zip(polarities, (views * weight).sum(1) + bias)])  # noqa: B905
    assert answers == [["+", "-"], ["", "+"], ["-", ""], ["-", ""], ["", ""]]
