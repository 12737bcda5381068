import math

import numpy as np
import pytest

from hf_absa.evaluation import baseline
from hf_absa.evaluation.baseline import BASELINE, ClassicalModel
from hf_absa.evaluation.classifiers import Classifiers
from hf_absa.inference.decoding import decode
from hf_absa.models.configuration_absa import AbsaConfig

LABELS = {"aspects": ["food", "price"], "polarities": ["negative", "positive"]}


def example(text, aspect, polarity):
    return {"text": text, "aspects": [{"aspect": aspect, "polarity": polarity}]}


def test_the_baseline_is_tuned_as_our_models_are_and_the_papers_models_are_not(monkeypatch):
    train = [example(f"rice great {n}", "food", "positive") for n in range(8)]
    train += [example(f"bill awful {n}", "price", "negative") for n in range(2)]
    validation = [example("zzz qqq", "price", "positive")] * 6
    tuned_on = []
    monkeypatch.setattr(baseline, "choose_threshold", lambda logits, *_: tuned_on.append(logits) or 0.3)
    model = ClassicalModel(BASELINE, train, LABELS, validation)
    assert model.config.threshold == 0.3
    assert model.config.polarity_shifts == pytest.approx([0.3 * math.log(4), 0], abs=1e-3)
    # It is tuned while the validation texts are new to it, and learns them afterwards.
    assert decode(tuned_on[0], model.config)[0][0]["aspect"] == "food"
    assert decode(model.logits(["zzz qqq"]), model.config)[0][0]["aspect"] == "price"
    plain = ClassicalModel("naive-bayes", train, LABELS, validation).config
    assert (plain.threshold, list(plain.polarity_shifts)) == (0.4, [])


def test_labels_with_no_examples_are_never_given():
    config = AbsaConfig(aspects=["food", "parking"], polarities=["negative", "neutral", "positive"])
    examples = [example("", "food", "negative"), example("", "food", "positive")]
    scores = Classifiers("logistic-regression", np.eye(2), examples, config).scores(np.eye(2))
    assert (scores.aspect[:, 1].sigmoid() < 0.01).all()
    assert (scores.polarity.softmax(-1)[..., 1] < 0.01).all()
    nothing = Classifiers("logistic-regression", np.eye(2), [{"text": "", "aspects": []}] * 2, config)
    assert (nothing.scores(np.eye(2)).aspect.sigmoid() < 0.01).all()
