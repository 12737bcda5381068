"""Long reviews and evidence, on Restaurant's test texts: python benchmarks/long_reviews.py MODEL...

Each model must be trained on `restaurant`.
"""

import random
import re
import sys
from statistics import fmean

import hf_absa
from hf_absa.hub.markdown import table

REVIEWS, SENTENCES = 100, 8
# What is left when no aspect fits, so any sentence may seem to mention it.
CATCH_ALL = "anecdotes/miscellaneous"


def long_reviews(analyzer, rows):
    """End each review with its only sentence on another aspect."""
    pick = random.Random(0)
    single = [(row["text"].rstrip("। "), *row["aspects"][0].values()) for row in rows if len(row["aspects"]) == 1]
    single = [row for row in single if row[1] != CATCH_ALL]
    bodies = [row for row in single if row[1] == "food"]
    endings = pick.choices([row for row in single if row[1] != "food"], k=REVIEWS)
    reviews = ["। ".join(row[0] for row in [*pick.sample(bodies, SENTENCES - 1), last]) + "।" for last in endings]
    results = []
    for texts in ([f"{last[0]}।" for last in endings], reviews):
        found = [{one["aspect"]: one["polarity"] for one in findings} for findings in analyzer(texts)]
        results.append(fmean(answer.get(last[1]) == last[2] for answer, last in zip(found, endings, strict=True)))
    spurious = [len({*answer} - {"food", last[1], CATCH_ALL}) for answer, last in zip(found, endings, strict=True)]
    return *results, fmean(spurious), fmean(CATCH_ALL in answer for answer in found)


def deletion(analyzer, texts):
    """Return the fall in a finding's score when its evidence is deleted, and when as many random words are."""
    pick, scores, labels, variants = random.Random(0), [], [], ([], [])
    for text, findings in zip(texts, analyzer(texts, evidence=True), strict=True):
        words = [word.span() for word in re.finditer(r"\S+", text)]
        for finding in findings:
            spans = [(span["start"], span["end"]) for span in finding["evidence"]]
            count = sum(len(span["text"].split()) for span in finding["evidence"])
            if 2 * count <= len(words):
                scores.append(finding["score"])
                labels.append(analyzer.config.label2id[f"{finding['aspect']}:{finding['polarity']}"])
                for variant, gaps in zip(variants, (spans, pick.sample(words, count)), strict=True):
                    variant.append("".join(c for at, c in enumerate(text) if not any(a <= at < b for a, b in gaps)))
    after = (analyzer.logits(variant).sigmoid()[range(len(labels)), labels].mean() for variant in variants)
    return [fmean(scores) - float(score) for score in after]


def main():
    rows = hf_absa.load_dataset("restaurant")["test"].to_list()
    header = ["", "Last sentence right, alone", "In the review", "Unmentioned aspects a review", "Catch-all added"]
    header += ["Fall without evidence", "Without random words"]
    results = []
    for model in sys.argv[1:]:
        analyzer = hf_absa.load(model)
        figures = [*long_reviews(analyzer, rows), *deletion(analyzer, [row["text"] for row in rows[:150]])]
        results.append([analyzer.config.model_type, *(f"{figure:.2f}" for figure in figures)])
    print(table(header, results))


if __name__ == "__main__":
    main()
