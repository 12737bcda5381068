import pytest
from transformers import AutoTokenizer

from hf_absa.text.normalization import group_id

SAME = [
    ("বা\u09dcি", "বা\u09a1\u09bcি"),
    ("\u0985\u09beজ", "আজ"),
    ("র\u200d্যাব", "র্যাব"),
    ("ma’ana", "ma'ana"),
    (" rice\u00a0\r\n great ", "rice great"),
]


@pytest.mark.parametrize(("typed", "clean"), SAME)
def test_saved_tokenizer_unifies_spellings(trained, typed, clean):
    tokenizer = AutoTokenizer.from_pretrained(trained())
    assert tokenizer(typed).input_ids == tokenizer(clean).input_ids
    assert tokenizer.unk_token_id not in tokenizer(clean).input_ids


def test_special_tokens_in_a_text_are_text(trained):
    tokenizer = AutoTokenizer.from_pretrained(trained())
    assert not set(tokenizer("[PAD] [SEP]").input_ids[1:-1]) & set(tokenizer.all_special_ids)


@pytest.mark.parametrize(("one", "other"), [*SAME, ("Good, food!", "good food"), ("ভালো ।", "ভালো|")])
def test_variants_share_a_group(one, other):
    assert group_id(one) == group_id(other)


@pytest.mark.parametrize(("one", "other"), [("দাম", "দম"), ("ok 😡", "ok 😀"), ("5 stars", "1 stars")])
def test_meaning_parts_groups(one, other):
    assert group_id(one) != group_id(other)
