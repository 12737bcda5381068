"""Running a web application on a socket until it is told to stop."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from hf_absa.errors import AbsaError, option

LOOPBACK = "127.0.0.1"
# How long requests that have begun get to finish, once the server is told to stop.
GRACE_SECONDS = 120


def listen(host: str, port: int) -> socket.socket:
    """Take a port, so that a busy one is refused before any slow work. Port 0 takes any that is free."""
    if not 0 <= port <= 65535:
        raise AbsaError(f"{option('port', port)} is not a port: choose one from 1 to 65535, or 0 for any free one")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise AbsaError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another {option('port')} or check the host."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Return the address to give a client, such as `http://127.0.0.1:8000`."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ip_address(listener.getsockname()[0]).is_loopback


def run_app(app: ASGIApp, listener: socket.socket, stop: threading.Event | None = None) -> None:
    """Answer requests until Ctrl+C, SIGTERM or `stop`. Then finish those that have begun, and return.

    No request is logged. A second signal stops without waiting for clients.
    """
    config = uvicorn.Config(
        app, log_config=None, log_level="warning", access_log=False, timeout_graceful_shutdown=GRACE_SECONDS
    )
    server = uvicorn.Server(config)

    def on_signal(*_: object) -> None:
        server.force_exit, server.should_exit = server.should_exit, True

    # In a thread of its own, because a notebook already runs an event loop in this one.
    with _signals_call(on_signal), ThreadPoolExecutor(1) as thread:
        serving = thread.submit(server.run, [listener])
        try:
            while not wait([serving], timeout=0.1).done and not (stop and stop.is_set()):
                pass
        finally:
            server.should_exit = True
        serving.result()


@contextmanager
def _signals_call(handler: Callable[..., None]) -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()  # no other may handle signals
    earlier = {name: signal.signal(name, handler) for name in (signal.SIGINT, signal.SIGTERM) if in_main_thread}
    try:
        yield
    finally:
        for name, its_handler in earlier.items():
            signal.signal(name, its_handler)
