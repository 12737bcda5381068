import json
import random
from types import SimpleNamespace

import pytest
import torch
from toys import FILLERS, NOUNS, VERDICTS, toy_rows, write_csv

import hf_absa
from hf_absa.clustering import find_topics, large_files
from hf_absa.errors import AbsaError
from hf_absa.starter.name_head import NameHead
from hf_absa.text.sentences import clause_spans

SIZE = 16
MOOD, BANGLA = 3, 4


def word_vector(word):
    """A noun points along its aspect's axis. Mood and script weigh more, so they have to be taken out."""
    vector = torch.zeros(SIZE)
    vector[5:] = torch.randn(SIZE - 5, generator=torch.Generator().manual_seed(sum(map(ord, word)))) / 4
    for axis, (aspect, nouns) in enumerate(NOUNS.items()):
        vector[axis] = 4 * (word in [aspect, *nouns])
    vector[MOOD] = 60 * ((word in VERDICTS["positive"]) - (word in VERDICTS["negative"]))
    vector[BANGLA] = 5 * (not word.isascii())
    return vector


@pytest.fixture(scope="module")
def starter():
    head = NameHead(SIZE).requires_grad_(False)
    head.biases.fill_(1)
    head.polarity.weight.zero_()
    head.polarity.weight[:, MOOD] = torch.tensor([-1.0, 0, 1])
    head.polarity.weight[1, -1] = 1

    def token_vectors(texts):
        return [torch.stack([word_vector(word.strip(".,")) for word in text.split()]) for text in texts]

    def name_vectors(names):
        """Only the aspects' own names point anywhere that a clause does."""
        return torch.stack([word_vector(name) if name in NOUNS else torch.eye(SIZE)[-1] for name in names])

    return SimpleNamespace(head=head, token_vectors=token_vectors, name_vectors=name_vectors)


def comments(count):
    """Return texts in one script each, and the rows of each aspect. Every fifth text has two."""
    pick, texts, rows = random.Random(0), [], {aspect: [] for aspect in NOUNS}
    for row in range(count):
        script, clauses = pick.randrange(2), []
        for aspect in pick.sample(sorted(NOUNS), 1 + (row % 5 == 0)):
            fillers = pick.choices([word for word in FILLERS if word.isascii() != script], k=pick.randrange(3))
            clauses.append(" ".join([NOUNS[aspect][script], pick.choice([*VERDICTS.values()])[script], *fillers]))
            rows[aspect].append(row)
        texts.append(", ".join(clauses))
    return texts, rows


def test_topics_follow_the_subject_and_not_the_mood_or_script(starter):
    texts, rows = comments(200)
    topics = find_topics([*texts, "", "😡 10"], 3, starter)
    assert {topic["name"]: topic["rows"] for topic in topics} == rows
    assert [topic["count"] for topic in topics] == sorted(map(len, rows.values()), reverse=True)
    for topic in topics:
        assert set(topic["words"][:2]) == set(NOUNS[topic["name"]][:2])
        assert len(set(topic["examples"]) & {texts[row] for row in topic["rows"]}) == 3


def test_the_order_of_the_comments_has_no_effect(starter):
    texts, _ = comments(100)
    backwards = find_topics(texts[::-1], starter=starter)
    for topic in backwards:
        topic["rows"] = sorted(len(texts) - 1 - row for row in topic["rows"])
    assert backwards == find_topics(texts, starter=starter)


def test_beyond_the_sample_comments_are_placed_by_their_words(starter, monkeypatch):
    monkeypatch.setattr(large_files, "MOST_COMMENTS", 150)
    texts, rows = comments(1000)
    read = []
    spy = SimpleNamespace(**vars(starter) | {"token_vectors": lambda t: read.extend(t) or starter.token_vectors(t)})
    topics = find_topics(texts, 3, spy)
    assert len(read) < 200
    assert {topic["name"] for topic in topics} == set(rows)
    for topic in topics:
        found, true = set(topic["rows"]), set(rows[topic["name"]])
        assert len(found & true) > 0.85 * len(found | true)


@pytest.mark.parametrize("texts", [["rice"], ["rice great"] * 30, ["rice", "rice."], ["rice \ud83d", "bill " * 5000]])
def test_a_few_comments_are_all_placed(texts):
    assert {row for topic in hf_absa.topics(texts) for row in topic["rows"]} == set(range(len(texts)))


def test_the_command_prints_topics_or_json(cli, tmp_path):
    texts = [f"{text} \x1b[2J 01711223344" for text, *_ in toy_rows(40)]
    file = write_csv(tmp_path / "in.csv", [[text] for text in texts], ["comment"])
    status, out, _ = cli("topics", file, "--json", "--count", 4)
    topics = json.loads(out)
    assert status == 0
    assert topics == hf_absa.topics(texts, count=4)
    assert 1 < len({topic["name"] for topic in topics}) == len(topics) <= 4
    assert not any("0171" in word for topic in topics for word in topic["words"])
    shown = cli("topics", file, "--count", 4)[1]
    assert f" 1. {topics[0]['name']} ({topics[0]['count']} comments)" in shown
    assert "\x1b" not in shown


def test_bad_input_is_refused():
    with pytest.raises(AbsaError, match="no comments with words"):
        hf_absa.topics(["", "👍"])
    with pytest.raises(AbsaError, match="count= must be"):
        hf_absa.topics(["rice"], count=0)


@pytest.mark.parametrize(
    "clauses",
    [
        ["দাম কম", "কিন্তু মান খারাপ।", "dam 1,200 taka,", "delivery late, too"],
        ["Sadly, it broke"],
        [" ".join("a" * 11), " ".join("b" * 10)],
    ],
)
def test_clauses(clauses):
    text = " ".join(clauses)
    assert [text[start:end] for start, end in clause_spans(text)] == clauses
