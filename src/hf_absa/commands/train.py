"""`train`: from data to a saved model."""

import logging
import os
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import cast

from hf_absa.commands.push import push
from hf_absa.data.aspects import Aspects, described_aspects
from hf_absa.data.data_names import Data
from hf_absa.data.layout import Layout
from hf_absa.errors import AbsaError, option
from hf_absa.hub.card_metadata import hub_languages, hub_license
from hf_absa.hub.cards import write_card
from hf_absa.hub.upload import check_repository
from hf_absa.processes import from_main_process
from hf_absa.storage.folder import save_model
from hf_absa.storage.record import RunRecord
from hf_absa.training.checkpoints import Checkpoints
from hf_absa.training.job import Job
from hf_absa.training.loop import create_accelerator
from hf_absa.training.presets import resolve_settings
from hf_absa.training.run_data import RunData, read_run_data
from hf_absa.training.run_output import Output
from hf_absa.training.run_plan import Plan
from hf_absa.training.run_record import make_record, run_identity
from hf_absa.training.run_steps import Teacher, assess, fit, load_teacher, seen_by, start_job
from hf_absa.training.settings import Settings

logger = logging.getLogger(__name__)


class Preset(Enum):
    """The default of a setting that the preset decides. None cannot serve, as it is a value for several."""

    VALUE = "the preset's"

    def __repr__(self) -> str:
        return f"<{self.value}>"


def train(
    data: Data,
    output: str | os.PathLike[str],
    *,
    aspects: Aspects | None = None,
    model: str = "trf-bert",
    preset: str = "fast",
    task: str | Preset | None = Preset.VALUE,
    seed: int | Preset = Preset.VALUE,
    encoder: str | os.PathLike[str] | Preset = Preset.VALUE,
    encoder_layers: int | str | Preset | None = Preset.VALUE,
    trained_layers: int | Preset | None = Preset.VALUE,
    epochs: int | Preset = Preset.VALUE,
    batch_size: int | Preset = Preset.VALUE,
    learning_rate: float | Preset = Preset.VALUE,
    precision: str | Preset = Preset.VALUE,
    folds: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    teacher: str | os.PathLike[str] | None = None,
    unlabelled: Data | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
    language: Sequence[str] | str | None = None,
    license: str | None = None,
    log_with: str | None = None,
    **settings: object,
) -> RunRecord:
    """Train a model, save it in `output`, and return the record of the run as a dict.

    Args:
        data: Anything that `load_dataset` takes or returns, or a list of files. With `aspects`, it needs no labels.
        output: A new or empty folder.
        aspects: The aspects to find, each as `name` or `name=description`, or a dict of descriptions. The model
            also gets those in the labels. With no labels, or too few, it is made from these names alone.
        model: `trf-bert`, `stacked-cae` or `cnn-attention`.
        preset: `fast`, `best` or `paper`; for `trf-bert`, also `fastest`.
        task: `joint`, `aspect` or `polarity`. By default, the labels decide.
        seed: The seed of all random choices; 0 by default.
        encoder: For `trf-bert`, a BERT- or RoBERTa-family model: its name on the Hub, or a folder.
        encoder_layers: How many of the encoder's layers are kept. None is all.
        trained_layers: How many of the last kept layers are trained. None is all.
        epochs: The most passes over the training texts.
        batch_size: The texts in one batch, over all processes.
        learning_rate: The peak learning rate.
        precision: `auto`, `fp32`, `bf16` or `fp16`.
        folds: Score by cross-validation in this many folds, or with 0 on a test split. By default, there are 5
            under 500 labelled texts, and otherwise none.
        overwrite: Replace a model in `output`, once the new one is ready.
        resume: Go on with the interrupted run in `output`.
        teacher: A saved model to learn from. `data` may have some or all of its labels, or none.
        unlabelled: More texts, for the teacher to label or for StackedCAE's pre-training.
        push_to_hub: A repository to upload the model to.
        public: Make that repository public, if it is new.
        language: The texts' language codes, such as `bn`, for the card.
        license: The model's licence, such as `mit`, for the card.
        log_with: One of Accelerate's trackers, such as `tensorboard`.
        **settings: Any other setting in docs/settings.md; and how to read the data: `text_column`, `aspect_column`,
            `polarity_column`, `aspect_columns`, `sheet`, `rename_labels` and `keep_labels`.

    Example:
        >>> record = hf_absa.train("comments.csv", "by-name", aspects=["price", "delivery=speed of the parcel"])
        >>> record["aspects"], record["scores"]
        ({'price': '', 'delivery': 'speed of the parcel'}, {})
        >>> hf_absa.train("labelled.csv", "small", model="stacked-cae", epochs=2, folds=0)["settings"]["epochs"]
        2
    """
    layout = cast(Layout, {key: settings.pop(key) for key in Layout.__annotations__ if key in settings})
    common = {
        "task": task,
        "seed": seed,
        "encoder": encoder,
        "encoder_layers": encoder_layers,
        "trained_layers": trained_layers,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "precision": precision,
    }
    changes = {name: value for name, value in (common | settings).items() if value is not Preset.VALUE}
    plan = Plan(
        model=model,
        preset=preset,
        settings=resolve_settings(model, preset, changes),
        changes=changes,
        layout=layout,
        aspects=described_aspects(() if aspects is None else aspects),
        folds=folds,
        teacher=teacher,
        unlabelled=unlabelled,
        languages=hub_languages(language or ()),
        license=license and hub_license(license),
    )
    accelerator = create_accelerator(plan.settings.precision, log_with, "runs", plan.settings.use_mps)
    target = Output(Path(output), overwrite, resume)
    with target.claimed():
        loaded_teacher = load_teacher(teacher)
        texts = from_main_process(lambda: read_run_data(data, plan, loaded_teacher.seen))
        plan = plan.for_dataset(texts.provenance.name)
        checkpoints = Checkpoints(target.folder, run_identity(plan, texts))
        record = from_main_process(lambda: target.prepare(checkpoints))
        if push_to_hub:
            from_main_process(lambda: check_repository(push_to_hub, public=public))
        if record is None:
            job = start_job(plan, texts, accelerator, checkpoints, target.folder.resolve().name)
            record = _train_and_save(plan, texts, job, loaded_teacher, target.folder)
        for warning in record.get("warnings", []):
            logger.warning("%s", warning)
        if push_to_hub:
            record["url"] = from_main_process(lambda: push(target.folder, push_to_hub, public=public))
    return record


def _train_and_save(plan: Plan, texts: RunData, job: Job[Settings], teacher: Teacher, folder: Path) -> RunRecord:
    analyzer, validation_answers = fit(job, texts, teacher)
    assessment = assess(analyzer, validation_answers, job, texts, teacher)
    seen = seen_by(texts, teacher, plan.kind.pretrains)
    record = make_record(plan, texts, job, analyzer.config, assessment, seen)

    def write(staging: Path) -> None:
        analyzer.model.save_pretrained(staging)
        analyzer.tokenizer.save_pretrained(staging)
        write_card(staging, record, analyzer.config, plan.kind)

    try:
        from_main_process(lambda: save_model(folder, write, record, seen, assessment.held_out))
    except AbsaError as error:
        raise AbsaError(f"{error}. Mend that, then repeat the run with {option('resume', True)}.") from error
    from_main_process(job.checkpoints.clear)
    return record
