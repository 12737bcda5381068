"""An experiment, which is data: what to run, on what, and how to split it. docs/benchmark.md has the format."""

import os
import tomllib
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from hf_absa.errors import AbsaError
from hf_absa.evaluation.baseline import BASELINE, CLASSIFIERS
from hf_absa.training.presets import SETTINGS, resolve_settings
from hf_absa.training.settings import Settings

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
        if self.model not in (known := [*SETTINGS, BASELINE, *CLASSIFIERS]):
            raise AbsaError(f"model must be one of {', '.join(known)}, not {self.model!r}")
        if self.variants and self.model != "trf-bert":
            raise AbsaError(f"{self.name}: only trf-bert has variants")
        if (self.set or self.grid) and self.model not in SETTINGS:
            raise AbsaError(f"{self.name}: {self.model} has no settings")
        if self.grid_folds < 1 or not all(isinstance(values, list) and values for values in self.grid.values()):
            raise AbsaError(f"{self.name}: a grid needs a list of values for each setting, and at least one fold")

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

    def __post_init__(self) -> None:
        if self.folds < 1 or not 0 < (self.test_share or 0.5) < 1:
            raise AbsaError("folds must be at least 1, and test_share between 0 and 1")
        if self.random_rows and self.folds == 1:
            raise AbsaError("random_rows needs several folds")
        names = [name for run in self.runs for name in (run.name, *(variant.name for variant in run.variants))]
        if len(set(names)) < len(names):
            raise AbsaError(f"Each run needs its own name: {', '.join(names)}")
        for run in self.runs:
            for candidate in run.candidates():
                self.settings(run, candidate)

    def settings(self, run: Run, candidate: dict[str, Any], dataset: str = "") -> Settings:
        """Every run has the experiment's task, whatever its preset says, so that they can be compared."""
        shared: dict[str, Any] = {"task": self.task, "single_aspect": self.single_label}
        if run.model not in SETTINGS:
            return Settings(**shared)
        changes = {
            name: None if value == "none" and name != "pretraining" else value
            for name, value in (run.set | candidate).items()
        }
        return resolve_settings(run.model, run.preset, changes | shared, dataset)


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
