"""Which aspect and polarity each of a model's logits stands for."""

from collections.abc import Sequence


class LabelSpace:
    """What follows from a model's task and names. A saved model's config and an export's both build on this."""

    task: str
    aspects: Sequence[str]
    polarities: Sequence[str]
    single_aspect: bool

    @property
    def single_label(self) -> bool:
        """Whether the labels compete in one softmax."""
        return self.task == "polarity" or self.single_aspect

    @property
    def grid(self) -> tuple[int, int]:
        """The labels as aspects x polarities, where the half that a task lacks has size one."""
        return len(self.aspects) or 1, len(self.polarities) or 1

    @property
    def label_space(self) -> list[tuple[str | None, str | None]]:
        """The (aspect, polarity) behind each logit, in order."""
        aspects: list[str | None] = [*self.aspects] or [None]
        polarities: list[str | None] = [*self.polarities] or [None]
        return [(aspect, polarity) for aspect in aspects for polarity in polarities]

    @property
    def label_ids(self) -> dict[tuple[str | None, str | None], int]:
        """The position of each (aspect, polarity) among the logits."""
        return {label: index for index, label in enumerate(self.label_space)}

    def for_task(self, aspect: str | None, polarity: str | None) -> tuple[str | None, str | None]:
        """Return a label without the half that the task lacks."""
        return aspect if self.aspects else None, polarity if self.polarities else None
