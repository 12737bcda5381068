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


def test_trend_and_breakdown_follow_their_selectors(show, page):
    tab = show(page(ROWS, HEADER))
    tab.select_option("#trend-aspect", "food")
    assert tab.inner_text("#trend-peak") == "Most mentions: 2, in 2024-01-03"
    assert tab.locator("#trend-bars .positive-0").last.bounding_box()["height"] > 100
    tab.select_option("#breakdown-column", "stars")
    assert tab.locator(".groups:visible b").all_text_contents() == ["1", "5"]


def test_show_more(show, page):
    tab = show(page([f"rice great {number}" for number in range(12)]))
    assert len(texts(tab)) == 10
    tab.click("#more")
    assert (len(texts(tab)), tab.is_visible("#more")) == (12, False)


@pytest.mark.parametrize("task", ["aspect", "polarity"])
def test_models_of_one_task(show, page, trained, task):
    tab = show(page(ROWS, HEADER, trained(task=task)))
    assert tab.inner_text("#trend-peak") == "Most mentions: 2, in 2024-01-01"
    assert "null" not in tab.inner_text("main")


def test_users_text_stays_text(show, page, renamed, tmp_path):
    markup = "\"'></script><u>{{1}}<!--"
    model = renamed(aspects=["food", markup, "service"], polarities=["negative", f"a{markup}"])
    rows = [(f"bill great {markup}", markup, "negative", markup + "w" * 150, "2024-01-01")] * 2
    file = write_csv(tmp_path / "<u>&amp;.csv", rows, ("text", "aspect", "polarity", markup, f"d{markup}"))
    tab = show(page(file, model=model, by=markup, date_column=f"d{markup}", keep_labels=True))
    assert tab.locator("u").count() == 0
    assert tab.title() == "Report on <u>&amp;.csv"
    for part in ("#comments", "#mistakes", "#breakdown", "#trend", ".matrices"):
        assert markup in tab.text_content(part)
