"""How often the counts' 95% intervals hold the truth, and how wide they are beside those of the labels alone.

    python benchmarks/counts.py [--model linear] [--data NAME ...] [--labels 100 300] [--repeats 200]

A dataset's texts stand for a person's comments. Each repeat labels a random sample of them, makes a model, and
estimates the count of every (aspect, polarity) pair. The models are:

    linear   The baseline's classifiers, cross-validated on the sample. For speed, their features are 200 principal
             components of the TF-IDF of all the comments, which uses no label.
    names    A model made once from the aspects' names alone, so that all its answers are held out.
    others   Whatever `hf_absa.train` makes of the sample under that name, with the held-out answers that it keeps.
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import hf_absa
from hf_absa.data.schema import Example, label_names
from hf_absa.evaluation.classifiers import Classifiers
from hf_absa.evaluation.counts import Observations, counts_differ, estimate_count
from hf_absa.evaluation.measures import Opinions
from hf_absa.hub.markdown import table
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import to_logits
from hf_absa.storage.held_out import read_held_out
from hf_absa.text.normalization import group_id

# Given the sample's positions, a model returns its findings for every comment, and its held-out ones for the sample.
Model = Callable[[np.ndarray], tuple[Opinions, Opinions]]

FOLDS = 5
RARE_SHARE = 0.02


def linear_model(comments: Sequence[Example], config: AbsaConfig) -> Model:
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    features = TruncatedSVD(200, random_state=0).fit_transform(vectorizer.fit_transform(texts_of(comments)))

    def answer(train: np.ndarray, asked: np.ndarray) -> Opinions:
        fitted = Classifiers("logistic-regression", features[train], [comments[row] for row in train], config)
        return decode(to_logits(fitted.scores(features[asked]), config), config)

    def model(sample: np.ndarray) -> tuple[Opinions, Opinions]:
        folds = np.array_split(sample, FOLDS)
        held_out = [found for fold in folds for found in answer(np.setdiff1d(sample, fold), fold)]
        return answer(sample, np.arange(len(comments))), held_out

    return model


def names_model(comments: Sequence[Example], config: AbsaConfig) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        hf_absa.train(texts_of(comments), folder, aspects=list(config.aspects))
        findings = hf_absa.load(folder)(texts_of(comments))
    return lambda sample: (findings, [findings[row] for row in sample])


def trained_model(comments: Sequence[Example], name: str) -> Model:
    def model(sample: np.ndarray) -> tuple[Opinions, Opinions]:
        labelled = [comments[row] for row in sample]
        with tempfile.TemporaryDirectory() as folder:
            hf_absa.train(labelled, folder, model=name)
            held_out = {answer.group: answer.findings for answer in read_held_out(folder)}
            return hf_absa.load(folder)(texts_of(comments)), [held_out[group_id(one)] for one in texts_of(labelled)]

    return model


def texts_of(examples: Sequence[Example]) -> list[str]:
    return [example["text"] for example in examples]


def indicators(texts: Opinions, config: AbsaConfig) -> np.ndarray:
    """Return a row for each pair, which has 1 for each text with that pair."""
    pairs = [{(one["aspect"], one["polarity"]) for one in opinions} for opinions in texts]
    return np.array([[label in found for found in pairs] for label in config.label_space], float)


def estimates(true: np.ndarray, sample: np.ndarray, predicted: np.ndarray, held_out: np.ndarray) -> list[dict]:
    """Return how the estimate of each pair fared in one repeat."""
    size, totals, rows = true.shape[1], true.sum(1), []
    known = np.full_like(true, np.nan)
    known[:, sample] = true[:, sample]
    observed = [Observations(*parts) for parts in zip(predicted, held_out, true[:, sample], known, strict=True)]
    counts = [estimate_count(*one) for one in observed]
    second, first = np.argsort([one.count for one in counts])[-2:]
    names_wrong_first = counts_differ(observed[first], observed[second]) and totals[first] <= totals[second]
    for pair in totals.nonzero()[0]:
        (count, low, high), labels = counts[pair], true[pair, sample]
        alone = estimate_count(np.zeros(size), np.zeros(len(sample)), labels, known[pair])
        wilson = binomtest(int(labels.sum()), len(sample)).proportion_ci(method="wilson")
        rows.append(
            {
                "pair": pair,
                "is_rare": totals[pair] < RARE_SHARE * size,
                "covers": low <= totals[pair] <= high,
                "width": high - low,
                "width_alone": alone.high - alone.low,
                "width_wilson": size * (wilson.high - wilson.low),
                "error": abs(count - totals[pair]),
                "error_model": abs(predicted[pair].sum() - totals[pair]),
                "wrong_first": names_wrong_first,
            }
        )
    return rows


def summary(rows: list[dict]) -> dict[str, str]:
    found = pd.DataFrame(rows)
    rare, mean = found[found.is_rare], found.mean()
    return {
        "Pairs (rare)": f"{found.pair.nunique()} ({rare.pair.nunique()})",
        "Coverage": f"{mean.covers:.1%}",
        "Rare pairs": f"{rare.covers.mean():.1%}" if len(rare) else "",
        "Worst pair": f"{found.groupby('pair').covers.mean().min():.1%}",
        "Width": f"{mean.width:.1f}",
        "Labels alone": f"{mean.width_alone:.1f}",
        "Wilson": f"{mean.width_wilson:.1f}",
        "Error": f"{mean.error:.1f}",
        "Uncorrected": f"{mean.error_model:.1f}",
        "Wrong first place": f"{mean.wrong_first:.1%}",
    }


def read_comments(data: str) -> tuple[list[Example], AbsaConfig]:
    """Return one text of each group of near-identical ones, and the dataset's labels."""
    examples = [example for split in hf_absa.load_dataset(data).values() for example in split.to_list()]
    comments = list({group_id(example["text"]): example for example in examples}.values())
    return comments, AbsaConfig(aspects=label_names(comments, "aspect"), polarities=label_names(comments, "polarity"))


def main(options: argparse.Namespace) -> None:
    results = []
    for data in options.data:
        comments, config = read_comments(data)
        true = indicators([comment["aspects"] for comment in comments], config)
        create = {"linear": linear_model, "names": names_model}.get(options.model)
        model = create(comments, config) if create else trained_model(comments, options.model)
        for labels in options.labels:
            rows = []
            for seed in range(options.repeats):
                sample = np.random.default_rng([labels, seed]).choice(len(comments), labels, replace=False)
                rows += estimates(true, sample, *(indicators(found, config) for found in model(sample)))
            results.append({"Data": data, "Texts": len(comments), "Labels": labels, **summary(rows)})
    print(table(list(results[0]), [list(result.values()) for result in results]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="linear")
    parser.add_argument("--data", nargs="+", default=["cricket", "restaurant", "hausa"])
    parser.add_argument("--labels", nargs="+", type=int, default=[100, 300])
    parser.add_argument("--repeats", type=int, default=200)
    main(parser.parse_args())
