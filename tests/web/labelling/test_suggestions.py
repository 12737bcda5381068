from collections import Counter

import torch

from hf_absa.starter.adapter import load_starter
from hf_absa.web.labelling.light_head import (
    Features,
    LightHead,
    cross_validate,
    features_of,
    pair_f1,
    stacked,
    targets_of,
)
from hf_absa.web.labelling.ordering import most_promising, next_turn, random_order, unreserved

ASPECTS = ["food", "price", "service"]


def test_the_head_begins_as_the_starter_and_learns(truth):
    starter = load_starter()
    names, tokens = starter.name_vectors(dict.fromkeys(ASPECTS, "")), starter.token_vectors(list(truth))
    features = stacked(features_of(tokens, starter.head, names))
    targets = targets_of([list(map(tuple, pairs)) for pairs in truth.values()], ASPECTS)
    before = LightHead(*names.shape).probabilities(features)
    queries, weight, bias = starter.head.aspect_weights(names)
    view = (tokens[0] @ queries[1]).softmax(0) @ tokens[0]
    expected = (view @ weight[1] + bias[1]).sigmoid() * starter.head.polarity(view).softmax(0)
    assert torch.allclose(before[0, 1], expected, atol=1e-5)
    assert pair_f1(cross_validate(features, targets), targets.pairs) > pair_f1(before, targets.pairs) + 0.3


def test_cross_validation_cannot_learn_noise():
    torch.manual_seed(0)
    features = Features(torch.randn(60, 1, 200), torch.randn(60, 200), torch.zeros(60, 1), torch.zeros(60, 1, 3))
    targets = targets_of([[("food", ("negative", "positive")[row % 2])] for row in range(60)], ["food"])
    assert pair_f1(LightHead(1, 200).fit(features, targets).probabilities(features), targets.pairs) == 1
    assert pair_f1(cross_validate(features, targets), targets.pairs) < 0.7


def test_most_turns_are_random_and_the_blind_ones_are_the_head_of_the_order():
    order, turns = random_order(map(str, range(1000))), {}

    def search():
        return min(key for key in unreserved(order) if key not in turns)

    for answered in range(100):
        turn = next_turn(answered, order, lambda key: key not in turns, search)
        turns[turn.key] = turn[1:]
    assert Counter(turns.values()) == {("random", True): 30, ("random", False): 25, ("search", False): 45}
    assert [key for key, (_, blind) in turns.items() if blind] == order[:30]


def test_the_order_is_of_rows_and_outlasts_new_ones():
    keys = list(map(str, range(500)))
    order = random_order(keys)
    assert [key for key in random_order(["new", *reversed(keys)]) if key != "new"] == order != keys
    assert random_order([*keys, *[order[-1]] * 200]).index(order[-1]) < 20


def test_the_search_is_for_rare_pairs_with_too_few_examples():
    probabilities = torch.tensor([[[0.8, 0.0, 0.0]], [[0.1, 0.3, 0.0]], *[[[0.0, 0.0, 0.9]]] * 20])
    found = [most_promising(probabilities, torch.tensor([counts])) for counts in ([0, 0, 0], [10, 9, 0], [10, 10, 0])]
    assert found == [0, 1, None]
