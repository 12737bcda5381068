"""What can be set for a training run, in groups. A model's settings are its groups together, so their names are flat.

docs/settings.md is generated from the descriptions here and from the presets in registry.py.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from huggingface_hub.dataclasses import strict, validated_field

from hf_absa.errors import AbsaError
from hf_absa.starter.base_encoder import LABSE

Check = Callable[[Any], None]


def _numbers(rule: str, holds: Callable[[float], bool]) -> Check:
    def check(value: object) -> None:
        numbers = value if isinstance(value, tuple) else [value]
        if not numbers or not all(math.isfinite(one) and holds(one) for one in numbers if isinstance(one, int | float)):
            raise ValueError(f"must be {rule}")

    return check


_POSITIVE = _numbers("above 0", lambda number: number > 0)
_FROM_ZERO = _numbers("at least 0", lambda number: number >= 0)
_SHARE = _numbers("at least 0 and below 1", lambda number: 0 <= number < 1)
_UP_TO_ALL = _numbers("from 0 to 1", lambda number: 0 <= number <= 1)
_SEED = _numbers(f"at least 0 and below {2**32}", lambda number: 0 <= number < 2**32)
_LENGTH = _numbers("at least 3", lambda number: number >= 3)


def _setting(default: object, description: str, check: Check = _POSITIVE) -> Any:
    checks = [] if isinstance(default, bool) else [check]
    return validated_field(checks, default=default, metadata={"description": description})


@dataclass
class TaskSettings:
    """What is learned, and from which texts."""

    task: Literal["joint", "aspect", "polarity"] | None = _setting(
        None, "Whether to learn `aspect`, `polarity` or both (`joint`). With `None`, the labels decide."
    )
    single_aspect: bool = _setting(False, "In the aspect task, choose exactly one aspect for each text.")
    max_length: int = _setting(64, "The most tokens that are read at once. A longer text is read in parts.", _LENGTH)
    truncate: bool = _setting(False, "Read only the first `max_length` tokens of a text.")
    refit: bool = _setting(True, "Learn the validation texts too, once they have been used for tuning.")
    favour_rare: float = _setting(
        0.3, "How far rare polarities are favoured. 0 gives a little more pair F1, and less macro-F1.", _FROM_ZERO
    )
    token_dropout: float = _setting(0.0, "The chance that training skips a token. Not used with the starter.", _SHARE)
    plain_share: float = _setting(
        0.0, "The chance that a text is read with no capitals, punctuation or emoji. Not used with the starter.", _SHARE
    )
    romanised_share: float = _setting(
        1.0, "The share of the texts in Bangla script that are also learned in Latin letters.", _UP_TO_ALL
    )


@dataclass
class LoopSettings:
    """The training loop."""

    seed: int = _setting(0, "The seed of all random choices.", _SEED)
    epochs: int = _setting(
        4, "The most passes over the training texts. Unless you set it, the starter takes one fewer."
    )
    min_steps: int = _setting(
        200,
        "Unless you set `epochs`, little data gets more, to reach this many steps; with the starter, 30% of them.",
        _FROM_ZERO,
    )
    patience: int = _setting(3, "Training stops after this many epochs with no gain.")
    batch_size: int = _setting(16, "The texts in one batch, over all processes.")
    gradient_accumulation: int = _setting(1, "The batches in one step of the optimizer.")
    learning_rate: float = _setting(2e-4, "AdamW's peak learning rate.")
    weight_decay: float = _setting(0.01, "AdamW's weight decay.", _FROM_ZERO)
    schedule: Literal["linear", "constant"] = _setting(
        "linear", "`linear` warms the learning rate up and then lowers it. `constant` does neither."
    )
    precision: Literal["auto", "fp32", "bf16", "fp16"] = _setting(
        "auto", "The number format: `fp32`, `bf16` or `fp16`. `auto` takes 16 bits only where the hardware has them."
    )
    use_mps: bool = _setting(False, "Train on a Mac's GPU, which has not been tried, and not on its CPU.")


@dataclass
class TfidfSettings:
    """The TF-IDF features."""

    ngram_sizes: tuple[int, ...] = _setting(
        (2, 3, 4, 5), "The lengths of the character n-grams. 0 stands for the whole word.", _FROM_ZERO
    )
    max_features: int = _setting(30_000, "The most terms that are kept.")
    min_texts: int = _setting(2, "A term is kept only if it occurs in this many texts.")
    weighting: Literal["smooth", "raw", "log", "augmented"] = _setting(
        "smooth", "`smooth` is scikit-learn's sublinear form. `raw`, `log` and `augmented` are the CAE paper's."
    )
    norm_power: float = _setting(0.5, "Each text's features are divided by their length to this power.", _FROM_ZERO)
    weigh_by_labels: bool = _setting(True, "Give more weight to terms that go with a label.")


@dataclass
class EncoderSettings:
    """The pretrained encoder."""

    encoder: str = _setting(LABSE, "A BERT- or RoBERTa-family model: its name on the Hub, or a folder.")
    starter: bool = _setting(True, "Begin from the starter, where the encoder and the polarities allow it.")
    encoder_layers: int | Literal["auto"] | None = _setting(
        "auto", "How many of the encoder's layers are kept. `None` is all; `auto` is all of the starter's, or else 6."
    )
    trained_layers: int | None = _setting(2, "How many of the last kept layers are trained. `None` is all.", _FROM_ZERO)
    train_embeddings: bool = _setting(False, "Train the token vectors too.")
    head_learning_rate: float = _setting(2e-3, "The learning rate of the head on top of the encoder.")
    pooling: Literal["attention", "first"] = _setting(
        "attention", "With `attention`, each aspect chooses its own tokens. `first` reads only `[CLS]`."
    )
    read_names: bool = _setting(True, "Without the starter, still begin each aspect from the meaning of its name.")


@dataclass
class ForestSettings:
    """The random forests, and their fusion with the encoder."""

    use_forest: bool = _setting(True, "Fit the forests. With `False` the model is the encoder alone.")
    trees: int = _setting(100, "The trees in each forest.")
    max_depth: int | None = _setting(48, "The greatest depth of a tree. `None` sets no limit.")
    min_samples_leaf: int = _setting(2, "The fewest texts in a leaf.")
    balance_polarities: bool = _setting(True, "Give each polarity the same weight in its forest.")
    grid_search: bool = _setting(False, "Choose the depth and the leaf size by cross-validation on the training texts.")
    fusion_input: Literal["scores", "class"] = _setting(
        "scores", "Whether the fusion sees the forests' `scores` or only their `class`."
    )
    fusion_epochs: int | None = _setting(
        None, "The most epochs for the fusion's network. `None` is one for each 50 validation texts, up to 30."
    )


@dataclass
class RegressionSettings:
    """Logistic regressions over the TF-IDF features."""

    linear_share: float = _setting(
        0.35, "Their share beside the forests, or their starting share beside the CNN. 0 leaves them out.", _SHARE
    )


@dataclass
class SmallNetworkSettings:
    """The small networks."""

    cleaning: Literal["cae", "cnn"] | None = _setting(
        None, "A paper's cleaning, `cae` or `cnn`, which drops stop words, numbers and punctuation."
    )
    input_dropout: float = _setting(0.3, "Dropout on the input.", _SHARE)
    head_dropout: float = _setting(0.3, "Dropout before the head.", _SHARE)


@dataclass
class AutoEncoderSettings:
    """The auto-encoders."""

    input_form: Literal["vocabulary", "word_order"] = _setting(
        "vocabulary", "`vocabulary` has an input for each term, and `word_order` one for each word's place."
    )
    input_size: int = _setting(34, "The number of inputs under `word_order`.")
    hidden_sizes: tuple[int, ...] = _setting((64, 48), "The width of each layer.")
    activation: Literal["relu", "sigmoid"] = _setting("relu", "The units: `relu` or `sigmoid`.")
    pretraining: Literal["stacked", "end-to-end", "none"] = _setting(
        "stacked", "Pre-train one layer at a time (`stacked`), all at once (`end-to-end`), or `none`."
    )
    pretraining_epochs: int = _setting(2, "The epochs of each stage of pre-training.")
    pretraining_learning_rate: float = _setting(1e-3, "The learning rate of pre-training.")
    contraction: float = _setting(1e-3, "The weight of the contractive penalty in pre-training.", _FROM_ZERO)
    fine_tuning_contraction: float = _setting(
        2e-3, "Its weight in fine-tuning, which falls in proportion past 2,000 training texts.", _FROM_ZERO
    )


@dataclass
class ConvolutionSettings:
    """The convolutional network."""

    vectors: str | None = _setting(
        LABSE, "The encoder to take token vectors from. `None` learns them from nothing, with no download."
    )
    vocabulary_size: int = _setting(24_000, "How many of that encoder's tokens are kept.")
    embedding_size: int = _setting(160, "The length of a token's vector.")
    tfidf_weights: bool = _setting(False, "Scale each word's vector by its TF-IDF weight.")
    aspect_attention: bool = _setting(True, "Let each aspect attend to the token vectors themselves.")


@strict
@dataclass
class Settings(TfidfSettings, LoopSettings, TaskSettings):
    """The groups that every model has."""


@strict
@dataclass
class TRFBertSettings(RegressionSettings, ForestSettings, EncoderSettings, Settings):
    pass


@strict
@dataclass
class StackedCAESettings(AutoEncoderSettings, SmallNetworkSettings, Settings):
    def __post_init__(self) -> None:
        if self.input_form == "word_order" and self.ngram_sizes != (0,):
            raise AbsaError("The word_order input needs whole words as its terms: ngram_sizes=(0,)")


@strict
@dataclass
class CNNAttentionSettings(RegressionSettings, ConvolutionSettings, SmallNetworkSettings, Settings):
    def __post_init__(self) -> None:
        if self.tfidf_weights and (self.ngram_sizes != (0,) or self.cleaning is None):
            raise AbsaError("tfidf_weights needs whole words as tokens and terms: a cleaning, and ngram_sizes=(0,)")
        if self.cleaning and self.vectors:
            raise AbsaError("Pretrained vectors come with their own tokenizer, so they take no cleaning")
