import shutil

import pytest
from toys import write_csv

from hf_absa.data.label_origin import ORIGIN_COLUMNS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open the page. It must raise no error, and ask nothing of any other address."""
    problems, tabs = [], []

    def open_tab(page, **device):
        tabs.append(tab := browser.new_page(**device))
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("request", lambda request: request.url.startswith(page.url) or problems.append(request.url))
        tab.goto(page.url)
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert not problems


def saved(page):
    return {item["text"]: item["pairs"] for item in page.get("comments", kind="own")["items"]}


def press(tab, *keys):
    """Press keys that lead to another comment, and return the one that they answered."""
    text = tab.locator("#comment").text_content()
    for key in keys:
        tab.keyboard.press(key)
    expect(tab.locator("#comment")).not_to_have_text(text)
    return text


def test_by_keyboard(serve, visit):
    page = serve(aspects={})
    tab = visit(page)
    expect(tab.locator("#topics li").first).to_be_visible()
    for name in ("food", "price"):
        tab.get_by_placeholder("New aspect").fill(name)
        tab.keyboard.press("Enter")
    tab.locator("#start").press("Enter")
    expect(tab.locator(".choice")).to_have_count(2)
    first = press(tab, "c", "a", "2", "Enter")
    second = press(tab, "n")
    press(tab, "x")
    assert saved(page) == {first: [["food", "positive"], ["price", "negative"]], second: []}

    tab.reload()
    expect(tab.locator("#card")).to_be_visible()
    press(tab, "z")
    assert press(tab, "z") != second == press(tab, "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    assert saved(page)[second] == [["price", "negative"]]
    press(tab, "n")
    expect(tab.locator("#why")).to_contain_text("No suggestion")
    tab.keyboard.press("Enter")
    expect(tab.locator("#last")).to_contain_text("Nothing is chosen")

    tab.keyboard.press("/")
    expect(tab.locator("#search")).to_be_focused()
    tab.keyboard.type(first)
    tab.keyboard.press("Enter")
    tab.locator("#listed button", has_text="price negative").filter(has_text=first).press("Enter")
    expect(tab.locator("#why")).to_contain_text("Your earlier label")
    tab.keyboard.press("2")
    tab.keyboard.press("Enter")
    expect(tab.locator("#view-review")).to_be_visible()
    assert saved(page)[first] == [["food", "positive"]]


def test_by_touch_with_texts_that_look_like_markup(serve, visit, labels):
    text, name = "<b>rice</b> <img src=x> " + "great" * 40, "<i>food"
    write_csv(
        labels, [(text, name, "negative", "model: <u>big", "", "")], ("text", "aspect", "polarity", *ORIGIN_COLUMNS)
    )
    page = serve([text], aspects={})
    tab = visit(page, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    expect(tab.locator("#comment")).to_have_text(text)
    for view in ("Aspects", "Train", "Review"):
        tab.get_by_role("link", name=view, exact=True).tap()
        expect(tab.locator(f"#view-{view.lower()}")).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.locator("#listed button").tap()
    expect(tab.locator("#why")).to_contain_text("Labelled by <u>big")
    assert tab.evaluate("[document.documentElement.scrollWidth, document.querySelector('img, i, u')]") == [360, None]
    tab.get_by_role("button", name=f"{name} positive").tap()
    tab.locator("#save").tap()
    expect(tab.locator("#view-review")).to_be_visible()
    assert saved(page) == {text: [[name, "positive"]]}
