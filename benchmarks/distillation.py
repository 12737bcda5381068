"""A default-depth student of `best`, on SemEval-2014: python benchmarks/distillation.py WORK_FOLDER"""

import sys
from pathlib import Path

import hf_absa


def main(work: Path) -> None:
    for name, options in {"teacher": {"preset": "best"}, "student": {"teacher": work / "teacher"}, "alone": {}}.items():
        if not (work / name / "config.json").exists():
            hf_absa.train("semeval2014", work / name, resume=True, **options)
        scores = hf_absa.evaluate(work / name, "semeval2014")
        print(f"{name}: aspect F1 {scores['aspect_f1_micro']:.3f}, pair F1 {scores['pair_f1_micro']:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
