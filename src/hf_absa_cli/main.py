"""Run a command: results go to standard output, progress and errors to standard error."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hf_absa_cli.parser import build_parser

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(argv))
    try:
        return _run(options)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED


def _run(options: dict[str, Any]) -> int:
    import hf_absa  # only now, because it imports torch

    function, as_json = options.pop("function"), options.pop("json", False)
    try:
        with _only_our_messages():
            result = getattr(hf_absa, function)(**options)
        _print(function, result, options.get("output"), as_json)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (hf_absa.AbsaError, OSError) as error:
        print(f"hf-absa: error: {error}", file=sys.stderr)
        return 1
    return 0


@contextmanager
def _only_our_messages() -> Iterator[None]:
    import datasets
    import transformers

    transformers.logging.set_verbosity_error()
    datasets.disable_progress_bars()
    # Not transformers' own switch for bars, which would hide the progress of downloads too.
    hook = transformers.logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))
    logger, handler = logging.getLogger("hf_absa"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        transformers.logging.set_tqdm_hook(hook)


def _print(function: str, result: Any, output: str | None, as_json: bool) -> None:
    from hf_absa.data.writers import to_json

    if function == "evaluate":
        print(to_json(result) if as_json else _score_table(result))
    elif function == "train" and "test" in result["scores"]:
        print(_score_table(result["scores"]["test"]))
    elif function == "predict" and output is None:
        sys.stdout.writelines(f"{to_json(record)}\n" for record in result)
    sys.stdout.flush()


def _score_table(scores: dict[str, Any]) -> str:
    columns = {
        "precision": "precision_micro",
        "recall": "recall_micro",
        "micro F1": "f1_micro",
        "macro F1": "f1_macro",
        "accuracy": "accuracy",
    }
    lines = [f"{scores['texts']} texts".ljust(12) + "".join(f"{title:>11}" for title in columns)]
    for level in ("aspect", "polarity", "pair"):
        if f"{level}_accuracy" in scores:
            lines.append(f"{level:<12}" + "".join(f"{scores[f'{level}_{key}']:>11.3f}" for key in columns.values()))
    return "\n".join(lines)
