"""Writing down what a run did."""

import json
import shlex
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version

from hf_absa.data.layout import given_options
from hf_absa.data.schema import count_labels
from hf_absa.evaluation.seen import seen_digest
from hf_absa.flags import flag_words
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.names import public_name
from hf_absa.storage.record import DataRecord, RunRecord, digest
from hf_absa.text.contacts import has_contact
from hf_absa.training.baseline_answers import MOST_BASELINE_TEXTS
from hf_absa.training.job import Job
from hf_absa.training.run_data import RunData, source_name
from hf_absa.training.run_plan import Plan
from hf_absa.training.run_steps import Assessment
from hf_absa.training.settings import Settings

_PACKAGES = ("hf-absa", "torch", "transformers", "accelerate", "scikit-learn")
_SPLIT_RULE = (
    "The data's own splits where it has them; otherwise fixed by the texts, with no seed. Texts that differ only in "
    "case, spacing, punctuation or Unicode form never lie in two splits."
)


def run_identity(plan: Plan, data: RunData) -> dict[str, object]:
    """Return all that makes this run the one it is. Another run's checkpoints or model never pass for its own."""
    return plan.public_settings | {
        "model": plan.model,
        "teacher": plan.teacher and public_name(plan.teacher),
        "aspects": dict(data.aspects),
        "folds": data.folds,
        "data": digest([data.splits, data.unlabelled, data.too_few, data.origins]),
    }


def make_record(
    plan: Plan,
    data: RunData,
    job: Job[Settings],
    config: AbsaConfig,
    assessment: Assessment,
    seen: Collection[str] | None,
) -> RunRecord:
    """Return the record as it will be read back from training.json."""
    provenance = data.provenance
    if not data.splits:
        provenance = replace(provenance, labels="No labels were learned from this data.")
    record = RunRecord(
        model=plan.model,
        preset=plan.preset,
        settings=plan.public_settings | {"task": config.task},
        command=_command(plan, data.sources),
        run=digest(job.checkpoints.run),
        mixed_precision=job.accelerator.mixed_precision,
        processes=job.accelerator.num_processes,
        versions={package: version(package) for package in _PACKAGES},
        data=DataRecord(**asdict(provenance)),  # type: ignore[typeddict-item]
        layout=_public_layout(plan),
        aspects=dict(data.aspects),
        split=_SPLIT_RULE,
        folds=data.folds,
        texts={name: len(examples) for name, examples in data.splits.items()},
        labels={name: count_labels(examples) for name, examples in data.splits.items()},
        starter=job.details.get("starter", False),
        history=job.details["history"],
        scores=assessment.scores,
        baseline=assessment.baseline,
        warnings=assessment.warnings,
    )
    if "forests" in job.details:
        record["forests"] = job.details["forests"]
    if len(job.train) > MOST_BASELINE_TEXTS:
        record["baseline_texts"] = MOST_BASELINE_TEXTS
    if plan.license:
        record["license"] = plan.license
    if plan.teacher is not None:
        record["teacher"] = public_name(plan.teacher)
    if seen is not None:
        record["seen_digest"] = seen_digest(seen)
    return json.loads(json.dumps(record))


def _public_layout(plan: Plan) -> dict[str, object]:
    """A label that was renamed to hide a phone number must not be published under its old name."""
    layout = given_options(plan.layout)
    layout["rename_labels"] = {
        old: new for old, new in layout.get("rename_labels", {}).items() if not has_contact(str(old))
    }
    layout["aspect_columns"] = list(layout.get("aspect_columns", []))
    return {key: value for key, value in layout.items() if value}


def _command(plan: Plan, sources: Sequence[str]) -> str:
    settings = plan.public_settings
    options = {
        "output": "m",
        "model": plan.model,
        "preset": plan.preset,
        "aspects": [f"{name}={about}" if about else name for name, about in plan.aspects.items()] or None,
        "settings": {name: settings[name] for name in plan.changes},
        **_public_layout(plan),
        "folds": plan.folds,
        "teacher": plan.teacher and public_name(plan.teacher),
        "unlabelled": None if plan.unlabelled is None else source_name(plan.unlabelled),
    }
    flags = [word for keyword, value in options.items() if value is not None for word in flag_words(keyword, value)]
    return shlex.join(["hf-absa", "train", *sources, *flags])
