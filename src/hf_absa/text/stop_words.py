"""Stop words, for the papers' cleaning and for describing topics. No other model drops any: they include negators."""

from functools import cache
from unicodedata import normalize

# The CAE paper cleans English translations, and names no list. These serve for untranslated Bangla.
_BANGLA = (
    "এবং ও আর বা কিন্তু তবে যদি যে যা এই ওই সেই এ সে তা এটা এটি একটি একটা এক আমি আমরা আমার আমাদের তুমি আপনি তারা তার "
    "তাদের এর কে কি কী থেকে জন্য সাথে সঙ্গে দিয়ে করে করা হয় হয়ে হবে ছিল আছে তো তাই না নয় নেই"
)
# The five that the CNN paper gives.
_HAUSA = "a ni to su an"
# More Bangla, romanised Bangla, Hausa and English, none of which can say what a topic is about.
_GRAMMAR = (
    "খুব খুবই অনেক একদম বেশ আরও আরো সব সবাই কিছু কোন কোনো টা টি নাই নি ছিলো হল হলো হলে হচ্ছে হয়েছে হইছে হতে করতে করি করেন "
    "করার করুন করেছে যায় যাবে মত মতো এখন এখানে এটাই যেমন কেন আপনার আপনারা আপনাদের আমাকে তাকে তিনি ওরা ওদের জন্যে পর "
    "ami amar amr amra apni apnar apnara apnader tumi ta ti tar eta eita ei ai oi ar er te ke ki je ja na nai ni nei "
    "khub khubi onek onk ekdom ekta akta ektu kintu tobe bt tai theke jonno sathe diye kore kora korte hoy hoye hobe "
    "hoyeche hoise ache ase chilo silo kono kichu sob shob moto "
    "da ba ne ce ya ta na mu ku ka ki shi ita kuma amma sai dai ko don ga wannan wanda suna yana tana muna ina akwai "
    "sun mun za zai mai masu daga cikin ma fa wa yi ke sosai wallahi wlh "
    "just really quite did does got don't didn't doesn't isn't wasn't can't won't it's i'm i've i'd you're that's"
)


def stop_words(cleaning: str) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return _HAUSA.split() if cleaning == "cnn" else [*sorted(ENGLISH_STOP_WORDS), *normalize("NFC", _BANGLA).split()]


@cache
def function_words() -> frozenset[str]:
    """Return the words that are left out of a topic's description."""
    # scikit-learn's list has some nouns that people do comment on.
    nouns = {"bill", "amount", "system", "interest", "fire", "call", "detail", "name"}
    return frozenset([*stop_words("cae"), *stop_words("cnn"), *normalize("NFC", _GRAMMAR).split()]) - nouns
