"""`serve`: answer requests for a model's findings over HTTP."""

import logging
import os
import re
import sys

from hf_absa.errors import AbsaError, option
from hf_absa.inference.model_loading import Model, load
from hf_absa.web.running import LOOPBACK, is_loopback, listen, run_app, url_of
from hf_absa.web.server import create_app

logger = logging.getLogger(__name__)

KEY_VARIABLE = "HF_ABSA_API_KEY"


def serve(model: Model, *, host: str = LOOPBACK, port: int = 8000, api_key: str | None = None) -> None:
    """Answer `POST /predict` and `GET /health` until Ctrl+C or SIGTERM, then finish the requests that have begun.

    Args:
        model: A saved or exported model, or what `load` returned.
        host: The address to listen on. By default only this machine can connect; `0.0.0.0` lets any other.
        port: The port to listen on, or 0 for any that is free.
        api_key: A key that clients must send as `Authorization: Bearer KEY`. By default it is read from the
            environment variable HF_ABSA_API_KEY. With neither, no key is needed.

    Example:
        >>> hf_absa.serve("m", port=8000)  # doctest: +SKIP
    """
    api_key = os.environ.get(KEY_VARIABLE) if api_key is None else api_key
    # An empty key is most often a shell variable that was never set, and must not leave the server open.
    if api_key is not None and not re.fullmatch("[!-~]+", api_key):
        raise AbsaError(
            f"The key in {option('api_key')} or {KEY_VARIABLE} must not be empty, and may hold only "
            "ASCII letters, digits and punctuation"
        )
    with listen(host, port) as listener:
        analyzer = load(model)
        analyzer("The first call is the slowest.")
        app = create_app(analyzer, api_key)
        if not api_key and not is_loopback(listener):
            logger.warning(
                "Anyone who can reach this machine can use the model. Set %s to require a key.", KEY_VARIABLE
            )
        print(f"Serving at {url_of(listener)} (POST /predict). Press Ctrl+C to stop.", file=sys.stderr, flush=True)
        run_app(app, listener)
