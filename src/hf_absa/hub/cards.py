"""The card of a saved model. Every figure in it comes from the record of its run."""

import shlex
from pathlib import Path
from typing import Protocol

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from hf_absa.data.provenance import PUBLISHED
from hf_absa.evaluation.measures import LEVELS
from hf_absa.evaluation.plots import plot_confusion, plot_learning_curves
from hf_absa.hub.card_tables import class_table, counts_table, headlines, overall_table, settings_table
from hf_absa.hub.markdown import code_block, escape, table
from hf_absa.hub.usage import snippets
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.names import is_hub_name, public_name, public_values
from hf_absa.storage.files import CARD_FILE, CONFUSION_FILE, CURVES_FILE
from hf_absa.storage.record import FAIR_SPLITS, DataRecord, Metrics, RunRecord

_TEMPLATE = Path(__file__).with_name("model_card.md.jinja")


class Architecture(Protocol):
    """What a card says of a kind of model. The entries of the training registry have these."""

    @property
    def title(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def paper(self) -> str: ...


def write_card(folder: Path, record: RunRecord, config: AbsaConfig, architecture: Architecture) -> None:
    """Write README.md and its pictures. Its snippets load the folder ".", until a push names the repository."""
    # The validation texts tuned the model, so their scores are shown only where there are no others.
    splits = [split for split in FAIR_SPLITS if split in record["scores"]] or list(record["scores"])[:1]
    settings = public_values(record["settings"])
    base = str(settings.get("encoder") or settings.get("vectors") or "")
    data, export = record["data"], record.get("export")
    languages = ["en"] if data.get("translator") else list(data["language"])
    descriptions = [pair for pair in record.get("aspects", {}).items() if pair[1]]
    if record["history"]:
        plot_learning_curves(record["history"], folder / CURVES_FILE)
    metadata = ModelCardData(
        language=languages or None,
        license=record.get("license") or "other",
        library_name="hf-absa" if export else "transformers",
        pipeline_tag="text-classification",
        tags=["aspect-based-sentiment-analysis", "hf-absa", record["model"], *(["onnx"] if export else [])],
        base_model=base if is_hub_name(base) else None,  # the Hub refuses any other name
        datasets=[dataset] if (dataset := _dataset_id(data)) else None,
        model_name=f"{architecture.title} ({data['name']})",
        # An export was not scored itself, and metadata has no place to say so.
        eval_results=_results(record["scores"][splits[0]], splits[0], data) if splits and not export else None,
    )
    ModelCard.from_template(
        metadata,
        template_path=str(_TEMPLATE),
        text=escape,
        record=record,
        config=config,
        data=data,
        architecture=architecture,
        base=base,
        teacher=public_name(record.get("teacher", "")),
        translator=public_name(data.get("translator") or ""),
        export=export,
        usage=snippets(languages, export["snippet"] if export else None),
        descriptions=descriptions and table(["Aspect", "Description"], descriptions),
        overall={split: overall_table(record["scores"][split], record["baseline"].get(split, {})) for split in splits},
        classes=_describe_classes(folder, record, splits[0]) if splits else [],
        counts=record["texts"] and counts_table(record["texts"], record["labels"]),
        settings=settings_table(settings),
        command=code_block(shlex.join(map(public_name, shlex.split(record["command"]))), "sh"),
        pictures={"confusion": CONFUSION_FILE, "curves": CURVES_FILE},
    ).save(folder / CARD_FILE)


def _describe_classes(folder: Path, record: RunRecord, split: str) -> list[str]:
    """Draw the confusion matrices, and return each level's table of classes."""
    scores = record["scores"][split]
    levels = [level for level in LEVELS if f"{level}_per_class" in scores]
    # Pairs are left out of the picture: 50 aspects would make 150 rows.
    if confusions := {level: scores[f"{level}_confusion"] for level in levels if level != "pair"}:
        plot_confusion(confusions, folder / CONFUSION_FILE)
    return [class_table(level, scores, record["baseline"].get(split, {})) for level in levels]


def _results(scores: Metrics, split: str, data: DataRecord) -> list[EvalResult] | None:
    return [
        EvalResult(
            task_type="text-classification",
            task_name="Aspect-based sentiment analysis",
            dataset_type=_dataset_id(data) or "custom",
            dataset_name=data["name"] + (" (machine-translated)" if data.get("translator") else ""),
            dataset_split=split,
            metric_type=key,
            metric_name=name,
            metric_value=round(scores[key], 4),
        )
        for key, name in headlines(scores).items()
    ] or None


def _dataset_id(data: DataRecord) -> str | None:
    return data.get("hub_id") or (data["name"] if data["name"] in PUBLISHED else None)
