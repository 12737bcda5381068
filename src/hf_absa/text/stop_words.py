"""The stop words of the papers' cleaning. Nothing else removes any: these lists hold negators."""

from unicodedata import normalize

CLEANINGS = ("cae", "cnn")

# The CAE paper cleans English translations, and names no list. These serve for untranslated Bangla.
_BANGLA = (
    "এবং ও আর বা কিন্তু তবে যদি যে যা এই ওই সেই এ সে তা এটা এটি একটি একটা এক আমি আমরা আমার আমাদের তুমি আপনি তারা তার "
    "তাদের এর কে কি কী থেকে জন্য সাথে সঙ্গে দিয়ে করে করা হয় হয়ে হবে ছিল আছে তো তাই না নয় নেই"
)
# The five that the CNN paper gives.
_HAUSA = "a ni to su an"


def stop_words(cleaning: str) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return _HAUSA.split() if cleaning == "cnn" else [*sorted(ENGLISH_STOP_WORDS), *normalize("NFC", _BANGLA).split()]
