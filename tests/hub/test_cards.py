import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from toys import toy_rows
from transformers import AutoConfig

import hf_absa
from hf_absa.data.provenance import PUBLISHED
from hf_absa.evaluation.metric import compute_scores
from hf_absa.evaluation.plots import plot_confusion, plot_learning_curves
from hf_absa.hub.cards import write_card
from hf_absa.models.configuration_absa import AbsaConfig
from hf_absa.training.registry import MODELS

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # missing glyphs, collapsed layouts

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = ["<script>x</script>", "a|b", "$\\frac{$", "[x](y)", "{{ 7*7 }}", "_a_ *b* `c` ~~d~~", "a\n---\n# b", "খাবার"]


@pytest.fixture
def record(carded):
    return json.loads((carded / "training.json").read_bytes())


@pytest.fixture
def figures(monkeypatch):
    """Collect the pictures in place of drawing them, which is slow."""
    collected = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: collected.append(figure))
    return collected


@pytest.fixture
def render(carded, tmp_path, figures):
    def render(record, config=None):
        write_card(tmp_path, record, config or AutoConfig.from_pretrained(carded), MODELS[record["model"]])
        return ModelCard.load(tmp_path / "README.md")

    return render


def table_rows(text):
    """Return the tables' rows as a reader sees them."""
    rows, tokens = [], MARKDOWN.parse(text)
    for index, token in enumerate(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("td_open", "th_open"):
            rows[-1].append("".join(part.content for part in tokens[index + 1].children if part.type == "text"))
    return rows


def python_blocks(text):
    return [token.content for token in MARKDOWN.parse(text) if token.info == "python"]


def rescore(record, opinions):
    scores = {"texts": len(opinions), **compute_scores(opinions[::-1], opinions)}
    record["scores"] = record["baseline"] = {"test": scores}


def test_metadata_names_the_language_licence_base_model_and_results(record, render):
    record["data"] = asdict(PUBLISHED["hausa"])
    record["settings"]["encoder"] = "owner/encoder"
    card = render(record | {"license": "mit", "split": "Dealt by a hash."})
    data = card.data
    assert (data.language, data.license, data.base_model, data.datasets) == (["ha"], "mit", "owner/encoder", ["hausa"])
    assert data.pipeline_tag == "text-classification"
    assert len(data.eval_results) == 9
    for result in data.eval_results:
        assert result.metric_value == round(record["scores"][result.dataset_split][result.metric_type], 4)
    assert "model-labelled" in card.text.partition("## Scores")[2].partition("|")[0]
    assert "Dealt by a hash." in card.text
    assert card.text.count('MODEL = "."') == 2


def test_figures_equal_the_record(record, render):
    ours, theirs = record["scores"]["test"], record["baseline"]["test"]
    ours["pair_f1_micro"], theirs["pair_f1_micro"] = 0.1234, 0.5678
    ours["aspect_per_class"]["price"] = {"support": 7, "precision": 0.1, "recall": 0.2, "f1": 0.3}
    theirs["aspect_per_class"]["price"]["f1"] = 0.4
    ours["intervals"]["pair_f1_micro"], theirs["intervals"]["pair_f1_micro"] = [0.1, 0.2], [0.5, 0.6]
    ours["class_intervals"]["aspect"]["price"] = {"precision": [0, 0.11], "recall": [0, 0.22], "f1": [0, 0.33]}
    theirs["class_intervals"]["aspect"]["price"]["f1"] = [0, 0.44]
    card = render(record)
    rows = table_rows(card.text)
    assert [f"Score on {ours['texts']} texts", "This model", "Baseline"] in rows
    assert ["Pair micro-F1", "0.123 (0.10-0.20)", "0.568 (0.50-0.60)"] in rows
    assert ["2", "price", "7", *(f"0.{n}00 (0.00-0.{n}{n})" for n in range(1, 5))] in rows
    assert ["Texts", *map(str, record["texts"].values())] in rows
    assert ["food:positive", *(str(counts["food:positive"]) for counts in record["labels"].values())] in rows
    assert all([name, str(value).strip("[]")] in rows for name, value in record["settings"].items())
    assert record["command"] in card.text
    assert f"transformers {record['versions']['transformers']}" in card.text
    assert "transformers 5.3 or later" in render(record | {"versions": {"transformers": "5.3.1"}}).text


def test_the_snippets_run_and_the_pictures_exist(carded, monkeypatch, capsys):
    monkeypatch.chdir(carded)
    text = ModelCard.load("README.md").text
    for source, key in zip(python_blocks(text), ("'aspect'", "'label'"), strict=True):
        exec(source, {})
        assert key in capsys.readouterr().out
    assert [(carded / name).read_bytes()[1:4] for name in re.findall(r"!\[.*\]\((.*)\)", text)] == [b"PNG"] * 2


def test_a_card_holds_no_training_text_and_no_path(record, render):
    record["settings"]["encoder"] = "/home/secret/encoder"
    record["command"] += " --encoder '/home/secret/my encoder'"
    card = render(record | {"teacher": "C:\\secret\\teacher"})
    assert "secret" not in card.content
    assert "distilled from teacher" in card.text
    assert (card.data.base_model, card.data.datasets, card.data.license) == (None, None, "other")
    assert "The terms of the base model and of the data apply" in card.text
    assert not any(text in card.content for text, *_ in toy_rows())


def test_hostile_labels_stay_text(record, carded, tmp_path):
    rescore(record, [[{"aspect": label, "polarity": None}] for label in HOSTILE])
    record["data"]["name"] = name = " ".join(HOSTILE)
    record |= {"aspects": dict(zip(HOSTILE, HOSTILE[::-1], strict=True)), "warnings": [name]}
    record["command"] = "hf-absa train 'a\n```\n<script>'"
    write_card(tmp_path, record, AbsaConfig(task="aspect", aspects=HOSTILE), MODELS["trf-bert"])
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.eval_results[0].dataset_name == name
    assert set(HOSTILE) <= {row[1] for row in table_rows(card.text)}

    def markup(text):
        return set(re.findall(r"<(\w+)", MARKDOWN.render(text)))

    assert markup(card.text) == markup(ModelCard.load(carded / "README.md").text) | {"strong"}  # the warning's


@pytest.mark.parametrize(
    ("model", "settings", "paper"),
    [("stacked-cae", {}, "s12652-022-03760-w"), ("cnn-attention", {"vectors": "owner/vectors"}, "2405.19575")],
)
def test_other_models_cite_their_papers(record, render, model, settings, paper):
    rescore(record, [[{"aspect": None, "polarity": label}] for label in ("bad", "good")])
    config = AbsaConfig(task="polarity", polarities=["bad", "good"])
    card = render(record | {"model": model, "settings": settings}, config)
    assert paper in card.text
    assert card.data.base_model == settings.get("vectors")
    assert "Aspects:" not in card.text


def test_validation_scores_and_translation_are_owned_up_to(record, render):
    assert not re.search("tuned the model|English model", render(record).text)
    del record["scores"]["test"], record["baseline"]["test"]
    record["data"] |= {"language": ["bn"], "translator": "owner/mt"}
    card = render(record)
    assert "validation texts, which tuned the model" in card.text
    assert "This is an English model" in card.text
    assert (card.data.language, card.data.eval_results[0].dataset_split) == (["en"], "validation")


def test_an_export_shows_its_own_snippets(record, render, carded, monkeypatch, capsys):
    export = {"agreement": 0.9925, "texts": 400, "scripts": ["Bengali"], "vocabulary": 321, "snippet": "print(MODEL)"}
    card = render(record | {"export": export})
    for fact in ("99.2% of 400 texts", "321 tokens", "Bengali", "scores are the source model's", "hf_absa.load("):
        assert fact in card.text
    assert "trust_remote_code" not in card.text
    monkeypatch.chdir(carded)
    for source in python_blocks(card.text):
        exec(source, {})
    assert re.fullmatch(r".*'aspect'.*\n\.\n", capsys.readouterr().out)


@pytest.mark.parametrize("saved_as", ["format-1", "format-2"])
def test_an_older_model_exports_with_a_card(saved_as, toy_file, tmp_path, figures):
    here = Path(__file__).parent
    model = shutil.copytree(here.parent / "saved_models" / saved_as / "stacked-cae", tmp_path / "m")
    shutil.copy(here / "older_records" / f"{saved_as}.json", model / "training.json")
    card = ModelCard.load(hf_absa.export(model, tmp_path / "x", check_on=toy_file) / "README.md")
    scores = json.loads((model / "training.json").read_bytes())["scores"]["test"]
    assert ["Pair micro-F1", f"{scores['pair_f1_micro']:.3f}"] in [row[:2] for row in table_rows(card.text)]
    assert "StackedCAE" in card.text
    assert "95% intervals" not in card.text
    assert not (tmp_path / "x/seen_texts.txt").exists()  # an empty one would say that it learned nothing


def test_a_stage_gets_a_panel_only_for_what_it_recorded(figures, tmp_path):
    full = {"epoch": 1, "train_loss": 1.0, "validation_loss": 2.0, "validation_f1": 0.5}
    plot_learning_curves({"layer 1": [{"epoch": 1, "train_loss": 1.0}], "head": [full]}, tmp_path / "curves.png")
    panels = {axes.get_title(): len(axes.lines) for axes in figures[0].axes}
    assert panels == {"Layer 1: Loss": 1, "Head: Loss": 2, "Head: F1": 1}


def test_fifty_labels_do_not_overlap_and_bangla_ones_become_numbers(figures, tmp_path):
    opinions = [[{"aspect": label}] for label in ["খাবার", *(f"{n:02} {'long name ' * 9}" for n in range(49))]]
    plot_confusion({"aspect": compute_scores(opinions, opinions)["aspect_confusion"]}, tmp_path / "matrix.png")
    figures[0].draw_without_rendering()
    ticks = figures[0].axes[0].get_yticklabels()
    assert (ticks[0].get_text()[:10], ticks[-1].get_text()) == ("1. 00 long", "50")
    boxes = [tick.get_window_extent() for tick in ticks]
    assert all(box.x0 >= 0 and box.count_overlaps(boxes) == 1 for box in boxes)
