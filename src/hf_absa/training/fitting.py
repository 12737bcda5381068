"""From a job to a finished model, in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from accelerate.utils import set_seed

from hf_absa.data.schema import Example, label_names
from hf_absa.errors import AbsaError, option
from hf_absa.evaluation.scoring import score_logits
from hf_absa.evaluation.tuning import choose_threshold
from hf_absa.inference.analyzer import Analyzer
from hf_absa.text.contacts import mask_contacts
from hf_absa.text.romanisation import has_bangla, romanise
from hf_absa.training.answers import texts_of
from hf_absa.training.distillation import with_soft_targets, with_teachers_labels
from hf_absa.training.job import AnySettings, Job
from hf_absa.training.label_choice import starter_polarities
from hf_absa.training.registry import kind_of

FEWEST_TEXTS = 10


def fit_model(
    job: Job[AnySettings], teacher: Analyzer | None = None, when_tuned: Callable[[Analyzer], None] | None = None
) -> Analyzer:
    """Train the job's model. With no labelled texts, it is the starter turned to the job's `aspects`.

    `when_tuned` gets the model while the validation texts are still new to it.
    """
    job = _with_starter(job)
    if teacher is not None:
        job = with_teachers_labels(job, teacher.config)
    _check_learnable(job, teacher is not None)
    job = _without_contacts(job)
    job = _with_romanised_copies(job if teacher is None else with_soft_targets(job, teacher))
    set_seed(job.settings.seed)
    analyzer, refit = kind_of(job.settings).recipe(job)
    analyzer.model.eval()
    analyzer = analyzer.shared()
    job.details["scores"] = {}
    if job.validation:
        logits = analyzer.logits(texts_of(job.validation))
        if not analyzer.config.single_label:
            analyzer.config.threshold = choose_threshold(logits, job.validation, analyzer.config)
        job.details["scores"]["validation"] = score_logits(logits, job.validation, analyzer.config)
        if when_tuned is not None:
            when_tuned(analyzer)
        if job.settings.refit:
            refit()
    analyzer.model.requires_grad_().eval()
    return analyzer


def _with_starter(job: Job[AnySettings]) -> Job[AnySettings]:
    polarities = starter_polarities(job.train)
    if polarities is None or not kind_of(job.settings).starter_fits(job.settings):
        return job
    job.details["starter"] = True
    return replace(job, from_starter=True, polarities=polarities)


def _check_learnable(job: Job[AnySettings], has_teacher: bool) -> None:
    """Refuse what cannot be learned, before any download."""
    if job.aspects and job.train and not label_names(job.train, "aspect"):
        raise AbsaError(f"The labels have polarities but no aspects, so {option('aspects')} cannot be used with them")
    lacking = sorted(set(job.aspects) - set(label_names(job.train, "aspect")))
    if lacking and not (job.from_starter or has_teacher):
        raise AbsaError(
            f"No training text is labelled {', '.join(lacking)}. Only the starter finds an aspect by its name, and it "
            "needs the default model and encoder, and no polarities but positive, negative and neutral."
        )
    from_names = job.from_starter and job.aspects and not job.train and not job.validation
    if not from_names and (len(job.train) < FEWEST_TEXTS or not job.validation):
        raise AbsaError(
            f"Too few labelled texts ({len(job.train)} train, {len(job.validation)} validation). Training needs "
            f"{FEWEST_TEXTS} to learn from and one to validate on, or no labels and {option('aspects')}."
        )
    job.labels  # noqa: B018 (it refuses labels that are all the same)


def _without_contacts(job: Job[AnySettings]) -> Job[AnySettings]:
    """A vocabulary or an n-gram table would carry phone numbers and addresses into a model that gets shared."""

    def masked(examples: Sequence[Example]) -> list[Example]:
        return [Example(text=mask_contacts(example["text"]), aspects=example["aspects"]) for example in examples]

    unlabelled = list(map(mask_contacts, job.unlabelled))
    return replace(job, train=masked(job.train), validation=masked(job.validation), unlabelled=unlabelled)


def _with_romanised_copies(job: Job[AnySettings]) -> Job[AnySettings]:
    random = Random(job.settings.seed)
    copies = [
        Example(text=romanise(example["text"], random), aspects=example["aspects"])
        for example in job.train
        if has_bangla(example["text"]) and random.random() < job.settings.romanised_share
    ]
    return replace(job, train=[*job.train, *copies], copies=len(copies))
