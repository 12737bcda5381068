"""An experiment says what to run, on which data, and how to split it. docs/benchmark.md explains each field."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from hf_absa.errors import AbsaError, option
from hf_absa.evaluation.baseline import BASELINE
from hf_absa.evaluation.classifiers import CLASSIFIERS
from hf_absa.training.presets import resolve_settings
from hf_absa.training.registry import MODELS
from hf_absa.training.settings import ForestSettings, Settings

BUILT_IN = Path(__file__).with_name("experiments")
OWN_FOREST = "own"
FEATURES = ("tfidf", "token-ids", "word-vectors")


@dataclass(frozen=True)
class Variant:
    """A trained TRFBert's encoder, a `partner` over some `features`, or the two fused."""

    name: str
    encoder: bool = True
    partner: str | None = None
    features: str = "tfidf"

    def __post_init__(self) -> None:
        if self.partner not in (*([None] * self.encoder), OWN_FOREST, *CLASSIFIERS) or self.features not in FEATURES:
            raise AbsaError(
                f"{self.name}: partner must be one of {', '.join([OWN_FOREST, *CLASSIFIERS])}, "
                f"and features one of {', '.join(FEATURES)}"
            )


@dataclass(frozen=True)
class Run:
    """One model. With a `grid`, its settings are chosen inside each training fold, over `grid_folds` folds."""

    name: str
    model: str
    preset: str = "fast"
    set: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    grid_folds: int = 1
    train_texts: int | None = None
    variants: tuple[Variant, ...] = ()

    def __post_init__(self) -> None:
        if self.model not in (known := [*MODELS, BASELINE, *CLASSIFIERS]):
            raise AbsaError(f"model must be one of {', '.join(known)}, not {self.model!r}")
        if self.variants and not (self.model in MODELS and issubclass(MODELS[self.model].settings, ForestSettings)):
            raise AbsaError(f"{self.name}: only a model with an encoder and a forest has variants")
        if (self.set or self.grid) and self.model not in MODELS:
            raise AbsaError(f"{self.name}: {self.model} has no settings")
        if self.train_texts is not None and self.train_texts < 1:
            raise AbsaError(f"{self.name}: train_texts must be at least 1")
        if self.grid_folds < 1 or not all(isinstance(values, list) and values for values in self.grid.values()):
            raise AbsaError(f"{self.name}: a grid needs a list of values for each setting, and at least one fold")

    def with_texts(self, count: int) -> "Run":
        """Return this run with only so many labelled texts, which its names then state."""
        variants = tuple(replace(one, name=_sized(one.name, count)) for one in self.variants)
        return replace(self, name=_sized(self.name, count), train_texts=count, variants=variants)

    def candidates(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]


@dataclass(frozen=True)
class Experiment:
    """`folds = 1` is the data's fixed split or, with `test_share`, a new one."""

    runs: tuple[Run, ...]
    title: str = "Benchmark"
    data: tuple[str, ...] = ()
    folds: int = 5
    test_share: float | None = None
    task: str | None = None
    single_label: bool = False
    random_rows: bool = False
    ignored_polarity: str | None = None
    development: bool = False
    train_texts: tuple[int, ...] = ()
    compare_with: str = BASELINE

    def __post_init__(self) -> None:
        if self.folds < 1 or not 0 < (self.test_share or 0.5) < 1:
            raise AbsaError("folds must be at least 1, and test_share between 0 and 1")
        if self.random_rows and self.folds == 1:
            raise AbsaError("random_rows needs several folds")
        if self.development and self.folds == 1 and not self.test_share:
            raise AbsaError("development leaves out the fixed test split, so it needs several folds or a test_share")
        if self.compare_with not in (BASELINE, *(run.name for run in self.runs)):
            raise AbsaError(f"compare_with must be the name of a run, not {self.compare_with!r}")
        names = [name for run in self.runs for name in (run.name, *(variant.name for variant in run.variants))]
        if len(set(names)) < len(names):
            raise AbsaError(f"Each run needs its own name: {', '.join(names)}")
        for run in self.all_runs():
            for candidate in run.candidates():
                self.settings(run, candidate)

    def only(self, names: Sequence[str]) -> "Experiment":
        """Keep the runs with these names or models, and the one that they are compared with."""
        known = dict.fromkeys([BASELINE, *(name for run in self.runs for name in (run.model, run.name))])
        if unknown := [name for name in names if name not in known]:
            raise AbsaError(f"{option('models')}: the experiment has no {unknown[0]}. It has: {'; '.join(known)}.")
        kept = [run for run in self.runs if run.model in names or run.name in (*names, self.compare_with)]
        return replace(self, runs=tuple(kept))

    def all_runs(self) -> list[Run]:
        """Return each run at each size in `train_texts`, after the baseline, which always runs."""
        runs = list(self.runs)
        if not any(run.name == BASELINE for run in runs):
            runs.insert(0, Run(BASELINE, BASELINE))
        if not self.train_texts:
            return runs
        return [run.with_texts(count) for count in dict.fromkeys(self.train_texts) for run in runs]

    def reference(self, run: Run) -> str:
        """Return the name of the run that this one is compared with. If it can be, that one had as many labels."""
        alike = _sized(self.compare_with, run.train_texts or 0)
        return alike if any(other.name == alike for other in self.all_runs()) else self.compare_with

    def settings(self, run: Run, candidate: dict[str, Any], dataset: str = "") -> Settings:
        """Every run has the experiment's task, whatever its preset says, so that they can be compared."""
        shared: dict[str, Any] = {"task": self.task, "single_aspect": self.single_label}
        if run.model not in MODELS:
            return Settings(**shared)
        changes = {
            name: None if value == "none" and name != "pretraining" else value
            for name, value in (run.set | candidate).items()
        }
        return resolve_settings(run.model, run.preset, changes | shared, dataset)


def _sized(name: str, texts: int) -> str:
    return f"{name}, {texts} texts"


def read_experiment(name: str | os.PathLike[str]) -> Experiment:
    """Read a TOML file, or the built-in experiment of that name."""
    built_in = {file.stem: file for file in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(name), Path(name))
    if not path.is_file():
        raise AbsaError(f"{name}: no such file, and not one of: {', '.join(built_in)}")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        runs = [
            Run(
                **{
                    "name": run.get("model"),
                    **run,
                    "variants": tuple(Variant(**one) for one in run.get("variants", ())),
                }
            )
            for run in values.pop("run", ())
        ]
        return Experiment(tuple(runs), **values)
    except (ValueError, TypeError, AttributeError) as error:
        raise AbsaError(f"{name}: {error}") from error
