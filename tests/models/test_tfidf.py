from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from toys import wordpiece_tokenizer

from hf_absa.models.tfidf import Tfidf
from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import adapt_tokenizer, spell_tokens

TOKENIZER = adapt_tokenizer(wordpiece_tokenizer())
TRAIN = ["Rice rice great a", "খাবার ভালো a rice", "dan kara greater", "খাবারটা ভালো dan", "great ecir"]


def padded(texts):
    return encode(TOKENIZER, texts).padded()


def fitted(texts, sizes, weighting="smooth", norm_power=1.0, min_texts=2):
    return Tfidf(sizes, weighting, norm_power, {}).fit(spell_tokens(TOKENIZER), [padded(texts)], 1000, min_texts)


@pytest.mark.parametrize(
    ("sizes", "options"),
    [((2, 3, 4, 5), {"analyzer": "char_wb", "ngram_range": (2, 5)}), ((0,), {"token_pattern": r"\S+"})],
)
@given(st.lists(st.lists(st.sampled_from(["rice", "a", "great", "খাবার", "z", " ", " "])).map("".join), max_size=5))
def test_equals_scikit_learn(sizes, options, unseen):
    ours = fitted(TRAIN, sizes)(*padded(TRAIN + unseen)).dense().numpy()
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2, **options).fit(TRAIN).transform(TRAIN + unseen).toarray()
    # The columns come in another order, so compare the rows' inner products.
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


# Of 4 texts, "rice" is in 2 and "bill" in 1. The text below has "rice" 3 times and "bill" once.
@pytest.mark.parametrize(
    ("weighting", "rice", "bill"),
    [
        ("raw", 3 * log(2), log(4)),
        ("log", (1 + log(3)) * log(2), log(4)),
        ("augmented", log(2), (0.5 + 0.5 / 3) * log(4)),
    ],
)
def test_the_papers_weightings_by_hand(weighting, rice, bill):
    tfidf = fitted(["rice bill", "rice great", "staff", "great"], (0,), weighting, 0, min_texts=1)
    inputs = padded(["rice bill zzz rice rice", "zzz"])
    assert sorted(tfidf(*inputs).values.tolist()) == pytest.approx(sorted([rice, bill]))
    in_order, unknown = tfidf.by_position(*inputs).tolist()
    assert in_order == pytest.approx([0, rice, bill, 0, 0, 0, rice, rice, 0])
    assert not any(unknown)


def test_hooked_letters_are_the_plain_ones():
    hooked, plain = fitted(TRAIN, (2, 3))(*padded(["ɗan", "dan"])).dense()
    assert hooked.any()
    assert hooked.equal(plain)


def test_coverage_counts_the_four_grams_of_words_but_not_of_numbers():
    tfidf = fitted(TRAIN, (2, 4))
    tfidf.least_coverage = 0.5
    # " ric", "rice" and "ice " were learned; "rich" has only the first.
    assert tfidf(*padded(["rice rice rich 12345", "a 😡"])).coverage.tolist() == [[7, 4.5], [0, 0]]
