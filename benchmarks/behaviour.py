"""Plain sentences that any reader gets right, by kind: python benchmarks/behaviour.py [MODEL] [--half frozen]

With no MODEL, it tests one made from the aspects' names alone. The sentences are model-written and model-labelled.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from no_labels import RESTAURANT_ASPECTS

import hf_absa


def read_suite(half: str) -> list[tuple[str, str, set[str]]]:
    lines = (Path(__file__).with_suffix("") / f"{half}.tsv").read_text("utf-8").splitlines()
    return [(kind, text, set(labels.split())) for kind, text, labels in (line.split("\t") for line in lines)]


def shares_right(model: str, half: str, show_errors: bool) -> dict[str, float]:
    """A sentence is right if it gets exactly its labels. A dataset's catch-all aspect is ignored."""
    suite, right = read_suite(half), defaultdict(list)
    for (kind, text, labels), findings in zip(suite, hf_absa.load(model)([text for _, text, _ in suite]), strict=True):
        found = {f"{one['aspect']}:{one['polarity']}" for one in findings if one["aspect"] in RESTAURANT_ASPECTS}
        right[kind].append(found == labels)
        if show_errors and found != labels:
            print(f"{kind}: {text} | {' '.join(sorted(labels))} | {' '.join(sorted(found))}")
    return {kind: fmean(answers) for kind, answers in right.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a model with the aspects food, price, service and ambience")
    parser.add_argument("--half", choices=["open", "frozen"], default="open", help="tune only on the open half")
    parser.add_argument("--errors", action="store_true", help="print each wrong answer")
    parser.add_argument("--least", type=float, default=0, help="fail if any kind's share is below this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.model is None:
            hf_absa.train([text for _, text, _ in read_suite("open")], folder, aspects=RESTAURANT_ASPECTS)
        shares = shares_right(options.model or folder, options.half, options.errors)
    print(", ".join(f"{kind} {share:.0%}" for kind, share in shares.items()))
    if below := [kind for kind, share in shares.items() if share < options.least]:
        sys.exit(f"Below {options.least:.0%}: {', '.join(below)}")


if __name__ == "__main__":
    main()
