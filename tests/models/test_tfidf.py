import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from toys import wordpiece_tokenizer

from hf_absa.inference.analyzer import pad
from hf_absa.models.tfidf import Tfidf
from hf_absa.text.tokenizer import adapt_tokenizer, spell_tokens

TRAIN = ["Rice rice great a", "খাবার ভালো a rice", "ɗan ƙara greater", "খাবারটা ভালো ɗan", "great ecir"]
UNSEEN = ["ricey খাবার", "zzz", "", "a a a great"]


@pytest.mark.parametrize(
    ("sizes", "options"),
    [((2, 3, 4, 5), {"analyzer": "char_wb", "ngram_range": (2, 5)}), ((0,), {"token_pattern": r"\S+"})],
)
def test_equals_scikit_learn(sizes, options):
    tokenizer = adapt_tokenizer(wordpiece_tokenizer())
    tfidf = Tfidf.fit(spell_tokens(tokenizer), [pad(tokenizer(TRAIN).input_ids)], sizes, 1000)
    ours = tfidf(*pad(tokenizer(TRAIN + UNSEEN).input_ids)).to_dense().numpy()
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2, **options).fit(TRAIN).transform(TRAIN + UNSEEN).toarray()
    # The columns come in another order, so compare the rows' inner products.
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-6)
