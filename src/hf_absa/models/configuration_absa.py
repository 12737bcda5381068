"""The label space and reading rules that every model shares."""

from typing import Any, ClassVar

from transformers import PreTrainedConfig

from .label_space import LabelSpace

FORMAT_VERSION = 3
TASKS = ("joint", "aspect", "polarity")


class AbsaConfig(LabelSpace, PreTrainedConfig):
    """Settings common to all models.

    Attributes:
        task: `joint`, `aspect` or `polarity`.
        aspects: The aspects' names; empty for the polarity task.
        polarities: The polarities' names; empty for the aspect task.
        single_aspect: In the aspect task, choose one aspect by softmax, as the papers do.
        threshold: An aspect is reported when its probability reaches this.
        lone_threshold: A text with no aspect at `threshold` gets its likeliest one, if that reaches this lower value.
        polarity_shifts: Added to each polarity's logit, so that rare ones are not drowned out. Empty for none.
        always_aspect: Give each readable text at least its likeliest aspect, as some models of formats 1 and 2 do.
        max_length: The most tokens in one segment, the two special tokens included.
        whole_length: A text of more tokens than this is cut at its sentence ends.
        window_length: A very long sentence, as in a text with no stops, is read in overlapping windows of this many
            words, so that its other words do not drown an opinion. With 0, it is cut only where `max_length` demands.
        long_text_penalties: Each segment is a chance of a false alarm, so the aspects' logits are lowered by this much
            for a text of one segment, of two, and so on. The last serves all longer texts.
        truncate: Read only a text's first `max_length` tokens, as the papers do.
        scripts: The main scripts of the training texts, such as BENGALI.
        latin_letters: The Latin letters beyond a-z that they use.
        sentence_end_ids: The tokens that end a sentence.
        frame_ids: The two special tokens that open and close a text.
        silent_ids: Tokens that say nothing by themselves, such as punctuation.
        unknown_ids: Tokens that stand for what the vocabulary cannot read.
        exported: The folder holds an ONNX graph in place of weights.
    """

    has_no_defaults_at_init = True
    choices: ClassVar[dict[str, tuple[str, ...]]] = {}
    default_window_length: ClassVar[int] = 0

    format_version: int = FORMAT_VERSION
    task: str = "joint"
    aspects: list[str] | tuple[str, ...] = ()
    polarities: list[str] | tuple[str, ...] = ()
    single_aspect: bool = False
    threshold: float = 0.4
    lone_threshold: float | None = None
    polarity_shifts: list[float] | tuple[float, ...] = ()
    always_aspect: bool = False
    max_length: int = 64
    whole_length: int = 64
    window_length: int | None = None
    long_text_penalties: list[float] | tuple[float, ...] = (0.0, 0.0, 0.0, 0.125, 0.25, 0.375, 0.5)
    truncate: bool = False
    scripts: list[str] | tuple[str, ...] = ()
    latin_letters: str = ""
    sentence_end_ids: list[int] | tuple[int, ...] = ()
    frame_ids: list[int] | tuple[int, ...] = (101, 102)
    silent_ids: list[int] | tuple[int, ...] = ()
    unknown_ids: list[int] | tuple[int, ...] = ()
    pad_token_id: int = 0
    exported: bool = False

    def __post_init__(self, **kwargs: Any) -> None:
        self._check()
        if self.window_length is None:  # formats 1 and 2 had no windows
            self.window_length = self.default_window_length if self.format_version >= 3 else 0
        labels = [":".join(filter(None, label)) for label in self.label_space]
        self.id2label = dict(enumerate(labels))
        self.label2id = {label: index for index, label in enumerate(labels)}
        self.problem_type = "single_label_classification" if self.single_label else "multi_label_classification"
        super().__post_init__(**kwargs)

    def _check(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model is saved in format {self.format_version}, and this hf-absa reads up to "
                f"{FORMAT_VERSION}. Upgrade hf-absa."
            )
        for name, choices in {"task": TASKS, **self.choices}.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name, needed in (("aspects", self.task != "polarity"), ("polarities", self.task != "aspect")):
            if bool(getattr(self, name)) != needed:
                raise ValueError(f"The {self.task} task {'needs' if needed else 'takes no'} `{name}`")
        if self.polarity_shifts and len(self.polarity_shifts) != len(self.polarities):
            raise ValueError("polarity_shifts must be empty, or hold a number for each of `polarities`")
        if self.single_aspect and self.task != "aspect":
            raise ValueError("single_aspect is for the aspect task only")
        if not 0 < self.threshold < 1:
            raise ValueError(f"threshold must lie between 0 and 1, not {self.threshold}")
        if self.max_length < 3:
            raise ValueError(f"max_length must be at least 3, not {self.max_length}")
