"""Long reviews and evidence, on Restaurant: python benchmarks/long_reviews.py MODEL... [--split validation]

Each model must be trained on `restaurant`. To choose a setting, use the validation split of a model without `refit`.
"""

import argparse
import random
import re
from statistics import fmean

import hf_absa
from hf_absa.hub.markdown import table
from hf_absa.inference.evidence import add_evidence

REVIEWS, SENTENCES = 100, 8
FOOD_ONLY_SENTENCES = 15
# What is left when no aspect fits, so any sentence may seem to mention it.
CATCH_ALL = "anecdotes/miscellaneous"


def on_one_aspect(rows):
    """Return the text, aspect and polarity of each row that has one aspect, other than the catch-all."""
    single = [(row["text"].rstrip("। "), *row["aspects"][0].values()) for row in rows if len(row["aspects"]) == 1]
    return [row for row in single if row[1] != CATCH_ALL]


def food_only_reviews(analyzer, rows):
    """Return the share of reviews, made of sentences on food alone, that are given any other aspect."""
    pick, sentences = random.Random(0), [text for text, aspect, _ in on_one_aspect(rows) if aspect == "food"]
    reviews = ["। ".join(pick.sample(sentences, FOOD_ONLY_SENTENCES)) + "।" for _ in range(REVIEWS)]
    return fmean(any(one["aspect"] != "food" for one in findings) for findings in analyzer(reviews))


def long_reviews(analyzer, rows):
    """End each review with its only sentence on another aspect."""
    pick, single = random.Random(0), on_one_aspect(rows)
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
    """Return the fall in a finding's score without its evidence, without as many random words, and without the words
    that deleting each in turn finds. Findings whose evidence is over half of their text are left out."""
    pick, scores, labels, variants = random.Random(0), [], [], ([], [], [])
    by_deletion = analyzer(texts)
    add_evidence(texts, by_deletion, analyzer.logits, analyzer.config)
    for text, findings, others in zip(texts, analyzer(texts, evidence=True), by_deletion, strict=True):
        words = [word.span() for word in re.finditer(r"\S+", text)]
        for finding, other in zip(findings, others, strict=True):
            spans, slow = ([(span["start"], span["end"]) for span in one["evidence"]] for one in (finding, other))
            count = sum(len(span["text"].split()) for span in finding["evidence"])
            if 2 * count <= len(words):
                scores.append(finding["score"])
                labels.append(analyzer.config.label2id[f"{finding['aspect']}:{finding['polarity']}"])
                for variant, gaps in zip(variants, (spans, pick.sample(words, count), slow), strict=True):
                    variant.append("".join(c for at, c in enumerate(text) if not any(a <= at < b for a, b in gaps)))
    after = (analyzer.logits(variant).sigmoid()[range(len(labels)), labels].mean() for variant in variants)
    return [fmean(scores) - float(score) for score in after]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    options = parser.parse_args()
    rows = hf_absa.load_dataset("restaurant")[options.split].to_list()
    header = ["", "Last sentence right, alone", "In the review", "Unmentioned aspects a review", "Catch-all added"]
    header += ["Food-only reviews of fifteen sentences that gain an aspect"]
    header += ["Fall without evidence", "Without random words", "Without the words found by deletion"]
    results = []
    for model in options.models:
        analyzer = hf_absa.load(model)
        figures = [*long_reviews(analyzer, rows), food_only_reviews(analyzer, rows)]
        figures += deletion(analyzer, [row["text"] for row in rows[:150]])
        results.append([analyzer.config.model_type, *(f"{figure:.2f}" for figure in figures)])
    print(table(header, results))


if __name__ == "__main__":
    main()
