"""Make a model from four aspects' names, with no labels, and analyse some reviews with it."""

import logging
import tempfile

import hf_absa

ASPECTS = [
    "food=taste of the dishes and drinks",
    "price",
    "service=staff and waiting time",
    "ambience=the place itself",
]
REVIEWS = [
    "খাবার খুব সুস্বাদু ছিল, কিন্তু দাম অনেক বেশি।",
    "খাবার ভালো ছিল না",
    "waiter er bebohar khub baje",
    "Abincin yana da daɗi sosai, amma wurin akwai datti.",
    "The staff were lovely, but my soup was cold and bland.",
    "See you all on Friday.",
]


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_absa").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        hf_absa.train(REVIEWS, output=folder, aspects=ASPECTS)
        model = hf_absa.load(folder)
        print("\nWith no labels, only the aspects' names:\n")
        for review, findings in zip(REVIEWS, model(REVIEWS), strict=True):
            answers = [f"{one['aspect']}: {one['polarity']} ({one['score']:.2f})" for one in findings]
            print(f"{review}\n    {', '.join(answers) or 'no aspect'}")
        print()
        page = hf_absa.report(model, "sample", output="report.html")
    print(f"\nOpen {page} for a report on the embedded sample.")
    print("The sample is model-written and model-labelled: a demonstration, not a benchmark.")


if __name__ == "__main__":
    main()
