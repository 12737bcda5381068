"""The labels that bear on some comments: those in the data, and those that the model's folder remembers."""

from collections import defaultdict
from dataclasses import dataclass, replace

from hf_absa.data.layout import LABEL_COLUMN_OPTIONS
from hf_absa.data.model_labels import ModelLabels, labels_for_model
from hf_absa.data.schema import NO_ASPECT, TASK_FIELDS, Opinion
from hf_absa.evaluation.seen import learned_groups
from hf_absa.inference.analyzer import Analyzer
from hf_absa.reporting.comments import Comment, Label, labels_of
from hf_absa.storage.held_out import HeldOut, read_held_out
from hf_absa.tables.table import Table
from hf_absa.text.normalization import group_id

# Two people seldom write the same text of this many words.
_DISTINCTIVE_WORDS = 6


@dataclass
class LabelledText:
    """A text's labels, and what they may be used for.

    Attributes:
        opinions: The labels.
        complete: They give all that the model does, and not, say, a polarity with no aspect.
        by_model: A model gave them.
        is_random: A person gave them, with no suggestion, to a text that was picked at random.
        is_known: `is_random` is on record, and no mere assumption.
        in_file: They are in the data, and not only in the model's folder.
        learned: The model has learned the text. None if it does not say.
        held_out: What the model answered before it learned the text.
        comment: The first comment of the data that has this text.
    """

    opinions: list[Opinion]
    complete: bool
    by_model: bool
    is_random: bool
    is_known: bool
    in_file: bool
    learned: bool | None
    held_out: HeldOut | None = None
    comment: Comment | None = None

    @property
    def has_fair_answer(self) -> bool:
        return self.held_out is not None or self.learned is False


class KnownLabels:
    """Show it each comment with `attach`. Then `random_sample` has the texts that can check the model."""

    def __init__(self, analyzer: Analyzer, table: Table) -> None:
        config = analyzer.config
        self.fields, self._config = TASK_FIELDS[config.task], config
        self.in_file = _visible_labels(table, analyzer)
        self.texts = _held_out_texts(analyzer)
        self._by_row = _labels_of_repeated_texts(self.in_file)
        if self.in_file.examples:
            self._add_file(learned_groups(analyzer, {"all": self.in_file.examples}))

    def attach(self, comment: Comment) -> LabelledText | None:
        """Give the comment the labels that a person gave its text. Return what is known of that text."""
        labelled = self.texts.get(group_id(comment.text)) if self.texts else None
        if labelled is None:
            return None
        labelled.comment = labelled.comment or comment
        if not labelled.by_model:
            own = self._by_row.get(comment.row) if labelled.in_file else None
            comment.own_labels = self._for_task(labels_of(labelled.opinions) if own is None else own)
            comment.overruled = labelled.complete
        return labelled

    def present(self) -> list[LabelledText]:
        """Return the labelled texts that are in the data.

        Other comments than the labelled ones still share a few texts with them, such as "good". Those are left out:
        as a sample they would be nothing like the rest.
        """
        found = [one for one in self.texts.values() if one.comment]
        held_out = [one.comment.text for one in found if one.comment and one.held_out]
        distinctive = sum(len(text.split()) >= _DISTINCTIVE_WORDS for text in held_out)
        everything = sum(one.held_out is not None for one in self.texts.values())
        same_comments = 2 * len(held_out) >= everything or 4 * distinctive >= len(held_out)
        return [one for one in found if one.in_file or same_comments]

    def random_sample(self) -> list[LabelledText]:
        """Return the texts with a random label, and an answer that the model gave without having learned them."""
        return [one for one in self.present() if one.complete and one.is_random and one.has_fair_answer]

    def true_labels(self, labelled: LabelledText) -> list[Label]:
        return self._for_task(labels_of(labelled.opinions))

    def _add_file(self, learned: set[str] | None) -> None:
        complete = set(self.fields) <= set(self.in_file.fields)
        for example in self.in_file.examples:
            group = group_id(example["text"])
            origin, earlier = self.in_file.origins[group], self.texts.get(group)
            by_model = origin.model is not None
            if earlier and (earlier.in_file or not complete or (by_model and not earlier.by_model)):
                continue
            if earlier and not origin.is_known:
                # A copy of the labels without their origin columns does not make them random.
                self.texts[group] = replace(earlier, opinions=example["aspects"], in_file=True)
                continue
            self.texts[group] = LabelledText(
                example["aspects"],
                complete=complete,
                by_model=by_model,
                is_random=origin.is_random,
                is_known=origin.is_known,
                in_file=True,
                learned=None if learned is None else group in learned,
                held_out=earlier.held_out if earlier else None,
            )

    def _for_task(self, labels: list[Label]) -> list[Label]:
        """Drop the half of each label that the model does not give."""
        return list(dict.fromkeys(self._config.for_task(*label) for label in labels))


def _visible_labels(table: Table, analyzer: Analyzer) -> ModelLabels:
    """A page shows labels, so a hidden column gives them only if an option names it."""
    if not table.columns:
        return ModelLabels()
    labels = labels_for_model(table, analyzer.config.aspects, analyzer.config.polarities)
    if table.hidden.intersection(labels.columns) and table.layout.keys().isdisjoint(LABEL_COLUMN_OPTIONS):
        return ModelLabels(extra_rows=labels.extra_rows, notes=["The labels were not used: their column is hidden."])
    return labels


def _held_out_texts(analyzer: Analyzer) -> dict[str, LabelledText]:
    return {
        one.group: LabelledText(
            one.opinions,
            complete=True,
            by_model=one.by_model,
            is_random=one.is_random,
            is_known=one.is_known,
            in_file=False,
            learned=True,
            held_out=one,
        )
        for one in read_held_out(analyzer)
    }


def _labels_of_repeated_texts(labels: ModelLabels) -> dict[int, list[Label]]:
    """Where several comments have one text, each keeps the labels of its own rows. The keys are row numbers."""
    comments: dict[str, dict[int, list[Label]]] = defaultdict(dict)
    for row in labels.rows:
        same_text = comments[row.text]
        number = next(reversed(same_text), row.row) if row.row in labels.extra_rows else row.row
        own = same_text.setdefault(number, [])
        if row.aspect != NO_ASPECT:
            own.append((row.aspect, row.polarity))
    return {number: own for same_text in comments.values() if len(same_text) > 1 for number, own in same_text.items()}
