"""Run a command: results go to standard output, progress and errors to standard error."""

import gc
import io
import json
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from hf_absa_cli.parser import build_parser

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(argv))
    is_training = options["function"] == "train"
    # Told to end, a command cleans up as it does after Ctrl-C.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(options)
    except KeyboardInterrupt:
        print("Interrupted." + " Add --resume to go on." * is_training, file=sys.stderr)
        return _INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, handler)


def _run(options: dict[str, Any]) -> int:
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected stream on Windows cannot hold Bangla
    import hf_absa  # only now, because it imports torch
    from hf_absa.errors import options_spelt_by
    from hf_absa.flags import as_flag

    gc.freeze()  # or each full collection would walk the libraries' million objects
    function, show = options.pop("function"), options.pop("show")
    if options.pop("json", False):
        show = partial(json.dumps, ensure_ascii=False)
    options |= options.pop("set", {})
    try:
        with _only_our_messages(), options_spelt_by(as_flag):
            result = getattr(hf_absa, function)(**options)
        if _is_first_process() and result is not None and (shown := show(result)):
            print(shown)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (hf_absa.AbsaError, OSError) as error:
        sys.stderr.write(f"hf-absa: error: {error}\n")
        return 1
    return 0


@contextmanager
def _only_our_messages() -> Iterator[None]:
    import transformers  # slow to import, and --help does without

    transformers.logging.set_verbosity_error()
    # Not transformers' own switch for bars, which would hide the progress of downloads too.
    hook = transformers.logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))
    logger, handler = logging.getLogger("hf_absa"), logging.StreamHandler()
    logger.setLevel(logging.INFO if _is_first_process() else logging.ERROR)
    # A command may open a file twice, and would then say the same of it twice.
    shown: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(shown)
        shown.add(record.getMessage())
        return len(shown) > count

    handler.addFilter(is_new)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        transformers.logging.set_tqdm_hook(hook)


def _is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"
