"""The baseline to beat: character n-gram TF-IDF and logistic regression."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from hf_absa.data.schema import Example, label_names
from hf_absa.evaluation.metric import compute_scores

_THRESHOLD = 0.4


def score_baseline(train: Sequence[Example], test: Sequence[Example]) -> dict[str, Any]:
    """Fit a classifier for each aspect and one for the text's polarity; score them on `test`."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    known = vectorizer.fit_transform([example["text"] for example in train])
    unseen = vectorizer.transform([example["text"] for example in test])

    def fit(features: Any, targets: Sequence[Any]) -> LogisticRegression:
        return LogisticRegression(C=10, max_iter=1000).fit(features, targets)

    aspects = label_names(train, "aspect")
    mentioned = [{opinion["aspect"] for opinion in example["aspects"]} for example in train]
    presence = np.column_stack(
        [fit(known, [aspect in names for names in mentioned]).predict_proba(unseen)[:, 1] for aspect in aspects]
    )
    present = (presence > _THRESHOLD) | (presence == presence.max(1, keepdims=True))

    opinions = [(row, opinion["polarity"]) for row, example in enumerate(train) for opinion in example["aspects"]]
    polarities = fit(known[[row for row, _ in opinions]], [polarity for _, polarity in opinions]).predict(unseen)
    candidates = [[{"aspect": aspect, "polarity": str(polarity)} for aspect in aspects] for polarity in polarities]
    predictions = [list(compress(options, flags)) for options, flags in zip(candidates, present, strict=True)]
    return compute_scores(predictions, [example["aspects"] for example in test], candidates)
