"""Scoring a model on every labelled text, each answered by a model that was trained alike without it."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tqdm.auto import tqdm

from hf_absa.data.schema import Example
from hf_absa.data.splits import stable_folds, stable_split
from hf_absa.errors import AbsaError
from hf_absa.evaluation.seen import drop_seen
from hf_absa.inference.analyzer import Analyzer
from hf_absa.processes import from_main_process, is_main_process
from hf_absa.storage.held_out import HeldOut
from hf_absa.training.answers import AnswerWriter, texts_of
from hf_absa.training.baseline_answers import baseline_answers
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.fitting import FEWEST_TEXTS, fit_model
from hf_absa.training.job import AnySettings, Details, Job

logger = logging.getLogger(__name__)

# From this many labelled texts on, a tenth of them is enough to test on.
FEWEST_FOR_TEST_SPLIT = 500
_USUAL_FOLDS = 5


def usual_folds(labelled_texts: int) -> int:
    return _USUAL_FOLDS if labelled_texts < FEWEST_FOR_TEST_SPLIT else 0


def can_learn_from(splits: Mapping[str, Sequence[Example]]) -> bool:
    return len(splits.get("train", [])) >= FEWEST_TEXTS and bool(splits.get("validation"))


def cross_validate(
    job: Job[AnySettings],
    count: int,
    write: AnswerWriter,
    teacher: Analyzer | None,
    teacher_saw: Collection[str] | None,
) -> tuple[list[HeldOut], list[HeldOut]]:
    """Return the model's and the baseline's answers to the job's labelled texts, in `count` folds.

    A finished fold is kept among the job's checkpoints, so that a resumed run does not train it again.
    """
    folds = stable_folds([*job.train, *job.validation], count)
    ours: list[HeldOut] = []
    theirs: list[HeldOut] = []
    skipped = 0
    for number, fold in enumerate(tqdm(folds, "Cross-validating", unit="fold", disable=not is_main_process()), 1):
        if not (scored := drop_seen(fold, teacher_saw)):
            continue
        if (fold_job := _job_for(job, [one for other in folds if other is not fold for one in other])) is None:
            skipped += len(scored)
            continue
        if (answers := job.checkpoints.load(f"fold {number}")) is None:
            with _quiet():
                answers = _answer_fold(fold_job, scored, write, teacher)
            job.checkpoints.save(f"fold {number}", answers.copy, "end")
        ours += map(HeldOut._make, answers["model"])
        theirs += map(HeldOut._make, answers["baseline"])
    if skipped:
        logger.warning("Cross-validation left out %d texts: without them, there was too little to learn from", skipped)
    return ours, theirs


def _job_for(job: Job[AnySettings], examples: Sequence[Example]) -> Job[AnySettings] | None:
    """Return the job with only these texts, if they are enough to learn from."""
    splits = stable_split(examples, test=False)
    job = replace(
        job,
        train=splits["train"],
        validation=splits["validation"],
        checkpoints=Checkpoints(),
        details=Details(history={}),
    )
    try:
        return job if can_learn_from(splits) and job.labels else None
    except AbsaError:  # all their labels are the same
        return None


def _answer_fold(
    job: Job[AnySettings], fold: Sequence[Example], write: AnswerWriter, teacher: Analyzer | None
) -> dict[str, list[tuple[object, ...]]]:
    """Return plain tuples, as a checkpoint holds no classes."""
    model = fit_model(job, teacher)
    ours = write(fold, model.logits(texts_of(fold)), model.config, "cross_validation")
    theirs = from_main_process(lambda: baseline_answers(job, model.config, {"cross_validation": fold}, write))
    return {"model": list(map(tuple, ours)), "baseline": list(map(tuple, theirs))}


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide training's messages and progress bars, which the saved model's own fit has shown once."""
    package = logging.getLogger("hf_absa")
    level = package.level
    package.setLevel(logging.ERROR)
    try:
        yield
    finally:
        package.setLevel(level)
