import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import Scores
from hf_absa.models.segments import Segments, cut, length_batches, pool
from hf_absa.text.encoding import Tokens

OPEN, CLOSE, STOP = 1, 2, 3


def config(**changes):
    values = {"frame_ids": [OPEN, CLOSE], "sentence_end_ids": [STOP], "max_length": 8, "whole_length": 8}
    return AbsaConfig(aspects=["a", "b"], polarities=["bad", "good"], **values | changes)


def pieces(texts, **changes):
    segments = cut(*Tokens.of([[OPEN, *text, CLOSE] for text in texts]).padded(), config(**changes))
    found = [[] for _ in texts]
    for ids, length, owner in zip(*(part.tolist() for part in segments[:3]), strict=True):
        assert (ids[0], ids[length - 1]) == (OPEN, CLOSE)
        found[owner].append(ids[1 : length - 1])
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ([5, 5, STOP, 6, 6, STOP], [[5, 5, STOP, 6, 6, STOP]]),
        ([5, 5, STOP, STOP, 6, 6, STOP], [[5, 5, STOP, STOP], [6, 6, STOP]]),
        ([4, STOP, 5, 5, STOP, 6, 6], [[4, STOP, 5, 5, STOP], [6, 6]]),
        ([5] * 8, [[5] * 4, [5] * 4]),
    ],
    ids=["short text is whole", "cut after the last stop", "abbreviation joins", "run-on in equal parts"],
)
def test_cuts(text, expected):
    assert pieces([text]) == [expected]


def test_truncation():
    assert pieces([[5, 5, STOP, *[6] * 9]], truncate=True) == [[[5, 5, STOP, 6, 6, 6]]]


@given(st.lists(st.lists(st.integers(STOP, 6), min_size=1, max_size=40), min_size=1, max_size=5))
def test_every_token_is_read_once_whatever_the_batch(texts):
    found = pieces(texts)
    assert [[token for piece in one for token in piece] for one in found] == texts
    assert all(len(piece) <= 6 for one in found for piece in one)
    assert found == [pieces([text])[0] for text in texts]


def test_many_faint_segments_neither_add_an_aspect_nor_outvote_a_mention():
    aspect = torch.tensor([[0.15, 0.15]] * 200 + [[0.7, 0.15]]).logit()
    polarity = torch.tensor([[[0.0, 3.0]] * 2] * 200 + [[[3.0, 0.0]] * 2])
    pooled = pool(Scores(aspect, polarity), Segments(None, None, np.zeros(201, int), None), config())
    assert (pooled.aspect.sigmoid()[0] > 0.4).tolist() == [True, False]
    assert pooled.polarity.softmax(-1)[0, 0, 0] > 0.94


@given(st.lists(st.integers(1, 30)))
def test_batches_keep_to_the_budget(lengths):
    batches = list(length_batches(lengths, 20))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) <= 20 for batch in batches)


@pytest.mark.parametrize(("segments", "doubt"), [(3, 0), (7, 0.5), (500, 0.5)])
def test_a_long_text_needs_a_little_more_certainty(segments, doubt):
    scores = Scores(torch.ones(segments, 2), torch.zeros(segments, 2, 2))
    pooled = pool(scores, Segments(None, None, np.zeros(segments, int), None), config())
    assert pooled.aspect.tolist() == [[1 - doubt] * 2]


def test_windows_overlap_and_leave_a_short_sentence_whole():
    run_on = list(range(10, 47))
    assert pieces([[5, 5, STOP, *run_on]], window_length=20, max_length=30) == [
        [[5, 5, STOP], run_on[:20], run_on[10:30], run_on[17:]]
    ]
