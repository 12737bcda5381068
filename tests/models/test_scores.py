import math

import pytest
import torch

from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import Scores, compute_loss, to_logits

JOINT = AbsaConfig(aspects=["food", "price"], polarities=["bad", "good"])
SCORES = Scores(torch.tensor([[0.8, 0.1]]).logit(), torch.tensor([[[0.25, 0.75], [0.5, 0.5]]]).log())


def test_a_pair_is_presence_times_polarity():
    assert list(JOINT.label2id) == ["food:bad", "food:good", "price:bad", "price:good"]
    assert to_logits(SCORES, JOINT).sigmoid()[0].tolist() == pytest.approx([0.2, 0.6, 0.05, 0.05])


@pytest.mark.parametrize("labels", [[[0, 1, 0, 0]], [1]])
def test_loss_counts_polarity_of_true_aspects_only(labels):
    assert compute_loss(SCORES, torch.tensor(labels), JOINT).item() == pytest.approx(-math.log(0.8 * 0.9 * 0.75))


def test_single_aspect_loss_is_cross_entropy():
    config = AbsaConfig(task="aspect", aspects=["a", "b"], single_aspect=True)
    scores = Scores(torch.tensor([[0.3, 0.7]]).log(), torch.zeros(1, 2, 1))
    assert compute_loss(scores, torch.tensor([0]), config).item() == pytest.approx(-math.log(0.3))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"task": "other"}, "task must be"),
        ({"aspects": ["a"]}, "needs `polarities`"),
        ({"task": "aspect", "aspects": ["a"], "threshold": 1.5}, "threshold"),
    ],
)
def test_config_checks_itself(values, message):
    with pytest.raises(ValueError, match=message):
        AbsaConfig(**values)
