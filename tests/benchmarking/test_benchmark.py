import csv
import json

import pytest
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.benchmarking import comparison, trial
from hf_absa.benchmarking.experiment import BUILT_IN, Experiment, read_experiment
from hf_absa.benchmarking.folds import make_folds
from hf_absa.benchmarking.statistics import PooledAnswers
from hf_absa.data.dataset_loading import load_splits
from hf_absa.text.normalization import group_id

SMALL = {"models": ["stacked-cae"], "folds": 2, "settings": {"epochs": 1, "pretraining": "none"}}


def groups(examples):
    return {group_id(example["text"]) for example in examples}


def test_folds_test_each_text_once_and_never_train_on_it(tmp_path):
    rows = toy_rows(100)
    splits = load_splits(
        write_csv(tmp_path / "a.csv", rows + [(text.upper(), *rest) for text, *rest in rows]), None, {}
    )
    folds = make_folds(splits, Experiment((), folds=5))
    assert sorted(one["text"] for fold in folds for one in fold["test"]) == sorted(
        one["text"] for split in splits.values() for one in split
    )
    assert all(sum(len(groups(part)) for part in fold.values()) == 100 for fold in folds)
    leaky = make_folds(splits, Experiment((), folds=5, random_rows=True))
    assert groups(leaky[0]["train"]) & groups(leaky[0]["test"])


@pytest.mark.parametrize("share", [0.02, 0.09, 0.3, 1 / 3])
def test_the_test_share_is_the_one_asked_for(share):
    examples = [{"text": f"t{n}", "aspects": [{"aspect": "ab"[n % 2], "polarity": None}]} for n in range(1000)]
    (fold,) = make_folds({"train": examples}, Experiment((), folds=1, test_share=share))
    assert len(fold["test"]) == pytest.approx(1000 * share, abs=2)


def test_development_folds_never_touch_the_test_split(toy_file):
    splits = load_splits(toy_file, None, {})
    for fold in make_folds(splits, Experiment((), folds=2, development=True)):
        assert not groups(splits["test"]) & groups(one for part in fold.values() for one in part)


def test_an_experiment_runs_in_parts_that_a_last_call_puts_together(cli, toy_file, tmp_path, monkeypatch):
    (file := tmp_path / "e.toml").write_text(
        'folds = 1\ntrain_texts = [40, 80]\n[[run]]\nmodel = "svm"\n[[run]]\nname = "=1+1"\nmodel = "naive-bayes"'
    )
    options = {"output": tmp_path / "out", "experiment": file}
    part = hf_absa.benchmark(toy_file, models=["svm"], train_texts=[80], **options)["datasets"]["toy.csv"]["runs"]
    assert list(part) == ["baseline, 80 texts", "svm, 80 texts"]
    assert part["svm, 80 texts"]["compared_with"] == "baseline, 80 texts"
    done = []
    monkeypatch.setattr(comparison, "run_trial", lambda *given: done.append(given[1].name) or trial.run_trial(*given))
    assert len(hf_absa.benchmark(toy_file, **options)["datasets"]["toy.csv"]["runs"]) == 6
    assert done == ["baseline, 40 texts", "svm, 40 texts", "=1+1, 40 texts", "=1+1, 80 texts"]
    assert "'=1+1" in (tmp_path / "out" / "results.csv").read_text("utf-8")
    with pytest.raises(hf_absa.AbsaError, match="to learn 5000 texts, and a fold has only"):
        hf_absa.benchmark(toy_file, train_texts=[5000], **options)
    status, _, error = cli("benchmark", toy_file, "--output", tmp_path, "--experiment", file, "--model", "k-nn")
    assert (status, "--model: the experiment has no k-nn" in error) == (1, True)


def test_command_writes_its_files(cli, toy_file, tmp_path):
    models = ["svm", "naive-bayes", "k-nn", "random-forest", "logistic-regression", "majority"]
    status, table, _ = cli("benchmark", toy_file, "--output", tmp_path, "--folds", 2, "--model", *models)
    assert (status, table.strip()) == (0, (tmp_path / "results.md").read_text("utf-8").strip())
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
    runs = json.loads((tmp_path / "results.json").read_text("utf-8"))["datasets"]["toy.csv"]["runs"]
    assert list(runs) == ["baseline", *models]
    assert "<svg" in (tmp_path / "results.svg").read_text("utf-8")
    assert "Pair micro-recall" in table
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines()))
    (row,) = (row for row in rows if (row["model"], row["level"]) == ("k-nn", "pair"))
    assert float(row["precision_micro"]) == runs["k-nn"]["scores"]["pair_precision_micro"]
    assert float(row["recall_micro_low"]) < float(row["recall_micro"]) < float(row["recall_micro_high"])
    assert runs["baseline"]["scores"]["aspect_f1_micro"] > 0.95
    assert runs["baseline"]["against_baseline"]["pair_f1_micro"]["interval"] == [0, 0]
    assert runs["majority"]["against_baseline"]["pair_f1_micro"]["interval"][1] < -0.3


def test_it_goes_on_after_an_interruption(toy_file, tmp_path, monkeypatch):
    done = []

    def stop_once(*arguments):
        done.append(arguments[1].name)
        if len(done) == 4:
            raise KeyboardInterrupt
        return trial.run_trial(*arguments)

    monkeypatch.setattr(comparison, "run_trial", stop_once)
    with pytest.raises(KeyboardInterrupt):
        hf_absa.benchmark(toy_file, output=tmp_path, **SMALL)
    hf_absa.benchmark(toy_file, output=tmp_path, **SMALL)
    assert done == ["baseline"] * 2 + ["stacked-cae"] * 3
    hf_absa.benchmark(toy_file, output=tmp_path, **SMALL | {"settings": {"epochs": 2, "pretraining": "none"}})
    assert len(done) == 7, "other settings must not get the old folds' answers"


@pytest.mark.parametrize("grid_folds", [1, 2])
def test_grid_search_scores_unseen_texts_and_never_the_test_ones(toy_file, tmp_path, monkeypatch, grid_folds):
    seen, fit = [], trial._fit
    monkeypatch.setattr(trial, "_fit", lambda *arguments: seen.append(arguments[2]) or fit(*arguments))
    options = SMALL | {"folds": 1, "grid": {"learning_rate": [1e-9, 0.03]}, "settings": {"epochs": 10}}
    results = hf_absa.benchmark(toy_file, output=tmp_path, grid_folds=grid_folds, **options)
    assert results["datasets"]["toy.csv"]["runs"]["stacked-cae"]["chosen"] == [{"learning_rate": 0.03}]
    _, *inner, final = seen
    assert len(inner) == 2 * grid_folds
    assert not groups(final["test"]) & groups(one for fold in inner for part in fold.values() for one in part)
    assert not any(groups(fold["test"]) & groups(fold["train"] + fold["validation"]) for fold in inner)


def test_variants_reuse_one_encoder(toy_file, encoder, tmp_path):
    (tmp_path / "e.toml").write_text(f"""
folds = 1
[[run]]
model = "trf-bert"
set = {{ encoder = "{encoder}", epochs = 1, trees = 5 }}
variants = [
  {{ name = "again", partner = "own" }},
  {{ name = "encoder" }},
  {{ name = "ids", partner = "random-forest", features = "token-ids" }},
  {{ name = "vectors", partner = "svm", features = "word-vectors", encoder = false }},
]
""")
    runs = hf_absa.benchmark(toy_file, output=tmp_path / "out", experiment=tmp_path / "e.toml")["datasets"]["toy.csv"][
        "runs"
    ]
    pair = {name: one["scores"]["pair_f1_micro"] for name, one in runs.items()}
    assert pair["again"] == pair["trf-bert"] > pair["encoder"]
    assert len(pair) == 6


def test_statistics_by_hand():
    truth = [
        {"text": f"t{n}", "aspects": [{"aspect": "a", "polarity": "good" if n % 4 else "bad"}]} for n in range(400)
    ]
    findings = [[{"aspect": "a", "polarity": "good", "score": 0.95}]] * 400
    answers = {"findings": findings, "polarities": findings}
    summary = PooledAnswers([answers], truth, None).summary()
    assert summary["scores"]["calibration_error"] == pytest.approx(0.2)
    assert PooledAnswers([answers], truth, "bad").summary()["scores"]["polarity_accuracy"] == 1
    # 0.75 plus or minus 1.96 binomial standard errors.
    assert summary["intervals"]["pair_f1_micro"] == pytest.approx([0.708, 0.792], abs=0.006)
    assert summary["intervals"]["calibration_error"] == pytest.approx([0.158, 0.242], abs=0.006)
    # Four copies of each text are no more evidence than one.
    repeated = PooledAnswers([answers] * 4, truth * 4, None).summary()
    assert repeated["intervals"]["pair_f1_micro"] == pytest.approx([0.708, 0.792], abs=0.006)


@pytest.mark.parametrize("name", sorted(file.stem for file in BUILT_IN.glob("*.toml")))
def test_built_in_experiments_are_valid(name):
    experiment = read_experiment(name)
    assert experiment.runs
    assert experiment.data


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("folds = ", "Invalid value"),
        ("fold = 3", "'fold'"),
        ('[[run]]\nmodel = "bert"', "model must be one of"),
        ('[[run]]\nmodel = "stacked-cae"\nset = {trees = 1}', "No setting is called trees"),
    ],
)
def test_bad_experiment_names_file_and_cause(tmp_path, content, message):
    (tmp_path / "e.toml").write_text(content)
    with pytest.raises(hf_absa.AbsaError, match=f"e.toml.*{message}"):
        read_experiment(tmp_path / "e.toml")
