import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from toys import wordpiece_tokenizer
from transformers import BertConfig, BertModel, BertTokenizer

from hf_absa.text.encoding import encode
from hf_absa.text.tokenizer import adapt_tokenizer, spell_tokens, wrap
from hf_absa.text.vocabulary import cut_vocabulary, own_tokenizer, prune

TEXT = "The food is not good, @musa 😡 ba a kyau 10 ভালো না।"
TOKENIZERS = [adapt_tokenizer(wordpiece_tokenizer()), own_tokenizer([TEXT, TEXT], None)]


@pytest.mark.parametrize(
    ("cleaning", "expected"),
    [
        (None, "the food is not good , @ musa 😡 ba a kyau 10 ভালো না ।"),
        ("cae", "food good ba kyau ভালো"),
        ("cnn", "the food is not good ba kyau ভালো না"),
    ],
)
def test_only_the_papers_cleaning_drops_negators_and_emoji(cleaning, expected):
    assert own_tokenizer([TEXT, TEXT], cleaning).tokenize(TEXT) == expected.split()


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(
    st.lists(
        st.lists(st.sampled_from([*"  \t\n\x1c.a^😡Ж\u09be\u0985\u200d", "rice", "[SEP]"])).map("".join),
        min_size=1,
        max_size=4,
    )
)
def test_encoding_by_word_equals_the_tokenizer(tokenizer, texts):
    tokens = encode(tokenizer, texts * 200)
    assert [tokens.select([row]).flat().tolist() for row in range(len(texts))] == tokenizer(texts).input_ids


def unigram():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁ভালো", "▁rice", *"riceভালো", "<mask>"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return wrap(backend, pad_token="<pad>", unk_token="<unk>", bos_token="<s>", eos_token="</s>", mask_token="<mask>")


@pytest.mark.parametrize("tokenizer", [TOKENIZERS[0], unigram()])
def test_pruning_keeps_its_script_whole_and_spells_the_others(tokenizer):
    small, old_ids = prune(tokenizer, ["LATIN"], others=5)
    assert len(small) == len(old_ids) < len(tokenizer)
    assert [old_ids[token] for token in small("rice").input_ids] == tokenizer("rice").input_ids
    spelt = small("ভালো").input_ids[1:-1]
    assert len(spelt) > 1
    assert "".join(spell_tokens(small)[token] for token in spelt) == " ভালো"


def test_pruning_drops_latin_tokens_with_other_languages_letters():
    tokenizer = own_tokenizer(["ɗaki château daki"] * 2, None)
    kept = prune(tokenizer, ["LATIN"], others=5, latin="ɗ")[0].get_vocab()
    assert [word in kept for word in ("ɗaki", "château", "daki", "â")] == [True, False, True, True]


def test_cutting_keeps_the_training_texts_tokens_and_their_vectors(monkeypatch):
    words = ["ভালো", "rice", "еда", "вкусно", "rare", "rarest"]
    tokens = [*wordpiece_tokenizer().get_vocab(), *"едавкусно", *(f"##{one}" for one in "едавкусно"), *words]
    tokenizer = adapt_tokenizer(
        BertTokenizer({token: at for at, token in enumerate(dict.fromkeys(tokens))}, do_lower_case=False)
    )
    encoder = BertModel(BertConfig(vocab_size=len(tokenizer), hidden_size=12, num_hidden_layers=0))
    before = encoder.get_input_embeddings().weight.clone()
    monkeypatch.setattr("hf_absa.text.vocabulary._COMMON_TOKENS", 5)
    monkeypatch.setattr("hf_absa.text.vocabulary._MOST_ENCODER_TOKENS", len(tokenizer) - 2)
    small = cut_vocabulary(encoder, tokenizer, ["rice " * 200 + "еда rarest"])
    assert [word in small.get_vocab() for word in words] == [True, True, True, False, False, True]
    assert encoder.config.vocab_size == len(small)
    text = "ভালো rice еда rarest"
    assert encoder.get_input_embeddings().weight[small(text).input_ids].equal(before[tokenizer(text).input_ids])
