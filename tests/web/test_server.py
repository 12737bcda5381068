import http.client
import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import hf_absa
from hf_absa.web.running import LOOPBACK, listen, run_app
from hf_absa.web.server import create_app


def ask(port, body=None, path="/predict", headers=None):
    """Return the status, the JSON and the headers. A body that is not a dict is sent as it is."""
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=30)) as connection:
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, sent, headers or {})
        response = connection.getresponse()
        return response.status, json.load(response), response.headers


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Echo:
    """A model that answers with each text, once its gate is open."""

    def __init__(self):
        self.batches, self.gate = [], threading.Event()
        self.gate.set()

    def __call__(self, texts):
        self.batches.append(texts)
        assert self.gate.wait(30)
        if "poison" in texts:
            raise ValueError(f"cannot read {texts}")
        return [[{"aspect": text, "polarity": None, "score": 1.0}] for text in texts]


@pytest.fixture
def echo():
    return Echo()


@pytest.fixture
def pool():
    with ThreadPoolExecutor(12) as threads:
        yield threads


@pytest.fixture
def start(echo, pool):
    with ExitStack() as stack:

        def run(api_key=None):
            listener, stop = stack.enter_context(listen(LOOPBACK, 0)), threading.Event()
            port = listener.getsockname()[1]
            stack.callback(pool.submit(run_app, create_app(echo, api_key), listener, stop).result)
            stack.callback(stop.set)
            stack.callback(echo.gate.set)
            return port

        yield run


def hold(port, echo, pool, inputs="first"):
    """Keep the model busy with one request until the gate opens."""
    echo.gate.clear()
    held = pool.submit(ask, port, {"inputs": inputs})
    until(lambda: echo.batches)
    return held


def test_the_command_answers_as_load_does_and_ends_on_sigterm(trained, cli, pool):
    folder, texts = trained("stacked-cae"), ["rice great", "", "দাম খারাপ"]
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    default_handler = signal.getsignal(signal.SIGTERM)

    def client():
        def is_up():
            try:
                return ask(port, path="/health")[:2] == (200, {"status": "ok"})
            except ConnectionRefusedError:
                return False

        until(is_up)
        try:
            return [ask(port, {"inputs": inputs})[1] for inputs in (texts, texts[0], [])]
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    asked = pool.submit(client)
    status, out, err = cli("serve", folder, "--port", port)
    model = hf_absa.load(folder)
    assert asked.result() == [model(texts), model(texts[0]), []]
    assert (status, out) == (0, "")
    assert f"http://127.0.0.1:{port}" in err
    assert "rice" not in err
    assert signal.getsignal(signal.SIGTERM) == default_handler


def test_waiting_requests_share_a_batch_and_each_gets_its_own_answer(start, echo, pool, caplog):
    port = start()
    hold(port, echo, pool)
    inputs = [["a", "b"], ["poison"], ["c"], ["d", "e", "f"]]
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(http.client.HTTPConnection(LOOPBACK, port))) for _ in inputs]
        for connection, texts in zip(connections, inputs, strict=True):
            connection.request("POST", "/predict", json.dumps({"inputs": texts}))
            assert ask(port, path="/health")[0] == 200
        echo.gate.set()
        responses = [connection.getresponse() for connection in connections]
        assert [response.status for response in responses] == [200, 500, 200, 200]
        assert [findings[0]["aspect"] for findings in json.load(responses[3])] == ["d", "e", "f"]
    assert echo.batches[1] == ["a", "b", "poison", "c", "d", "e", "f"]
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text


def test_a_batch_is_split_back_into_its_requests(start, pool):
    port = start()
    inputs = [[f"{client}-{number}" for number in range(client % 4 + 1)] for client in range(40)]
    answers = pool.map(lambda texts: ask(port, {"inputs": texts})[1], inputs)
    assert [[findings[0]["aspect"] for findings in answer] for answer in answers] == inputs


def test_a_full_server_answers_429_and_recovers(start, echo, pool):
    port = start()
    held = hold(port, echo, pool, ["a" * 100_000] * 10)
    status, _, headers = ask(port, {"inputs": "one more"})
    assert (status, headers["Retry-After"]) == (429, "1")
    echo.gate.set()
    assert held.result()[0] == ask(port, {"inputs": "one more"})[0] == 200


def test_stopping_finishes_the_work_that_has_begun(echo, pool):
    with listen(LOOPBACK, 0) as listener:
        port, stop = listener.getsockname()[1], threading.Event()
        serving = pool.submit(run_app, create_app(echo), listener, stop)
        held = hold(port, echo, pool)
        stop.set()
        until(lambda: listener.fileno() == -1)
        assert not serving.done()
        echo.gate.set()
        assert held.result()[0] == 200
        serving.result()


def test_bad_requests_are_refused_without_quoting_them(start, echo):
    port = start()
    for body, status, message in [
        (b"secret", 422, "Invalid JSON"),
        (b'{"inputs": "secret \\ud83d"}', 422, "Invalid JSON"),
        (b'{"inputs": "secret \xff"}', 422, "Invalid JSON"),
        ({"inputs": ["secret", None]}, 422, "list of strings"),
        ({"inputs": "a", "secret": 1}, 422, "no other field"),
        ({}, 422, "inputs"),
        ({"inputs": ["secret"] * 1001}, 413, "1,001 texts"),
        ({"inputs": ["secret", "a" * 100_001]}, 413, "Text 2"),
        ({"inputs": "secret" * 1_000_000}, 413, "2,000,000 bytes"),
        (iter([b"secret" * 100_000] * 5), 413, "2,000,000 bytes"),
    ]:
        got, answer, _ = ask(port, body)
        assert got == status
        assert message in answer["detail"]
        assert "secret" not in answer["detail"]
    assert not echo.batches


def test_a_key_guards_only_predict(start):
    port = start("s3cret")
    keys = ["", "Bearer", "Bearer s3cre", "Bearer \xe9", "Basic s3cret", "Bearer s3cret"]
    assert [ask(port, {"inputs": "a"}, headers={"Authorization": key})[0] for key in keys] == [401] * 5 + [200]
    assert ask(port, path="/health")[0] == 200
    route = ask(port, path="/openapi.json")[1]["paths"]["/predict"]["post"]
    assert route["security"]
    assert route["requestBody"]["content"]["application/json"]["schema"]["required"] == ["inputs"]
    assert {"200", "413", "429"} <= set(route["responses"])


def test_bad_options_are_refused_before_the_model_loads():
    with listen(LOOPBACK, 0) as busy, pytest.raises(hf_absa.AbsaError, match=r"Cannot listen.*port="):
        hf_absa.serve("absent", port=busy.getsockname()[1])
    with pytest.raises(hf_absa.AbsaError, match="must not be empty"):
        hf_absa.serve("absent", port=0, api_key="")
