"""The steps of a run between reading and saving: fitting the model, and scoring it on texts that it has not learned."""

import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from accelerate import Accelerator
from tqdm.auto import tqdm

from hf_absa.data.schema import Example
from hf_absa.data.splits import stable_split
from hf_absa.evaluation.failures import learning_failures
from hf_absa.evaluation.scoring import score_answers, warn_of_unknown_labels
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.model_loading import load
from hf_absa.processes import from_main_process, is_main_process
from hf_absa.storage.folder import read_seen
from hf_absa.storage.held_out import HeldOut, HeldOutSplit
from hf_absa.storage.record import Metrics
from hf_absa.text.normalization import group_id
from hf_absa.training.answers import AnswerWriter, as_example, scores_by_split, texts_of
from hf_absa.training.baseline_answers import baseline_answers
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.cross_validation import cross_validate
from hf_absa.training.fitting import fit_model
from hf_absa.training.job import Job
from hf_absa.training.run_data import RunData
from hf_absa.training.run_plan import Plan
from hf_absa.training.settings import Settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Teacher:
    """`seen` holds the group ids of the texts that it learned, or None if it does not list them."""

    model: Analyzer | None = None
    seen: Collection[str] | None = frozenset()


@dataclass(frozen=True)
class Assessment:
    """How good a model is. `held_out` has one answer for each labelled text that it answered before learning it."""

    scores: dict[str, Metrics]
    baseline: dict[str, Metrics]
    held_out: list[HeldOut]
    warnings: list[str]


def load_teacher(name: str | os.PathLike[str] | None) -> Teacher:
    return Teacher() if name is None else Teacher(load(name), from_main_process(lambda: read_seen(name)))


def start_job(
    plan: Plan, data: RunData, accelerator: Accelerator, checkpoints: Checkpoints, name: str
) -> Job[Settings]:
    """Return the job, and open the accelerator's tracker, if it has one, under this name."""
    accelerator.init_trackers(name, {key: str(value) for key, value in plan.public_settings.items()})
    train, validation = data.splits.get("train", []), data.splits.get("validation", [])
    return Job(train, validation, plan.settings, accelerator, checkpoints, data.unlabelled, data.aspects)


def fit(job: Job[Settings], data: RunData, teacher: Teacher) -> tuple[Analyzer, list[HeldOut]]:
    """Return the finished model, and its answers to the validation texts from before it learned them."""
    answers: list[HeldOut] = []

    def answer_validation(tuned: Analyzer) -> None:
        answers.extend(_answer(tuned, data.splits.get("validation", []), "validation", data))

    if teacher.model is not None and not data.learned and data.unlabelled:
        job = _labelled_by(teacher.model, job)
    analyzer = fit_model(job, teacher.model, answer_validation)
    for tracker in job.accelerator.trackers:
        tracker.finish()
    job.accelerator.trackers = []  # the folds' epochs are not this model's
    return analyzer, answers


def assess(
    analyzer: Analyzer, validation: list[HeldOut], job: Job[Settings], data: RunData, teacher: Teacher
) -> Assessment:
    """Score the model and the baseline: on the test and validation texts, and by cross-validation."""
    config, test = analyzer.config, data.splits.get("test", [])
    write = AnswerWriter(config.label_space, data.origins)
    if is_main_process():
        warn_of_unknown_labels([*job.validation, *test], config)
    tested, baseline = _answer(analyzer, test, "test", data), []
    if data.learned:
        scored: dict[HeldOutSplit, Sequence[Example]] = {"validation": job.validation}
        scored |= {"test": test} if test else {}
        baseline = from_main_process(lambda: baseline_answers(job, config, scored, write))
    crossed: list[HeldOut] = []
    if data.folds:
        # A fold may hold all of an aspect's examples. Only the starter then still knows the aspect.
        aspects = dict.fromkeys(config.aspects, "") | dict(job.aspects) if job.details.get("starter") else {}
        crossed, theirs = cross_validate(replace(job, aspects=aspects), data.folds, write, teacher.model, teacher.seen)
        baseline += theirs

    scores = scores_by_split([*validation, *tested, *crossed])
    passed_over = {*(teacher.seen or ()), *(answer.group for answer in crossed)}
    held_out = [*tested, *crossed, *(answer for answer in validation if answer.group not in passed_over)]
    warnings = _warnings(scores, held_out or validation, data, teacher)
    held_out += _answer(analyzer, data.too_few, "test", data)
    return Assessment(scores, scores_by_split(baseline), held_out, warnings)


def _answer(model: Analyzer, examples: Sequence[Example], split: HeldOutSplit, data: RunData) -> list[HeldOut]:
    if not examples:
        return []
    title, hidden = f"Answering the {split} texts", not is_main_process()
    with tqdm(total=len(examples), desc=title, unit="text", disable=hidden, delay=2, leave=False) as bar:
        logits = model.logits(texts_of(examples), bar.update)
    return AnswerWriter(model.config.label_space, data.origins)(examples, logits, model.config, split)


def _labelled_by(teacher: Analyzer, job: Job[Settings]) -> Job[Settings]:
    """Return the job with the teacher's answers as its labels. They can tune the student, but not score it."""
    logger.info("Having the teacher label %d texts", len(job.unlabelled))
    examples = [
        as_example(text, findings)
        for text, findings in zip(job.unlabelled, teacher.shared()(job.unlabelled), strict=True)
        if findings or not teacher.config.single_label
    ]
    splits = stable_split(examples, test=False)
    return replace(job, train=splits["train"], validation=splits["validation"], unlabelled=())


def _warnings(scores: dict[str, Metrics], answers: list[HeldOut], data: RunData, teacher: Teacher) -> list[str]:
    if not scores:
        source = "was made from the aspects' names alone" if teacher.model is None else "learned only from its teacher"
        return [f"The model {source}, and has not been checked on this data. Label some texts to see how good it is."]
    warnings = learning_failures(score_answers(answers, intervals=False))
    if teacher.seen is None:
        warnings.append(
            "The teacher does not list what it learned. If it learned these texts, the scores are too high."
        )
    elif scores.keys() == {"validation"} and any(answer.group in teacher.seen for answer in answers):
        warnings.append("The teacher had learned the scored texts, so the scores are too high. Check on new ones.")
    return warnings


def seen_by(data: RunData, teacher: Teacher, pretrains: bool) -> set[str] | None:
    """Return the group ids of all the texts that shaped the model, or None if its teacher does not list its own."""
    if teacher.seen is None:
        return None
    # Otherwise the unlabelled texts only chose the vocabulary, and may later be labelled and scored on.
    unlabelled = data.unlabelled if pretrains or teacher.model is not None else []
    return {*teacher.seen, *map(group_id, [*texts_of(data.learned), *unlabelled])}
