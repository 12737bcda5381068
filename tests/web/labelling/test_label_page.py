import io
import os
import re
import signal
import sys
import threading
from collections import Counter

import httpx2
import openpyxl
import pytest
from toys import write_csv

import hf_absa
from hf_absa.data.label_origin import ORIGIN_COLUMNS
from hf_absa.data.origins import read_origins
from hf_absa.web.labelling import training_steps

GOOD_FOOD, BAD_PRICE = ["food", "positive"], ["price", "negative"]


def label_some(page, truth, count):
    cards = []
    for _ in range(count):
        cards.append(card := page.next())
        page.answer(card, truth[card["text"]])
    return cards


def own_labels(page):
    return [item["pairs"] for item in page.get("comments", kind="own")["items"]]


def described(page):
    return {aspect["name"]: aspect["description"] for aspect in page.get("overview")["aspects"]}


def test_from_no_labels_to_a_report(serve, comments, labels, truth, cli):
    before, page = comments.read_bytes(), serve()
    cards = label_some(page, truth, 60)
    assert not any(card["pairs"] for card in cards if not card["suggested"])
    origins = Counter(origin[1:] for origin in read_origins(labels, {}).values())
    assert origins == Counter((card["chosen_by"], "yes" if card["suggested"] else "no") for card in cards)
    assert origins["random", "no"] >= 18
    page.until(lambda: (page.get("overview")["quality"] or {}).get("comments") == origins["random", "no"])
    overview = page.get("overview")
    assert overview["aspects"][0]["counts"]["positive"] == sum(GOOD_FOOD in truth[card["text"]] for card in cards)

    background = page.background
    train, *others = training_steps.plan_steps(background.workspace, [str(comments)], {"text_column": "text"})
    for arguments in (
        [*train.arguments, "--epochs", 1, "--folds", 2, "--set", "trees=3"],
        *(s.arguments for s in others),
    ):
        status, _, errors = cli(*arguments)
        assert status == 0, errors
    assert page.get("run")["pair_f1"] is not None
    assert f"{origins['random', 'no']} labelled texts" in page.client.get("report.html").text
    assert openpyxl.load_workbook(io.BytesIO(page.client.get("answers.xlsx").content)).worksheets[0].max_row == 201
    assert comments.read_bytes() == before


def test_two_tabs_get_different_comments_and_do_not_overwrite_unawares(serve):
    page = serve()
    card = page.next("a")
    assert page.next("b")["key"] != card["key"]
    page.answer(card, [GOOD_FOOD])
    assert "elsewhere meanwhile: food positive" in page.refusal("answer", **card | {"pairs": [BAD_PRICE]})
    assert own_labels(page) == [[GOOD_FOOD]]
    revision = page.answer(card | {"saved": [GOOD_FOOD]}, [BAD_PRICE])
    assert own_labels(page) == [[BAD_PRICE]]
    page.post("undo", revision=revision)
    assert own_labels(page) == [[GOOD_FOOD]]


def test_aspects_change_with_no_label_lost_and_outlast_a_restart(serve):
    page = serve()
    page.answer(page.next(), [GOOD_FOOD, BAD_PRICE])
    page.answer(page.next(), [GOOD_FOOD, ["service", "positive"]])
    page.post("skip", key=(skipped := page.next()["key"]), skipped=True)
    page.post("aspects", old="food", name=" Meal ", description="rice")
    for old in ("price", "service"):
        assert "would be lost" in page.refusal("aspects/remove", name=old)
        assert "already" in page.refusal("aspects", old=old, name="meal")
        page.post("aspects", old=old, name="meal", merge=True)
    for name in ("none", "a, b", "a=b", " "):
        assert "cannot be" in page.refusal("aspects", name=name)
    assert "no aspect called" in page.refusal("answer", **page.next() | {"pairs": [GOOD_FOOD]})
    page.post("aspects", name="delivery")

    again = serve()
    assert described(again) == {"meal": "rice, price, service", "delivery": ""}
    assert own_labels(again) == [[["meal", "positive"]], [["meal", "negative"], ["meal", "positive"]]]
    assert [item["key"] for item in again.get("comments", kind="skipped")["items"]] == [skipped]
    first, second = again.get("comments", kind="outdated")["items"]
    again.answer(again.get("card", key=first["key"]), first["pairs"])
    assert again.get("comments", kind="outdated")["items"] == [second]


def test_a_models_likeliest_mistakes_come_first(serve, labels, truth):
    wrong = [text for text, pairs in truth.items() if pairs == [GOOD_FOOD]][-3:]
    given = truth | {text: [BAD_PRICE] for text in wrong}
    rows = [(text, *pair, "model: big", "", "") for text, pairs in given.items() for pair in pairs or [("none", "")]]
    write_csv(labels, rows, ("text", "aspect", "polarity", *ORIGIN_COLUMNS))
    page = serve(aspects={})
    page.until(lambda: len(page.background.workspace.suggester.current().held_out) == len(truth))
    first = page.get("comments", kind="model")["items"][:30]
    assert {item["text"] for item in first} >= set(wrong)
    card = page.get("card", key=first[0]["key"])
    assert (card["model"], card["pairs"]) == ("big", first[0]["pairs"])
    page.answer(card, [GOOD_FOOD])
    origins = read_origins(labels, {})
    assert origins[card["key"]] == ("person", "search", "yes")
    assert Counter(origin.model for origin in origins.values()) == {"big": len(truth) - 1, None: 1}


def test_labelling_goes_on_without_an_encoder(serve, monkeypatch):
    def offline(_):
        raise OSError("no network")

    monkeypatch.setattr("hf_absa.web.labelling.background.load_starter", offline)
    page = serve(["rice great", "Rice great!", "bill awful", " "])
    while card := page.next():
        assert not card["suggested"]
        page.answer(card, [])
    assert page.get("overview")["blind"] == 2
    assert "no network" in page.get("overview")["problems"][0]
    assert "no network" in page.until(lambda: page.get("topics")["failure"])


def test_training_shows_progress_stops_and_fails(serve, monkeypatch):
    def program(code):
        monkeypatch.setattr(training_steps, "PROGRAM", (sys.executable, "-c", f"import sys, time; {code}"))

    page = serve()
    program(r"print('\rLearning:  40%|##  | 4/10\r\r', end='', file=sys.stderr, flush=True); time.sleep(60)")
    page.post("train")
    page.until(lambda: page.get("run")["percent"] == 40)
    for copy in (page, serve()):
        assert "begun already" in copy.refusal("train")
    page.post("stop")
    assert page.get("run")["state"] == "stopped"
    program("sys.exit('hf-absa: error: The disk is full')")
    page.post("train")
    page.until(lambda: page.get("run")["state"] == "failed")
    assert page.get("run")["detail"] == "The disk is full"
    assert page.client.get("report.html").status_code == 404


def test_only_the_page_itself_is_answered(serve):
    page = serve()
    own = page.url.removesuffix("/token/")
    for path in ("/", "/api/overview", "/wrong/api/overview", "/tokenx/", "/দ/"):
        assert page.client.get(own + path).status_code == 403
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}):
        assert page.client.get("api/overview", headers=headers).status_code == 403
        assert page.client.post("api/aspects", json={"name": "x"}, headers=headers).status_code == 403
    assert "default-src 'self'" in page.client.get("", headers={"Origin": own}).headers["content-security-policy"]
    assert page.client.get("journal.jsonl").status_code == 404


def test_the_command_opens_the_page_and_ends_on_ctrl_c(cli, comments, labels, monkeypatch):
    seen = []

    def browser(url):
        try:
            seen.append((url, httpx2.get(url, trust_env=False, timeout=60).text))
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    assert threading.current_thread() is threading.main_thread()
    monkeypatch.setattr("webbrowser.open", browser)
    status, _, errors = cli("label", comments, "--labels", labels, "--aspects", "food=rice")
    [(url, page)] = seen
    assert (status, url in errors, "<nav" in page) == (0, True, True)
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{22}/", url)


def test_refusals(comments, labels, tmp_path):
    other = write_csv(tmp_path / "other.csv", [["rice great today"]], ["text"])
    for data, file, cause in [
        (comments, comments, "never written"),
        (comments, other, "not a labels file"),
        (comments, tmp_path / "labels.txt", "must be a file that ends in"),
        (tmp_path / "missing.csv", labels, "no such file"),
        ([" "], labels, "no comments"),
    ]:
        with pytest.raises(hf_absa.AbsaError, match=cause):
            hf_absa.label(data, file, browser=False)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["comments.csv", "other.csv"]
