from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_absa.text.contacts import has_contact, mask_contacts
from hf_absa.text.romanisation import has_bangla, romanise


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("খাবার ভালো ছিল না।", "khabar valo chilo na."),
        ("আমরা অনেক খুশি", "amra onek khushi"),
        ("নষ্ট, ১০০ টাকা", "nosto, 100 taka"),
        ("জন্য product 😡", "jonno product 😡"),
    ],
)
def test_the_usual_spelling_is_among_the_romanisations(text, typed):
    random = Random(0)
    assert typed in {romanise(text, random) for _ in range(400)}


@given(st.text(st.characters(min_codepoint=0x980, max_codepoint=0x9FF) | st.sampled_from(" a\u200c")))
def test_no_bangla_letter_is_left(text):
    assert not has_bangla(romanise(text, Random(0)))


@pytest.mark.parametrize(
    "contact",
    ["01711223344", "+880 1711-223344", "০১৭১১ ২২৩৩৪৪", "(0803) 123 4567", "017.11.22.33.44", "a.b+c@mail.co.uk"],
)
def test_contacts_are_masked(contact):
    assert has_contact(f"call {contact} now")
    assert mask_contacts(f"call {contact} now", "#") == "call # now"


@pytest.mark.parametrize("text", ["1,500 tk", "10/10", "on 12/03/2024", "2024-03-12", "@name", "৫০০ টাকা"])
def test_prices_and_dates_stay(text):
    assert not has_contact(text)
    assert mask_contacts(text) == text
