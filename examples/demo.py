"""Train the default model on the embedded sample, then analyse reviews that it has not seen."""

import logging
import tempfile

import hf_absa

REVIEWS = [
    "খাবার খুব সুস্বাদু ছিল, কিন্তু দাম অনেক বেশি।",
    "ওয়েটারদের ব্যবহার খুবই খারাপ।",
    "Abincin yana da daɗi sosai, amma wurin akwai datti.",
    "Farashinsu yana da sauƙi.",
    "The staff were lovely, but my soup was cold and bland.",
    "A quiet, cosy place with fair prices.",
]


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_absa").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        hf_absa.train("sample", output=folder)
        model = hf_absa.load(folder)
        results = model(REVIEWS)
        page = hf_absa.report(model, "sample", output="report.html")
    print("\nThe sample is model-written and model-labelled: a demonstration, not a benchmark.\n")
    for review, findings in zip(REVIEWS, results, strict=True):
        print(review)
        print("   ", ", ".join(f"{one['aspect']}: {one['polarity']} ({one['score']:.2f})" for one in findings) or "-")
    print(f"\nOpen {page} to see the whole sample at a glance.")


if __name__ == "__main__":
    main()
