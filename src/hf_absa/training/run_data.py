"""Reading a run's data, and deciding what each text is for."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from hf_absa.data.data_names import Data, each_source
from hf_absa.data.dataset_loading import Splits, load_splits, provenance_of
from hf_absa.data.label_origin import Origin
from hf_absa.data.labels import NoLabelsError, all_rows, label_fields
from hf_absa.data.layout import Layout
from hf_absa.data.opening import Opened, open_splits, open_table
from hf_absa.data.origins import read_origins
from hf_absa.data.provenance import Provenance
from hf_absa.data.schema import Example, label_names
from hf_absa.errors import AbsaError, option
from hf_absa.evaluation.seen import drop_seen
from hf_absa.names import public_name
from hf_absa.tables.table import Table
from hf_absa.text.contacts import has_contact, mask_contacts
from hf_absa.text.normalization import group_id
from hf_absa.training.cross_validation import can_learn_from, usual_folds
from hf_absa.training.fitting import FEWEST_TEXTS
from hf_absa.training.run_plan import Plan

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunData:
    """The texts of one run.

    Attributes:
        provenance: Where they come from, and who labelled them.
        sources: The name of each file or dataset, with no path.
        splits: The labelled texts to learn, to tune on and to test on.
        unlabelled: Distinct texts that no split has.
        aspects: The aspects that need no examples, each with its description.
        too_few: Labelled texts that were too few to learn from. The model only answers them.
        folds: The number of folds for cross-validation, or 0.
        origins: The origin of each labelled text, by its group id.
    """

    provenance: Provenance
    sources: list[str]
    splits: Splits
    aspects: Mapping[str, str]
    unlabelled: list[str] = field(default_factory=list)
    too_few: list[Example] = field(default_factory=list)
    folds: int = 0
    origins: Mapping[str, Origin] = field(default_factory=dict)

    @property
    def learned(self) -> list[Example]:
        """The labelled texts that the model is trained or tuned on."""
        return [*self.splits.get("train", []), *self.splits.get("validation", [])]


def read_run_data(given: Data, plan: Plan, teacher_saw: Collection[str] | None) -> RunData:
    """Return the texts for a run. With no labels to learn from, all the data's texts are unlabelled ones."""
    opened = open_splits(given, plan.layout)
    splits = _labelled_splits(opened, plan)
    labelled = _all_of(splits)
    _refuse_contacts_as_labels(labelled)
    provenance = provenance_of(opened)
    provenance = replace(provenance, language=plan.languages or provenance.language)
    sources = [provenance.name] if len(each_source(given)) == 1 else list(map(source_name, each_source(given)))
    data = RunData(provenance, sources, splits, plan.aspects)
    if labelled:
        data = replace(data, origins=read_origins(opened, {}))
        data = _with_roles(data, plan, has_own_test="test" in opened)
    tables = [] if plan.unlabelled is None else [_open_unlabelled(plan.unlabelled, plan.layout)]
    if not labelled or data.too_few:
        tables += opened.values()
    data = replace(data, unlabelled=_new_texts(tables, labelled), splits=_without_seen_tests(data.splits, teacher_saw))
    if not labelled and not data.unlabelled:
        raise AbsaError(f"{', '.join(table.source for table in tables) or 'The data'}: there are no texts")
    counts = {name: len(examples) for name, examples in data.splits.items()} | {"unlabelled": len(data.unlabelled)}
    if any(counts.values()):
        logger.info("Texts: %s", ", ".join(f"{count} {name}" for name, count in counts.items() if count))
    return data


def source_name(source: Data) -> str:
    return public_name(source) if isinstance(source, str | os.PathLike) else Provenance().name


def _labelled_splits(opened: Opened, plan: Plan) -> Splits:
    """Return no splits if the data has no labels, and the run can do without them."""
    try:
        splits = load_splits(opened, plan.settings.task, plan.layout)
    except NoLabelsError as error:
        if any(label_fields(all_rows(table)) for table in opened.values()):
            raise  # there are labels, though not those that the task needs
        if plan.aspects or plan.teacher is not None:
            return {}
        advice = option("aspects", ["price", "delivery=speed of the parcel"])
        raise AbsaError(f"{str(error).rstrip('.')}. To train with no labels, name the aspects: {advice}") from error
    return {} if plan.aspects and _are_other_labels(_all_of(splits), plan) else splits


def _are_other_labels(examples: list[Example], plan: Plan) -> bool:
    """An export often has a column such as `category` or `sentiment`, which says nothing of the named aspects."""
    aspects, polarities = label_names(examples, "aspect"), label_names(examples, "polarity")
    is_chosen = any(plan.layout.get(key) for key in ("aspect_column", "aspect_columns"))
    if aspects and (polarities or is_chosen or plan.aspects.keys() & aspects):
        return False
    if aspects:
        logger.warning(
            "The data's labels are not used: they have no polarities, and none of the aspects that you named. "
            "To learn them too, name their column with %s.",
            option("aspect_column"),
        )
    elif polarities:
        logger.warning("The data's labels are not used: they have polarities, and no aspects.")
    return True


def _with_roles(data: RunData, plan: Plan, has_own_test: bool) -> RunData:
    """Decide between a test split, cross-validation, and learning no labels at all."""
    splits = data.splits
    folds = usual_folds(len(_all_of(splits))) if plan.folds is None else plan.folds
    if not has_own_test and (folds or not can_learn_from(splits)):
        splits = {"train": splits.get("train", []) + splits.get("test", []), "validation": splits.get("validation", [])}
    data = replace(data, splits=splits, folds=folds)
    if can_learn_from(splits) or not (plan.aspects and plan.kind.starter_fits(plan.settings)):
        return data  # `fit_model` says what is lacking, if anything is
    logger.warning(
        "%d labelled texts are too few to learn from: training needs %d. The model is made from the names alone.",
        len(data.learned),
        FEWEST_TEXTS + 1,
    )
    aspects = dict.fromkeys(label_names(data.learned, "aspect"), "") | plan.aspects
    test = {"test": splits["test"]} if "test" in splits else {}
    return replace(data, splits=test, aspects=aspects, too_few=data.learned, folds=0)


def _refuse_contacts_as_labels(examples: list[Example]) -> None:
    for kind in ("aspect", "polarity"):
        if found := [name for name in label_names(examples, kind) if has_contact(name)]:
            raise AbsaError(
                f"The {kind} {found[0]!r} holds a phone number, an e-mail address or a long number, which would be "
                f"published with the model. Check the {kind} column, or rename the label: "
                f"{option('rename_labels', {found[0]: mask_contacts(found[0]).strip() or 'other'})}"
            )


def _open_unlabelled(data: Data, layout: Layout) -> Table:
    try:
        return open_table(data, Layout(text_column=layout["text_column"]) if layout.get("text_column") else Layout())
    except AbsaError:  # the option may be meant for the labelled file alone
        return open_table(data, {})


def _new_texts(tables: Iterable[Table], labelled: list[Example]) -> list[str]:
    """Return the distinct texts that have no label, so that none leaks into a score."""
    texts = {group_id(text): text for table in tables for _, text in table.checked_texts()}
    taken = {group_id(example["text"]) for example in labelled} | {group_id("")} if texts else set()
    return [text for group, text in texts.items() if group not in taken]


def _without_seen_tests(splits: Splits, teacher_saw: Collection[str] | None) -> Splits:
    unseen = drop_seen(splits.get("test", []), teacher_saw)
    if left_out := len(splits.get("test", [])) - len(unseen):
        logger.warning("Left out %d test texts, which the teacher was trained or tuned on", left_out)
        return splits | {"test": unseen}
    return splits


def _all_of(splits: Splits) -> list[Example]:
    return [example for examples in splits.values() for example in examples]
