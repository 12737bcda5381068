"""The card of a saved model. Every figure in it comes from the record of its run."""

import re
import shlex
from pathlib import Path, PureWindowsPath
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from hf_absa.data.provenance import PUBLISHED
from hf_absa.evaluation.plots import plot_confusion, plot_learning_curves
from hf_absa.hub.card_tables import LEVELS, class_table, counts_table, headlines, overall_table, settings_table
from hf_absa.hub.markdown import code_block, escape
from hf_absa.hub.usage import name_repository, snippets
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.storage.files import CARD_FILE, CONFUSION_FILE, CURVES_FILE

_TEMPLATE = Path(__file__).with_name("model_card.md.jinja")
# Each model's name, what it is, and its paper.
_MODELS = {
    "trf-bert": (
        "TRFBert",
        "a transformer encoder and a random forest, fused by a small network",
        "[doi 10.1371/journal.pone.0308050](https://doi.org/10.1371/journal.pone.0308050)",
    ),
    "stacked-cae": (
        "StackedCAE",
        "a stack of contractive auto-encoders over TF-IDF features",
        "[doi 10.1007/s12652-022-03760-w](https://doi.org/10.1007/s12652-022-03760-w)",
    ),
    "cnn-attention": (
        "CNN with attention",
        "a convolutional network with attention",
        "[arXiv 2405.19575](https://arxiv.org/abs/2405.19575)",
    ),
}
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+", re.ASCII)
_LOCAL_PATH = re.compile(r"[/\\]|~[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]")


def write_card(folder: Path, record: dict[str, Any], config: AbsaConfig, repository: str | None = None) -> None:
    """Write README.md and its two pictures. The snippets load `repository`, or else the folder "."."""
    split = "test" if "test" in record["scores"] else "validation"
    scores, baseline = record["scores"][split], record["baseline"][split]
    levels = [level for level in LEVELS if f"{level}_per_class" in scores]
    # Pairs are left out of the picture: 50 aspects would make 150 rows.
    confusions = {level: scores[f"{level}_confusion"] for level in levels if level != "pair"}
    plot_confusion(confusions, folder / CONFUSION_FILE)
    plot_learning_curves(record["history"], folder / CURVES_FILE)

    settings = {name: _without_path(value) for name, value in record["settings"].items()}
    data = {name: _without_path(value) for name, value in record["data"].items()}
    name, summary, paper = _MODELS[record["model"]]
    base = settings.get("encoder") or settings.get("vectors")
    languages = ["en"] if data.get("translator") else list(data["language"])
    export = record.get("export")
    metadata = ModelCardData(
        language=languages or None,
        license=record.get("license") or "other",
        library_name="hf-absa" if export else "transformers",
        pipeline_tag="text-classification",
        tags=["aspect-based-sentiment-analysis", "hf-absa", record["model"], *(["onnx"] if export else [])],
        base_model=base if base and _HUB_NAME.fullmatch(base) else None,  # the Hub refuses any other name
        datasets=[known] if (known := _dataset_id(data)) else None,
        model_name=repository or f"{name} ({data['name']})",
        # An export was not scored itself, and metadata has no place to say so.
        eval_results=None if export else _results(scores, split, data),
    )
    card = ModelCard.from_template(
        metadata,
        template_path=str(_TEMPLATE),
        text=escape,
        record=record,
        config=config,
        data=data,
        model={"name": name, "summary": summary, "paper": paper, "base": base},
        teacher=_without_path(record.get("teacher")),
        export=export,
        usage=snippets(languages, export["snippet"] if export else None),
        split=split,
        overall=overall_table(scores, baseline),
        classes=[class_table(level, scores, baseline) for level in levels],
        counts=counts_table(record["texts"], record["labels"]),
        settings=settings_table(settings),
        command=code_block(shlex.join(map(_without_path, shlex.split(record["command"]))), "sh"),
        pictures={"confusion": CONFUSION_FILE, "curves": CURVES_FILE},
    )
    if repository:
        card.text = name_repository(card.text, repository)
    card.save(folder / CARD_FILE)


def _results(scores: dict[str, Any], split: str, data: dict[str, Any]) -> list[EvalResult]:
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
    ]


def _dataset_id(data: dict[str, Any]) -> str | None:
    return data.get("hub_id") or (data["name"] if data["name"] in PUBLISHED else None)


def _without_path(value: Any) -> Any:
    """Cut a path down to its last part: the folders above it name people and projects."""
    is_path = isinstance(value, str) and _LOCAL_PATH.match(value)
    return PureWindowsPath(value).name if is_path else value  # this kind splits at both slashes
