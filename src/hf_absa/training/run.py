"""`train`: from data to a saved model."""

import json
import logging
import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from accelerate.utils import set_seed
from safetensors import SafetensorError
from torch import Tensor
from transformers.utils import CONFIG_NAME

from hf_absa.atomic import check_unused, check_writable, staged_folder
from hf_absa.data.loading import load_splits, provenance_of
from hf_absa.data.opening import Data
from hf_absa.data.provenance import Provenance
from hf_absa.data.schema import Example, count_labels
from hf_absa.data.tables import Layout
from hf_absa.errors import AbsaError, first_line
from hf_absa.evaluation.baseline import BASELINE, ClassicalModel
from hf_absa.evaluation.plots import plot_learning_curves
from hf_absa.evaluation.scoring import SEEN_FILE, score_logits
from hf_absa.inference.analyzer import Analyzer
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.text.normalization import group_id
from hf_absa.training.examples import label_settings
from hf_absa.training.loop import create_accelerator
from hf_absa.training.settings import resolve_settings
from hf_absa.training.trf_bert import train_trf_bert

logger = logging.getLogger(__name__)

RECORD_FILE = "training.json"
_FEWEST_TEXTS = 10
_THRESHOLDS = np.linspace(0.2, 0.7, 21).round(3)
_PACKAGES = ("hf-absa", "torch", "transformers", "accelerate", "scikit-learn")


def train(
    data: Data,
    output: str | os.PathLike[str],
    *,
    model: str = "trf-bert",
    preset: str = "fast",
    overwrite: bool = False,
    **changes: Any,
) -> dict[str, Any]:
    """Train a model, save it in `output`, and return the record of the run.

    Args:
        data: Anything that `load_dataset` takes or returns.
        output: A new or empty folder.
        model: The kind of model.
        preset: `fast`, `best` or `paper`.
        overwrite: Replace a model in `output`, once the new one is ready.
        **changes: Values to use in place of the preset's, such as `task`, `encoder` or `seed`.
    """
    layout: Any = {key: changes.pop(key) for key in Layout.__annotations__ if key in changes}
    settings = resolve_settings(model, preset, changes)
    folder = Path(output)
    _check_output(folder, overwrite)
    splits = load_splits(data, settings.task, layout)
    known, held_out = splits.get("train", []), splits.get("validation", [])
    counts = {name: len(examples) for name, examples in splits.items()}
    summary = ", ".join(f"{count} {name}" for name, count in counts.items())
    if len(known) < _FEWEST_TEXTS or not held_out:
        raise AbsaError(
            f"Too few labelled texts ({summary}). Training needs {_FEWEST_TEXTS} to learn from and one to "
            "validate on; a useful model needs a few hundred."
        )
    logger.info("Texts: %s", summary)

    accelerator = create_accelerator(settings.precision)
    set_seed(settings.seed)
    analyzer, details = train_trf_bert(known, held_out, settings, accelerator)
    config = analyzer.model.config
    scored = {name: splits[name] for name in ("validation", "test") if splits.get(name)}
    logits = {name: analyzer.logits([example["text"] for example in examples]) for name, examples in scored.items()}
    if not config.single_label:
        config.threshold = choose_threshold(logits["validation"], held_out, config)

    baseline = ClassicalModel(BASELINE, known, label_settings(known, settings))
    record = {
        "model": model,
        "preset": preset,
        "settings": asdict(settings) | {"task": config.task, "encoder": _public_name(settings.encoder)},
        "mixed_precision": accelerator.mixed_precision,
        "versions": {package: version(package) for package in _PACKAGES},
        "command": _command(provenance_of(data), model, preset, changes),
        "data": asdict(provenance_of(data)),
        "texts": counts,
        "labels": {name: count_labels(examples) for name, examples in splits.items()},
        **details,
        "scores": {name: score_logits(logits[name], examples, config) for name, examples in scored.items()},
        "baseline": {
            name: score_logits(baseline.logits([one["text"] for one in examples]), examples, baseline.config)
            for name, examples in scored.items()
        },
    }
    if accelerator.is_main_process:
        _check_output(folder, overwrite)  # another run may have finished there meanwhile
        _save(analyzer, record, known + held_out, folder)
    accelerator.wait_for_everyone()
    return record


def choose_threshold(logits: Tensor, examples: Sequence[Example], config: AbsaConfig) -> float:
    """Return the threshold with the best aspect F1, smoothed because on few texts the curve is jagged."""
    f1 = np.array([score_logits(logits, examples, config, value)["aspect_f1_micro"] for value in _THRESHOLDS])
    nearness = np.exp(-0.5 * np.square((_THRESHOLDS[:, None] - _THRESHOLDS) / 0.075))
    smoothed = nearness @ f1 / nearness.sum(1)
    # The fewer the texts, the more it takes to leave the default.
    doubt = np.square(_THRESHOLDS - config.threshold) * 150 / len(examples)
    return float(_THRESHOLDS[(smoothed - doubt).argmax()])


def _check_output(folder: Path, overwrite: bool) -> None:
    config = folder / CONFIG_NAME
    if not (config.is_file() and b'"format_version"' in config.read_bytes()):
        check_unused(folder)
    elif not overwrite:
        raise AbsaError(f"{folder} already holds a model. Choose another --output, or add --overwrite.")
    check_writable(folder)


def _command(provenance: Provenance, model: str, preset: str, changes: dict[str, Any]) -> str:
    return shlex.join(["hf-absa", "train", provenance.name, "--output", "m", "--model", model, "--preset", preset])


def _public_name(encoder: str) -> str:
    return Path(encoder).resolve().name if Path(encoder).exists() else encoder


def _save(analyzer: Analyzer, record: dict[str, Any], seen: Sequence[Example], folder: Path) -> None:
    try:
        with staged_folder(folder, last=CONFIG_NAME) as staging:
            analyzer.model.save_pretrained(staging)
            for weights in staging.glob("*.safetensors"):  # written for their owner's eyes only
                shutil.copymode(staging / CONFIG_NAME, weights)
            analyzer.tokenizer.save_pretrained(staging)
            (staging / RECORD_FILE).write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")
            (staging / SEEN_FILE).write_text("\n".join(sorted({group_id(one["text"]) for one in seen})), "utf-8")
            plot_learning_curves(record["history"], staging / "learning_curves.png")
    except (OSError, SafetensorError) as error:
        raise AbsaError(f"Could not save the model in {folder}: {first_line(error)}") from error
    logger.info("Saved the model in %s", folder)
