"""What every model must do, through every interface."""

import json
import shutil

import pytest
import torch
import transformers
from toys import toy_rows, write_csv
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

import hf_absa

every_task = pytest.mark.parametrize("task", ["joint", "aspect", "polarity"])

LONG = "honestly here again. " * 300 + "দাম খারাপ today."
TEXTS = ["rice great today.", "দাম খারাপ but staff great really.", "abinci", "", "[PAD] bill awful [SEP]", LONG]


def label_of(finding):
    return ":".join(filter(None, (finding["aspect"], finding["polarity"])))


def scores_of(results):
    return [{one["label"]: one["score"] for one in result} for result in results]


@every_task
def test_learns(trained, toy_file, kind, task):
    scores = hf_absa.evaluate(trained(kind, task), toy_file)
    assert scores[{"joint": "pair"}.get(task, task) + "_f1_micro"] > 0.75


@every_task
def test_interfaces_agree(trained, kind, task):
    folder = str(trained(kind, task))
    stock = pipeline("text-classification", model=folder)
    expected = scores_of(stock(TEXTS, top_k=None))
    assert scores_of(stock(TEXTS, top_k=None, batch_size=4)) == [pytest.approx(one, abs=1e-4) for one in expected]
    assert stock(TEXTS[0])[0]["label"] == max(expected[0], key=expected[0].get)

    ours = pipeline("aspect-sentiment", model=folder, precision="fp32")
    loaded = hf_absa.load(folder, precision="fp32")
    labels = [[label_of(one) for one in findings] for findings in loaded(TEXTS)]
    assert labels[0]
    for results in (
        loaded(TEXTS),
        [loaded(text) for text in TEXTS],
        ours(TEXTS),
        [ours(text) for text in TEXTS],
        list(ours(iter_texts(), batch_size=3)),
        [record["aspects"] for record in hf_absa.predict(loaded, TEXTS)],
    ):
        assert [[label_of(one) for one in findings] for findings in results] == labels
        for findings, scores in zip(results, expected, strict=True):
            assert [one["score"] for one in findings] == pytest.approx(
                [scores[label_of(f)] for f in findings], abs=1e-4
            )


def iter_texts():
    yield from TEXTS


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_changes_nothing(trained, kind, side):
    model = AutoModelForSequenceClassification.from_pretrained(trained(kind))
    tokenizer = AutoTokenizer.from_pretrained(trained(kind), padding_side=side)
    together = model(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits
    alone = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS])
    torch.testing.assert_close(together.sigmoid(), alone.sigmoid(), atol=1e-4, rtol=0)


def test_long_text_is_read_to_its_end(trained, kind):
    findings = hf_absa.load(trained(kind))("rice great today. " + LONG)
    assert {label_of(one) for one in findings} == {"food:positive", "price:negative"}


@every_task
def test_nothing_to_read_gives_no_findings(trained, kind, task):
    analyzer = hf_absa.load(trained(kind, task))
    analyzer.model.config.always_aspect = True
    assert analyzer(["", " \n", "...", "ЖЖ ЮЮ"]) == [[], [], [], []]
    assert len(analyzer("today")) == 1
    assert analyzer([]) == []


def test_half_precision_keeps_the_labels(trained, kind):
    full, half = (hf_absa.load(trained(kind), dtype=dtype) for dtype in (torch.float32, torch.bfloat16))
    assert half.model.dtype == torch.bfloat16
    assert [{*map(label_of, one)} for one in half(TEXTS)] == [{*map(label_of, one)} for one in full(TEXTS)]


def test_saving_again_changes_nothing(trained, kind, tmp_path):
    first = hf_absa.load(trained(kind))
    first.model.save_pretrained(tmp_path)
    first.tokenizer.save_pretrained(tmp_path)
    assert hf_absa.load(tmp_path)(TEXTS) == first(TEXTS)


def test_saved_folder_is_safe_to_share(trained, kind, encoder):
    files = list(trained(kind).iterdir())
    assert {file.suffix for file in files} == {".json", ".jsonl", ".md", ".png", ".py", ".safetensors", ".txt"}
    assert len({file.stat().st_mode for file in files}) == 1
    assert not [file.name for file in files if str(encoder.parent).encode() in file.read_bytes()]


def test_newer_format_is_refused(trained, kind, tmp_path):
    config = shutil.copytree(trained(kind), tmp_path / "m") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(hf_absa.AbsaError, match=r"format 99.*Upgrade"):
        hf_absa.load(tmp_path / "m")


def test_stock_trainer_goes_on_and_resumes(trained, kind, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(trained(kind))
    labels = AutoModel.from_pretrained(trained(kind)).config.label2id
    # The opposite of what the model knows, so that there is something to learn.
    rows = [
        {**tokenizer(text), "labels": [float(name == label) for name in labels]}
        for text, label in [("rice great", "food:negative"), ("bill awful again", "price:positive")] * 8
    ]

    def trainer():
        arguments = transformers.TrainingArguments(
            tmp_path,
            num_train_epochs=3,
            learning_rate=3e-3,
            eval_strategy="epoch",
            save_strategy="epoch",
            load_best_model_at_end=True,
            use_cpu=True,
        )
        model = AutoModel.from_pretrained(trained(kind))
        return transformers.Trainer(model, arguments, train_dataset=rows, eval_dataset=rows, processing_class=tokenizer)

    unbroken = trainer()
    before = unbroken.evaluate()["eval_loss"]
    unbroken.train()
    after = unbroken.evaluate()["eval_loss"]
    assert after < before

    resumed = trainer()
    resumed.train(resume_from_checkpoint=str(tmp_path / "checkpoint-2"))
    assert resumed.evaluate()["eval_loss"] == pytest.approx(after, abs=1e-4)
    resumed.save_model(tmp_path / "final")
    assert hf_absa.load(tmp_path / "final")("rice great")
    for sidecar in trained(kind).glob("forest.*"):
        assert (tmp_path / "final" / sidecar.name).read_bytes() == sidecar.read_bytes()


@pytest.mark.parametrize(
    ("preset", "task"), [("best", "joint"), ("paper", "joint"), ("paper", "aspect"), ("paper", "polarity")]
)
def test_presets(toy_file, quick_for, tmp_path, kind, preset, task):
    record = hf_absa.train(toy_file, tmp_path, task=task, **quick_for(kind, preset))
    assert hf_absa.evaluate(tmp_path, toy_file) == record["scores"]["test"]
    stock = pipeline("text-classification", model=str(tmp_path), top_k=None)
    short, longer = scores_of(stock([LONG[:2100], LONG]))
    assert (short == longer) == (preset == "paper"), "only `paper` truncates"
    if task == "polarity" or (preset, task) == ("paper", "aspect"):
        assert sum(short.values()) == pytest.approx(1)


def test_seed_decides_the_model(toy_file, quick_for, tmp_path, kind):
    def weights(name, seed):
        hf_absa.train(toy_file, tmp_path / name, seed=seed, **quick_for(kind))
        return [file.read_bytes() for file in sorted((tmp_path / name).glob("*.safetensors"))]

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_test_split_has_no_say(toy_file, quick_for, tmp_path, kind):
    data = hf_absa.load_dataset(toy_file)
    hf_absa.train(data, tmp_path / "a", **quick_for(kind))
    other = [{"text": "zebra crossing", "aspects": [{"aspect": "road", "polarity": "mixed"}]}]
    hf_absa.train({**data, "test": other}, tmp_path / "b", **quick_for(kind))
    for file in (tmp_path / "a").iterdir():
        assert (
            file.name in ("training.json", "held_out.jsonl", "README.md", "confusion_matrix.png")
            or file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()
        )


def test_mostly_unreadable_text_gets_nothing_and_its_file_is_refused(trained, kind, tmp_path):
    foreign = "Еда была очень вкусной, rice!"
    assert hf_absa.load(trained(kind))(foreign) == []
    (tmp_path / "a.txt").write_text(f"{foreign}\n\n\n{foreign} да\nrice great\n", "utf-8")
    with pytest.raises(hf_absa.AbsaError, match=r"a.txt.*cannot read most"):
        hf_absa.predict(trained(kind), tmp_path / "a.txt")


def test_unknown_emoji_do_not_hide_a_text(trained, kind):
    assert [*map(label_of, hf_absa.load(trained(kind))("rice great🦄🦄🦄🦄 today."))] == ["food:positive"]


def test_evidence_points_into_the_original_text(trained, kind):
    text = "  Honestly\u200d, today 😡 " + LONG
    finding = pipeline("aspect-sentiment", model=str(trained(kind)))(text, evidence=True)[0]
    assert all(text[span["start"] : span["end"]] == span["text"] for span in finding["evidence"])
    words = " ".join(span["text"] for span in finding["evidence"]).split()
    assert {"দাম"} <= set(words) <= {"দাম", "খারাপ", "today"}


@pytest.mark.parametrize(
    "rows",
    [
        toy_rows(57),
        [*toy_rows(40), ("lovely garden", "view", "delighted")],
        [(text, "food", polarity) for text, aspect, polarity in toy_rows(80) if aspect == "food"],
        [
            (f"{text} {number}", f"topic {number % 50}", polarity or "positive")
            for number, (text, _, polarity) in enumerate(toy_rows(120))
        ],
    ],
    ids=["57 rows", "a class of one", "one aspect", "50 aspects"],
)
def test_awkward_data_trains(quick_for, tmp_path, kind, rows):
    hf_absa.train(write_csv(tmp_path / "a.csv", rows), tmp_path / "m", **quick_for(kind))
    analyzer = hf_absa.load(tmp_path / "m")
    assert set(analyzer.config.aspects) == {aspect for _, aspect, _ in rows} - {"none"}
    assert analyzer.logits(TEXTS).isfinite().all()


@pytest.mark.cuda
def test_cuda_agrees_with_cpu(trained, kind):
    on_cpu, on_gpu = (
        hf_absa.load(trained(kind), device=device, precision="fp32").logits(TEXTS) for device in ("cpu", "cuda")
    )
    torch.testing.assert_close(on_cpu.sigmoid(), on_gpu.sigmoid(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("training", [False, True])
def test_a_data_parallel_replica_runs(trained, kind, training):
    """DataParallel's copies hold their weights as plain attributes, so that they have no `parameters`."""
    analyzer = hf_absa.load(trained(kind), device="cpu")
    analyzer.model.train(training)
    copies = {module: module._replicate_for_data_parallel() for module in analyzer.model.modules()}
    for module, copy in copies.items():
        copy._modules = {name: copies.get(child) for name, child in module._modules.items()}
        for name, weight in module._parameters.items():
            setattr(copy, name, None if weight is None else weight * 1)
    inputs = analyzer.tokenizer(TEXTS, padding=True, return_tensors="pt")
    copies[analyzer.model](**inputs, labels=torch.zeros(len(TEXTS), dtype=torch.long)).loss.backward()
    assert analyzer.model.head.aspect.weight.grad.any()
