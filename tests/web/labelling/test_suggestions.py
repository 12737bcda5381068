from collections import Counter

import pytest
import torch
from toys import write_csv

import hf_absa
from hf_absa.data.opening import open_table
from hf_absa.starter.adapter import load_starter
from hf_absa.web.labelling.comment_pool import CommentPool
from hf_absa.web.labelling.label_store import LabelStore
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
from hf_absa.web.labelling.overview import overview_of
from hf_absa.web.labelling.suggester import Predictions, Suggester
from hf_absa.web.labelling.workspace import Workspace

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


def test_the_first_suggestions_are_those_of_a_model_made_from_the_names(comments, truth, tmp_path):
    hf_absa.train(comments, tmp_path / "m", aspects=ASPECTS)
    texts, starter = sorted(truth, key=len)[:20], load_starter()
    saved = hf_absa.load(tmp_path / "m", precision="fp32").logits(texts).sigmoid()
    names = starter.name_vectors(dict.fromkeys(ASPECTS, ""))
    features = stacked(features_of(starter.token_vectors(texts, fast=False), starter.head, names))
    assert torch.allclose(LightHead(*names.shape).probabilities(features).flatten(1), saved, atol=0.01)


def test_the_score_of_the_suggestions_counts_the_blind_labels_alone(comments, labels):
    # Each is (aspects, polarities): food and price, by negative, neutral and positive. The truth is good food.
    right, wrong, nothing, one_too_many = torch.tensor(
        [
            [[0.1, 0.0, 0.8], [0.1, 0.0, 0.0]],
            [[0.5, 0.0, 0.3], [0.0, 0.0, 0.0]],
            [[0.0, 0.1, 0.2], [0.0, 0.0, 0.0]],
            [[0.0, 0.0, 0.9], [0.3, 0.2, 0.0]],
        ]
    )
    blind, after_a_suggestion = [right] * 6 + [wrong] * 2 + [nothing] * 3 + [one_too_many], [right] * 4
    workspace = Workspace(CommentPool(open_table(comments, {})), LabelStore(labels), Suggester())
    with workspace.synced():
        workspace.choices.adopt(aspects := {"food": "", "price": ""})
    held_out = dict(zip(workspace.comments.order, blind + after_a_suggestion, strict=False))
    for number, key in enumerate(held_out):
        workspace.answer(key, (("food", "positive"),), None, "random", was_suggested=number >= len(blind))
    workspace.suggester.predictions = Predictions(aspects, dict.fromkeys(held_out, right), held_out)
    # 7 of the 10 suggested pairs are among the 12 true ones.
    assert overview_of(workspace)["quality"] == {"comments": 12, "right": 6, "pair_f1": pytest.approx(14 / 22)}


def test_the_page_shows_the_cross_validated_score(serve, labels, truth):
    labelled = {text: pairs for text, pairs in list(truth.items())[:100] if pairs}
    rows = [[text, *pair] for text, pairs in labelled.items() for pair in pairs]
    write_csv(labels, rows, ["text", "aspect", "polarity"])
    page = serve()
    page.until(lambda: (page.get("overview")["quality"] or {}).get("comments") == len(labelled))
    starter = load_starter()
    names = starter.name_vectors(dict.fromkeys(ASPECTS, ""))
    features = stacked(features_of(starter.token_vectors(list(labelled)), starter.head, names))
    targets = targets_of([list(map(tuple, pairs)) for pairs in labelled.values()], ASPECTS)
    expected = pair_f1(cross_validate(features, targets), targets.pairs)
    assert expected > 0.3
    assert page.get("overview")["quality"]["pair_f1"] == pytest.approx(expected, abs=0.02)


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
