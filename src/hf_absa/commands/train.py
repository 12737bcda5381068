"""`train`: from data to a saved model."""

import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hf_absa.atomic import check_unused, check_writable
from hf_absa.commands.push import push
from hf_absa.data.dataset_loading import Splits, load_splits, provenance_of
from hf_absa.data.opening import Data, open_table
from hf_absa.data.schema import Example, count_labels
from hf_absa.errors import AbsaError
from hf_absa.evaluation.baseline import BASELINE, ClassicalModel
from hf_absa.evaluation.scoring import score_logits, warn_of_unknown_labels
from hf_absa.hub.cards import write_card
from hf_absa.hub.upload import check_repository
from hf_absa.inference.analyzer import Analyzer
from hf_absa.inference.model_loading import load
from hf_absa.names import public_name
from hf_absa.processes import from_main_process, is_main_process
from hf_absa.storage.folder import digest, holds_model, read_record, save_model, seen_groups
from hf_absa.tables.damage import checked_for_damage
from hf_absa.tables.table import Layout
from hf_absa.text.normalization import group_id
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.examples import label_settings
from hf_absa.training.fitting import fit_model
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.presets import resolve_settings

logger = logging.getLogger(__name__)

_PACKAGES = ("hf-absa", "torch", "transformers", "accelerate", "scikit-learn")
_NAMED_MODELS = ("encoder", "vectors")
_SPLIT_RULE = (
    "The data's own splits where it has them; otherwise fixed and stratified. Texts that differ only in case, "
    "spacing, punctuation or Unicode form never lie in two splits."
)


def train(
    data: Data,
    output: str | os.PathLike[str],
    *,
    model: str = "trf-bert",
    preset: str = "fast",
    overwrite: bool = False,
    resume: bool = False,
    teacher: str | os.PathLike[str] | None = None,
    unlabelled: Data | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
    language: Sequence[str] | str | None = None,
    license: str | None = None,
    log_with: str | None = None,
    **changes: Any,
) -> dict[str, Any]:
    """Train a model, save it in `output`, and return the record of the run.

    Args:
        data: Anything that `load_dataset` takes or returns.
        output: A new or empty folder.
        model: `trf-bert`, `stacked-cae` or `cnn-attention`.
        preset: `fast`, `best` or `paper`.
        overwrite: Replace a model in `output`, once the new one is ready.
        resume: Go on with the interrupted run in `output`.
        teacher: A saved model with the same labels, to learn from.
        unlabelled: More texts, for the teacher to label or for StackedCAE's pre-training.
        push_to_hub: A repository to upload the model to.
        public: Make that repository public, if it is new.
        language: The texts' language codes, for the card.
        license: The model's licence, for the card.
        log_with: One of Accelerate's trackers, such as `tensorboard`.
        **changes: Values to use in place of the preset's, such as `task` or `seed`; and the keys of `Layout`.
    """
    layout: Any = {key: changes.pop(key) for key in Layout.__annotations__ if key in changes}
    folder, provenance = Path(output), provenance_of(data)
    if language:
        provenance = replace(provenance, language=(language,) if isinstance(language, str) else tuple(language))
    settings = resolve_settings(model, preset, changes, provenance.name)
    if unlabelled is not None and teacher is None and model != "stacked-cae":
        raise AbsaError(f"{model} learns from unlabelled texts only through a --teacher")
    accelerator = create_accelerator(settings.precision, log_with, "runs")
    from_main_process(lambda: _check_output(folder, overwrite, resume))

    splits = from_main_process(lambda: load_splits(data, settings.task, layout))
    extra = from_main_process(lambda: [] if unlabelled is None else _unlabelled_texts(unlabelled, splits, layout))
    teacher_saw = set() if teacher is None else seen_groups(teacher)
    splits = _without_seen_tests(splits, teacher_saw)
    counts = {name: len(examples) for name, examples in splits.items()}
    logger.info("Texts: %s", ", ".join(f"{count} {name}" for name, count in counts.items()))
    stated = {name: public_name(value) if name in _NAMED_MODELS else value for name, value in asdict(settings).items()}
    run = stated | {"model": model, "teacher": public_name(teacher), "data": digest([splits, extra])}
    checkpoints = Checkpoints(folder, run)
    record = from_main_process(lambda: _prepare(folder, checkpoints, overwrite, resume))
    if push_to_hub:
        from_main_process(lambda: check_repository(push_to_hub, public=public))

    if record is None:
        if log_with:
            accelerator.init_trackers(folder.resolve().name, {name: str(value) for name, value in stated.items()})
        known, held_out = splits.get("train", []), splits.get("validation", [])
        job = Job(known, held_out, settings, accelerator, checkpoints, extra)
        analyzer = fit_model(job, None if teacher is None else load(teacher))
        for tracker in accelerator.trackers:
            tracker.finish()
        options = {name: stated[name] for name in changes} | layout
        record = {
            "model": model,
            "preset": preset,
            "settings": stated | {"task": analyzer.config.task},
            "command": _command(provenance.name, model, preset, options, teacher, unlabelled),
            "run": digest(run),
            "mixed_precision": accelerator.mixed_precision,
            "processes": accelerator.num_processes,
            "versions": {package: version(package) for package in _PACKAGES},
            "data": asdict(provenance),
            "split": _SPLIT_RULE,
            "texts": counts,
            "labels": {name: count_labels(examples) for name, examples in splits.items()},
            **{name: value for name, value in (("license", license), ("teacher", public_name(teacher))) if value},
            **job.details,
            **_scores(analyzer, job, splits),
        }
        seen = teacher_saw.union(map(group_id, [*job.texts, *(example["text"] for example in held_out)]))
        from_main_process(lambda: _finish(analyzer, record, seen, folder, checkpoints, overwrite or resume))
    if push_to_hub:
        record["url"] = from_main_process(lambda: push(folder, push_to_hub, public=public))
    return record


def _check_output(folder: Path, overwrite: bool, resume: bool) -> None:
    if Checkpoints(folder).exist():
        if not (overwrite or resume):
            raise AbsaError(f"{folder} holds an unfinished run. Go on with --resume, or start afresh with --overwrite.")
    elif not holds_model(folder):
        check_unused(folder)
    else:
        _protect_model(folder, overwrite or resume)
    check_writable(folder)


def _protect_model(folder: Path, may_replace: bool) -> None:
    if holds_model(folder) and not may_replace:
        raise AbsaError(f"{folder} already holds a model. Choose another --output, or add --overwrite.")


def _prepare(folder: Path, checkpoints: Checkpoints, overwrite: bool, resume: bool) -> dict[str, Any] | None:
    """Return the record of this run if it has finished already."""
    if resume and checkpoints.exist():
        checkpoints.check_same_run()
    elif resume and holds_model(folder) and (record := read_record(folder)).get("run") == digest(checkpoints.run):
        logger.info("This run has finished already")
        return record
    elif holds_model(folder) and not overwrite:
        raise AbsaError(
            f"{folder} holds the finished model of another run. Choose another --output, or add --overwrite."
        )
    else:
        checkpoints.clear()
    return None


def _finish(
    analyzer: Analyzer, record: Any, seen: set[str], folder: Path, checkpoints: Checkpoints, may_replace: bool
) -> None:
    _protect_model(folder, may_replace)  # another run may have finished there meanwhile

    def write(staging: Path) -> None:
        analyzer.model.save_pretrained(staging)
        analyzer.tokenizer.save_pretrained(staging)
        write_card(staging, record, analyzer.config)

    try:
        save_model(folder, write, record, seen)
    except AbsaError as error:
        raise AbsaError(f"{error}. Mend that, then run the same command with --resume.") from error
    checkpoints.clear()


def _unlabelled_texts(data: Data, splits: Splits, layout: Layout) -> list[str]:
    """Return the distinct texts that no split has, so that none leaks into a score."""
    named = Layout(text_column=layout["text_column"]) if layout.get("text_column") else Layout()
    try:
        numbered = list((table := open_table(data, named)).texts())
    except AbsaError:  # the option may be meant for the labelled file alone
        numbered = list((table := open_table(data, {})).texts())
    taken = {group_id(example["text"]) for examples in splits.values() for example in examples} | {group_id("")}
    texts = {}
    for _, text in checked_for_damage(numbered, table.source):
        if (group := group_id(text)) not in taken:
            texts[group] = text
    logger.info("Unlabelled texts: %d new ones in %d rows", len(texts), len(numbered))
    return list(texts.values())


def _without_seen_tests(splits: Splits, seen: set[str]) -> Splits:
    unseen = [example for example in splits.get("test", []) if not seen or group_id(example["text"]) not in seen]
    if left_out := len(splits.get("test", [])) - len(unseen):
        logger.warning("Left out %d test texts, which the teacher was trained or tuned on", left_out)
        return splits | {"test": unseen}
    return splits


def _scores(analyzer: Analyzer, job: Job[Any], splits: Splits) -> dict[str, Any]:
    """The validation scores date from before the refit. The baseline learns from the same texts as the model."""
    test, labels = splits.get("test", []), label_settings(job.train, job.settings)
    if is_main_process():
        warn_of_unknown_labels([*job.validation, *test], analyzer.config)

    def scores(model: Analyzer | ClassicalModel, examples: Sequence[Example]) -> dict[str, Any]:
        return score_logits(model.logits([example["text"] for example in examples]), examples, model.config)

    def baseline() -> dict[str, Any]:
        found = {"validation": scores(ClassicalModel(BASELINE, job.train, labels), job.validation)}
        if test:
            found["test"] = scores(ClassicalModel(BASELINE, job.final_texts(analyzer.config), labels), test)
        return found

    ours = job.details["scores"] | ({"test": scores(analyzer, test)} if test else {})
    return {"scores": ours, "baseline": from_main_process(baseline)}


def _command(data: str, model: str, preset: str, options: dict[str, Any], teacher: Any, unlabelled: Any) -> str:
    words = ["hf-absa", "train", data, "--output", "m", "--model", model, "--preset", preset]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "rename_labels":
            words += [word for old, new in value.items() for word in ("--rename-label", f"{old}={new}")]
        elif name == "keep_labels":
            words += [flag] * bool(value)
        elif name in Layout.__annotations__:
            words += [] if value is None else [flag, *([value] if isinstance(value, str) else value)]
        else:
            words += ["--set", f"{name}={value}"]
    if teacher is not None:
        words += ["--teacher", public_name(teacher)]
    if unlabelled is not None:
        words += ["--unlabelled", provenance_of(unlabelled).name]
    return shlex.join(words)
