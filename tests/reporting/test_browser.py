import csv
import re
import shutil

import pytest
from toys import write_csv

import hf_absa

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")

HEADER = ("text", "date", "city", "stars")
ROWS = [
    ("😡 bill awful today.", "2024-01-01", "Kano", 1),
    ("ও\u09dfেটার খারাপ আজ.", "2024-01-01", "ঢাকা", 1),
    ("abinci kyau sosai Ɗ", "2024-01-03", "Kano", 5),
    ("rice great today.", "2024-01-03", "Kano", 5),
]


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser):
    """Open a page on a phone. It must fit, log nothing and ask for nothing."""
    tab = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    problems = []
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def visit(page):
        tab.goto(page.path.as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        return tab

    yield visit
    tab.close()
    assert not problems


def texts(tab):
    return sorted(tab.locator("#comments .text").all_text_contents())


def test_search_and_filters(show, page):
    tab = show(page(ROWS, HEADER))
    for query, row in (("AWFUL bill", 0), ("ও\u09af\u09bcেটার", 1), ("sosai ɗ", 2), ("abinci d", 2)):
        tab.fill("#search", query)
        assert texts(tab) == [ROWS[row][0]]
    tab.fill("#search", "")
    tab.select_option("#polarity", "negative")
    assert texts(tab) == sorted([ROWS[0][0], ROWS[1][0]])
    tab.select_option("#group", label="Kano")
    assert texts(tab) == [ROWS[0][0]]
    tab.select_option("#aspect", "food")
    assert tab.inner_text("#matches") == "Nothing matches"


def test_marks_are_the_evidence_even_after_an_emoji(show, page, trained):
    [finding] = hf_absa.load(trained())(ROWS[0][0], evidence=True)
    marks = show(page(ROWS[:1], HEADER)).locator("mark").all_text_contents()
    assert marks == [span["text"] for span in finding["evidence"]]


def test_search_is_marked_and_knows_bangla_digits(show, page):
    tab = show(page(["😡 দাম খারাপ ১০০ আজ.", "bill awful 100 today.", "rice great 10 today."]))
    for query in ("100", "১০০"):
        tab.fill("#search", query)
        assert sorted(tab.locator("mark.hit").all_text_contents()) == ["100", "১০০"]


def test_back_reload_and_a_shared_link(show, page):
    tab = show(page(ROWS, HEADER))
    tab.select_option("#polarity", "negative")
    tab.select_option("#breakdown-column", "stars")
    tab.locator("#search").press_sequentially("bill")
    address = tab.url

    def state():
        return *(tab.input_value(f"#{one}") for one in ("polarity", "breakdown-column", "search")), len(texts(tab))

    for step in (tab.reload, lambda: (tab.goto("about:blank"), tab.go_back())):
        step()
        assert state() == ("negative", "stars", "bill", 1)
    tab.go_back()
    assert state() == ("negative", "stars", "", 2)
    tab.go_back()
    tab.go_back()
    assert state() == ("", "city", "", 4)
    tab.goto("about:blank")
    tab.goto(address)
    assert state() == ("negative", "stars", "bill", 1)


def test_a_click_on_any_bar_shows_its_comments(show, page):
    tab = show(page(ROWS, HEADER))
    for bar, rows in (("#aspects rect.positive-0", [2, 3]), ("#trend-bars a", [0, 1]), ("#groups .track", [0])):
        tab.locator(bar).first.click()
        assert texts(tab) == sorted(ROWS[row][0] for row in rows)
    assert "city: Kano · stars: 1 · 2024-01-01 · row 2" in tab.inner_text("#comments")
    assert "% confidence" in tab.inner_text("#comments")
    tab.click("#clear")
    assert len(texts(tab)) == 4


def test_a_click_on_a_theme_shows_its_comments(show, page):
    tab = show(page([f"{start} {'today ' * n}." for start in ("bill awful", "দাম খারাপ") for n in range(9)], themes=True))
    theme = tab.locator("#themes a").last
    theme.click()
    assert tab.inner_text("#matches").endswith(f" of {theme.locator('span').inner_text()}")


def test_trend_follows_its_menus_and_has_a_scale(show, page):
    tab = show(page(ROWS, HEADER))
    tab.select_option("#trend-aspect", "food")
    tab.select_option("#trend-polarity", "positive")
    assert tab.locator("#trend-scale span").all_text_contents() == ["0", "1", "2"]
    assert [bar.bounding_box()["height"] for bar in tab.locator("#trend-bars div").all()] == [0, 0, 160]
    tab.select_option("#trend-measure", "rate")
    assert tab.locator("#trend-scale span").last.text_content() == "100%"


def test_groups_compare_on_one_aspect_by_rate_or_number(show, page):
    tab = show(page([("bill awful but staff awful.", "Kano"), *[(row[0], row[2]) for row in ROWS]], ("text", "city")))

    def bars():
        widths = [bar.bounding_box()["width"] for bar in tab.locator(".track div").all()]
        return [words.split(":")[0] for words in tab.locator(".track").all_text_contents()], widths[0] / widths[1]

    assert bars() == (["2 of 4 comments (50%)", "1 of 1 comment (100%)"], 0.5)
    tab.select_option("#breakdown-aspect", "service")
    assert bars() == (["1 of 4 comments (25%)", "1 of 1 comment (100%)"], 0.25)
    tab.select_option("#breakdown-measure", "count")
    assert bars()[1] == 1


def test_show_more_print_and_download(show, page):
    rows = [(f'=bill awful, "{number}"', f"{2021 + number // 12}-{number % 12 + 1:02}-09") for number in range(31)]
    tab = show(page([*rows, ("rice great", "2021-01-09")], ("text", "date")))
    tab.fill("#search", "bill")
    assert len(texts(tab)) == 10
    assert tab.locator("#trend-bars .partial").count() == 2
    tab.emulate_media(media="print")
    tab.wait_for_selector("#comments li:nth-child(31)")
    table, frame = (tab.locator(part).bounding_box() for part in ("#trend-table", "#trend .scroll"))
    assert 0 < table["height"] <= frame["height"]
    tab.emulate_media(media="screen")
    with tab.expect_download() as download:
        tab.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert {(row["text"], row["date"]) for row in csv.DictReader(file)} == {(f"'{a}", b) for a, b in rows}
    tab.click("#more")
    assert (len(texts(tab)), tab.is_visible("#more")) == (31, False)


def test_a_persons_label_decides_the_filter(show, page):
    tab = show(
        page([("bill awful.", "food", "positive"), ("bill awful today.", "", "")], ("text", "aspect", "polarity"))
    )
    tab.select_option("#aspect", "food")
    assert "Labelled:food: positiveModel:price: negative" in tab.text_content("#comments")
    assert "row 2" in tab.text_content("#mistakes")
    tab.select_option("#aspect", "price")
    assert texts(tab) == ["bill awful today."]


@pytest.mark.parametrize("task", ["aspect", "polarity"])
def test_models_of_one_task(show, page, trained, task):
    tab = show(page(ROWS, HEADER, trained(task=task)))
    tab.locator("#trend-bars a").first.click()
    assert len(texts(tab)) == 2
    assert not re.search("null|None|undefined|NaN", tab.inner_text("main"))


def test_users_text_stays_text(show, page, renamed, tmp_path):
    markup = "\"'></script><u><!--"
    model = renamed(aspects=["food", markup, "service"], polarities=["negative", f"a{markup}"])
    rows = [(f"bill great {markup}", markup, "negative", markup + "w" * 150, "2024-01-01")] * 2
    file = write_csv(tmp_path / "<u>&amp;.csv", rows, ("text", "aspect", "polarity", markup, f"d{markup}"))
    tab = show(page(file, model=model, by=markup, date_column=f"d{markup}", keep_labels=True))
    assert tab.locator("u").count() == 0
    assert tab.title() == "Report on <u>&amp;.csv"
    for part in ("#comments", "#mistakes", "#breakdown", "#trend", ".matrices"):
        assert markup in tab.text_content(part)
