"""Where a dataset comes from and who labelled it, as cards state it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hf_absa.data.label_origin import MODEL, Origin
from hf_absa.names import public_name

SAMPLE_NAME = "sample"


@dataclass(frozen=True)
class Provenance:
    """`labels` says who labelled the data, and `translator` is the model that put it into English, if one did.

    `labelled_by` stands in for that column in rows that lack it.
    """

    name: str = "own data"
    language: tuple[str, ...] = ()
    license: str | None = None
    labels: str = "The labels came with the data; who made them is not recorded."
    citation: str = ""
    translator: str | None = None
    hub_id: str | None = None
    labelled_by: str = ""


def carried_provenance(data: object) -> Provenance | None:
    """Return the provenance that `load_dataset` puts on its result."""
    return carried if isinstance(carried := getattr(data, "provenance", None), Provenance) else None


def combined(sources: Sequence[Provenance]) -> Provenance:
    """Return the provenance of several datasets that are read as one. A licence holds only if all share it."""
    if len(sources) == 1:
        return sources[0]
    licenses = {source.license for source in sources}
    labellers = {source.labelled_by for source in sources}
    return Provenance(
        " + ".join(source.name for source in sources),
        tuple(dict.fromkeys(code for source in sources for code in source.language)),
        licenses.pop() if len(licenses) == 1 else None,
        " ".join(dict.fromkeys(source.labels for source in sources)),
        "; ".join(dict.fromkeys(source.citation for source in sources if source.citation)),
        next((source.translator for source in sources if source.translator), None),
        labelled_by=labellers.pop() if len(labellers) == 1 else "",
    )


def with_model_labels(provenance: Provenance, origins: Sequence[Origin]) -> Provenance:
    """Say how many of the texts, which have these origins, a model labelled, and how many a person."""
    models = Counter(origin.model for origin in origins if origin.model)
    people = sum(bool(origin.labelled_by) for origin in origins) - models.total()
    parts = [f"{count:,} model-labelled, by {public_name(name)}" for name, count in models.most_common()]
    parts += [f"{people:,} labelled by a person"] * bool(people)
    if not parts:
        return provenance
    statement = f"Of the {len(origins):,} labelled texts, {'; '.join(parts)}."
    if others := len(origins) - people - models.total():
        statement += f" For the other {others:,}: {provenance.labels}"
    return replace(provenance, labels=statement, labelled_by=MODEL if models.total() == len(origins) else "")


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
            labelled_by=MODEL,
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
        Provenance(
            SAMPLE_NAME,
            ("bn", "ha", "en"),
            "mit",
            "Model-written and model-labelled: not a benchmark.",
            labelled_by=MODEL,
        ),
    )
}
