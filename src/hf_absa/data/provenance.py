"""Where a dataset comes from and who labelled it, as cards state it."""

from dataclasses import dataclass, replace

SAMPLE_NAME = "sample"


@dataclass(frozen=True)
class Provenance:
    """`labels` says who labelled the data. `translator` is the model that put it into English, if one did."""

    name: str = "own data"
    language: tuple[str, ...] = ()
    license: str | None = None
    labels: str = "The labels came with the data; who made them is not recorded."
    citation: str = ""
    translator: str | None = None
    hub_id: str | None = None


_BANGLA = Provenance(
    language=("bn",),
    license="cc0-1.0",
    labels="Labelled by Rahman and Dey and their colleagues.",
    citation="Rahman and Dey (2018), Data 3(2):15",
)
_HAUSA_CITATION = "Zanga et al., HausaMovieReview, arXiv 2509.16256"

PUBLISHED = {
    provenance.name: provenance
    for provenance in (
        replace(_BANGLA, name="cricket"),
        replace(_BANGLA, name="restaurant"),
        Provenance(
            "hausa",
            ("ha",),
            labels="The aspects are model-labelled. The polarity was given to the whole comment, by the native "
            "speakers who made HausaMovieReview.",
            citation=_HAUSA_CITATION,
        ),
        Provenance(
            "hausa-polarity",
            ("ha", "en"),
            labels="The polarity was given to the whole comment, by the native speakers who made HausaMovieReview.",
            citation=_HAUSA_CITATION,
        ),
        Provenance(
            "afrisenti-hausa",
            ("ha",),
            "cc-by-4.0",
            "Labelled by native speakers for NaijaSenti and AfriSenti.",
            "AfriSenti, SemEval-2023 Task 12",
        ),
        Provenance("semeval2014", ("en",), None, "Labelled by the task's organisers.", "SemEval-2014 Task 4"),
        Provenance(SAMPLE_NAME, ("bn", "ha", "en"), "mit", "Model-written and model-labelled: not a benchmark."),
    )
}
