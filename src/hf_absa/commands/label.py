"""`label`: label comments on a local page, and go on from there to a model and its report."""

import os
import secrets
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Unpack

from hf_absa.atomic import check_writable
from hf_absa.data.aspects import Aspects, described_aspects
from hf_absa.data.data_names import Data, data_files
from hf_absa.data.layout import Layout
from hf_absa.errors import AbsaError, option
from hf_absa.tables.writers import TABLE_SUFFIXES
from hf_absa.web.labelling.background import Background
from hf_absa.web.labelling.label_store import LabelStore
from hf_absa.web.labelling.routes import create_page
from hf_absa.web.running import LOOPBACK, listen, run_app, url_of


def label(
    data: Data,
    labels: str | os.PathLike[str],
    *,
    aspects: Aspects | None = None,
    port: int = 0,
    browser: bool = True,
    **layout: Unpack[Layout],
) -> None:
    """Serve the labelling page to this machine alone, until Ctrl+C or SIGTERM.

    Args:
        data: The comments: a file, a list of files, or anything else that `predict` takes. They are only read.
        labels: The CSV, xlsx, JSON Lines or Parquet file that holds the labels. It is made if it is missing, and
            `train` reads it as it is. The aspects, the model and the report go in a folder beside it.
        aspects: Aspects to begin with, each as `name` or `name=description`, or a dict from name to description.
            Without them, the page begins with the comments' topics.
        port: The port to listen on. By default, any that is free.
        browser: Open the page in the default browser. Its address is printed in any case.
        **layout: How to read comments that do not explain themselves: `text_column` and `sheet`. The report also
            gets `aspect_column`, `polarity_column`, `aspect_columns`, `rename_labels` and `keep_labels`.

    Example:
        >>> hf_absa.label("comments.csv", "labels.csv", aspects=["food", "price=value for money"])  # doctest: +SKIP
    """
    path, described = Path(labels), described_aspects(aspects or ())
    _check_labels_path(path, data)
    with listen(LOOPBACK, port) as listener, Background(data, layout, LabelStore(path), described) as background:
        token = secrets.token_urlsafe(16)
        url = f"{url_of(listener)}/{token}/"
        print(f"Label at {url}\nEach label is saved in {path}. Press Ctrl+C to stop.", file=sys.stderr, flush=True)
        if browser:  # in a thread, because some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        run_app(create_page(background, token, listener.getsockname()[1]), listener, background.stop)


def _check_labels_path(path: Path, data: Data) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES or path.is_dir():
        raise AbsaError(f"{path}: {option('labels')} must be a file that ends in one of {', '.join(TABLE_SUFFIXES)}")
    if any(path.exists() and path.samefile(file) for file in data_files(data)):
        raise AbsaError(f"{path} holds the comments, and is never written. Choose another {option('labels')}.")
    check_writable(path.parent)
