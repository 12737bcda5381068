"""The baseline to beat, character n-gram TF-IDF with logistic regression, and the papers' classical models."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from torch import Tensor

from hf_absa.data.schema import Example
from hf_absa.evaluation.classifiers import Classifiers
from hf_absa.evaluation.tuning import choose_threshold, polarity_shifts
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.models.scores import to_logits

BASELINE = "baseline"

_CHARACTERS = {"analyzer": "char_wb", "ngram_range": (2, 5), "sublinear_tf": True, "min_df": 2}
# The default pattern would cut Bangla words at every vowel sign.
_WORDS = {"token_pattern": r"[^\s.,!?;:।\"()]+"}


class ClassicalModel:
    """A model of scikit-learn's, which answers through `logits` and `config` as ours do.

    The baseline is treated as our models are: its polarities are shifted towards the rare ones, its threshold is chosen
    on the validation texts, and it then learns those too. The others read words and tune nothing, as in the papers.

    Args:
        name: `baseline`, or one of `CLASSIFIERS`.
        train: The texts to learn from.
        labels: The config's task and labels.
        validation: The texts to tune on. With none, the threshold is the default.
        favour_rare: The setting of that name.

    Attributes:
        validation_logits: The baseline's answers to the validation texts, from before it learned them.
    """

    def __init__(
        self,
        name: str,
        train: Sequence[Example],
        labels: Mapping[str, Any],
        validation: Sequence[Example] = (),
        favour_rare: float = 0.3,
    ) -> None:
        self.config = AbsaConfig(**labels)
        self.validation_logits: Tensor | None = None
        if name != BASELINE:
            self._fit(name, _WORDS, [*train, *validation])
            return
        self.config.polarity_shifts = polarity_shifts(train, self.config.polarities, favour_rare)
        self._fit("logistic-regression", _CHARACTERS, train)
        if validation:
            self.validation_logits = self.logits([example["text"] for example in validation])
            if not self.config.single_label:
                self.config.threshold = choose_threshold(self.validation_logits, validation, self.config)
            self._fit("logistic-regression", _CHARACTERS, [*train, *validation])

    def logits(self, texts: Sequence[str]) -> Tensor:
        return to_logits(self._classifiers.scores(self._vectorizer.transform(texts)), self.config)

    def _fit(self, classifier: str, terms: Mapping[str, object], examples: Sequence[Example]) -> None:
        texts = [example["text"] for example in examples]
        self._vectorizer = TfidfVectorizer(**terms)
        try:
            features = self._vectorizer.fit_transform(texts)
        except ValueError:  # no two texts share a term
            self._vectorizer.set_params(analyzer="char", min_df=1)
            features = self._vectorizer.fit_transform([f" {text} " for text in texts])
        self._classifiers = Classifiers(classifier, features, examples, self.config)
