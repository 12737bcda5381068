import threading
import time
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from toys import toy_rows, write_csv

from hf_absa.web.labelling.background import Background
from hf_absa.web.labelling.label_store import LabelStore
from hf_absa.web.labelling.routes import create_page
from hf_absa.web.running import LOOPBACK, listen, run_app, url_of

ASPECTS = dict.fromkeys(("food", "price", "service"), "")


class Page:
    """A running page, as its script sees it."""

    def __init__(self, url, background, client):
        self.url, self.background, self.client = url, background, client

    def get(self, path, **query):
        return self.client.get(f"api/{path}", params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.client.post(f"api/{path}", json=body).raise_for_status().json()

    def refusal(self, path, **body):
        response = self.client.post(f"api/{path}", json=body)
        assert response.status_code == 409
        return response.json()["detail"]

    def next(self, tab="a"):
        return self.post("next", tab=tab)

    def answer(self, card, pairs):
        return self.post("answer", **card | {"pairs": pairs})

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return result


@pytest.fixture(scope="session")
def truth():
    """Each toy comment's pairs."""
    found = {}
    for text, aspect, polarity in toy_rows(200):
        found.setdefault(text, []).extend([[aspect, polarity]] if polarity else [])
    return found


@pytest.fixture
def comments(tmp_path, truth):
    return write_csv(tmp_path / "comments.csv", [[text] for text in truth], ["text"])


@pytest.fixture
def labels(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def serve(comments, labels, monkeypatch):
    """Start a copy of the program. Each runs until the end of the test."""
    monkeypatch.setattr("hf_absa.web.labelling.suggester._VALIDATION_SECONDS", 0)

    @contextmanager
    def running(data, aspects):
        with listen(LOOPBACK, 0) as listener, Background(data, {}, LabelStore(labels), aspects) as background:
            app = create_page(background, "token", listener.getsockname()[1])
            thread = threading.Thread(target=run_app, args=[app, listener, background.stop])
            thread.start()
            url = f"{url_of(listener)}/token/"
            try:
                with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                    page = Page(url, background, client)
                    page.until(lambda: page.get("overview"))
                    yield page
            finally:
                background.stop.set()
                thread.join()

    with ExitStack() as stack:
        yield lambda data=comments, aspects=ASPECTS: stack.enter_context(running(data, aspects))
