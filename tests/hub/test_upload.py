import json
import re
import shlex
import shutil

import pytest
import torch
from hub_server import READ_TOKEN, WRITE_TOKEN, Repository
from huggingface_hub import constants
from transformers import AutoModel, AutoTokenizer

import hf_absa
from hf_absa import AbsaError, push
from hf_absa.hub.upload import check_repository

NAME = "amina/absa"
TEXTS = ["rice great but bill awful today.", "ওয়েটার খারাপ আজ."]
CORE = {"config.json", "model.safetensors", "forest.safetensors", "tokenizer.json", "tokenizer_config.json"}
REPORT = {"README.md", "training.json", "learning_curves.png", "confusion_matrix.png"}


def logits(model, **options):
    return hf_absa.load(model, precision="fp32", **options).logits(TEXTS)


def without_code(names):
    return {name for name in names if not name.endswith(".py")} - {".gitattributes"}


def change_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


@pytest.fixture(scope="module")
def other(tmp_path_factory, toy_file, quick):
    """A model with other weights and another forest."""
    folder = tmp_path_factory.mktemp("other")
    hf_absa.train(toy_file, folder, seed=1, **quick)
    return folder


def test_one_private_commit_holds_the_model_and_nothing_else(hub, folder):
    (folder / "checkpoint-1").mkdir()
    strays = ["optimizer.safetensors", "optimizer.pt", "notes.py", "customers.csv", "checkpoint-1/model.safetensors"]
    for name in [*strays, "head.py"]:
        (folder / name).touch()

    assert push(folder, "absa") == f"{hub.url}/{NAME}"

    assert hub[NAME].private
    assert len(hub[NAME].commits) == 2  # a new repository starts with one
    assert without_code(hub[NAME].files()) == CORE | REPORT
    assert "head.py" in hub[NAME].files()
    assert "notes.py" not in hub[NAME].files()
    assert torch.equal(logits(NAME), logits(folder))


def test_a_pushed_card_keeps_edits_and_its_snippets_load_the_branch(hub, folder, capsys):
    card = folder / "README.md"
    edit = '\nMy note.\n\n```python\nparts = "a.b".split(".")\n```\n'
    card.write_text(written := card.read_text("utf-8") + edit, "utf-8")

    assert push(folder, NAME, revision="v2") == f"{hub.url}/{NAME}/tree/v2"

    pushed = hub[NAME].files("v2")["README.md"].decode()
    assert pushed.endswith(edit)
    assert pushed.count(f'MODEL = "{NAME}"') == 2
    assert card.read_text("utf-8") == written
    for source in re.findall(r"```python\n(.*?)```", pushed, re.DOTALL)[:2]:
        exec(source, {})
        assert "'score'" in capsys.readouterr().out


def test_the_forest_follows_revision_token_cache_and_offline_mode(hub, folder, other, tmp_path, monkeypatch):
    push(folder, NAME)
    first = hub[NAME].branches["main"]
    push(other, NAME, revision="v2")
    assert hub[NAME].files()["forest.safetensors"] != hub[NAME].files("v2")["forest.safetensors"]
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(AbsaError, match="Cannot load"):
        hf_absa.load(NAME)

    options = {"token": READ_TOKEN, "cache_dir": tmp_path / "mine"}
    expected = {"v2": logits(other), "main": logits(folder), first: logits(folder)}
    for revision, scores in expected.items():
        assert torch.equal(logits(NAME, revision=revision, **options), scores)
    assert len(list(tmp_path.glob("mine/*/snapshots/*/forest.safetensors"))) == 2
    assert not list(tmp_path.glob("hub-cache/*/snapshots/*/forest.safetensors"))

    hub.requests.clear()
    AutoModel.from_pretrained(NAME, revision="v2", local_files_only=True, **options)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert torch.equal(logits(NAME, revision="v2", **options), expected["v2"])
    assert not hub.requests


def test_the_forest_follows_subfolder(hub, folder, other):
    push(other, NAME)
    hub[NAME].commit(hub[NAME].files() | {f"inner/{name}": (folder / name).read_bytes() for name in CORE})
    assert torch.equal(logits(NAME, subfolder="inner"), logits(folder))


def test_the_stock_pair_leaves_a_repository_that_loads(hub, folder):
    AutoModel.from_pretrained(folder).push_to_hub(NAME)
    AutoTokenizer.from_pretrained(folder).push_to_hub(NAME)
    assert torch.equal(logits(NAME), logits(folder))


def test_a_stock_folder_replaces_the_earlier_model_and_its_card(hub, folder, tmp_path):
    push(folder, NAME)
    hub[NAME].commit(hub[NAME].files() | {"LICENSE": b"mine", "old/model.safetensors": b"mine"})
    stock = tmp_path / "stock"
    AutoModel.from_pretrained(folder).save_pretrained(stock, max_shard_size="100KB")
    AutoTokenizer.from_pretrained(folder).save_pretrained(stock)
    shards = {file.name for file in stock.glob("model*safetensors*")}

    push(stock, NAME)

    assert len(hub[NAME].commits) == 4
    kept = {"LICENSE", "old/model.safetensors"}
    assert without_code(hub[NAME].files()) == CORE - {"model.safetensors"} | shards | kept
    assert torch.equal(logits(NAME), logits(folder))


def test_a_model_without_a_forest_removes_the_earlier_one_but_not_a_persons_card(hub, folder):
    hub.repositories["model", NAME] = Repository(private=True)
    hub[NAME].commit({"README.md": b"mine", "forest.safetensors": b"old"})
    change_config(folder, use_forest=False)
    (folder / "README.md").unlink()
    push(folder, NAME)
    assert "forest.safetensors" not in hub[NAME].files()
    assert hub[NAME].files()["README.md"] == b"mine"


def test_an_export_needs_no_other_weights(hub, folder):
    (folder / "model.safetensors").rename(folder / "model.onnx")
    change_config(folder, exported=True)
    push(folder, NAME)
    assert (
        without_code(hub[NAME].files()) == CORE - {"model.safetensors", "forest.safetensors"} | {"model.onnx"} | REPORT
    )


def lose_imported_code(folder):
    change_config(folder, auto_map={"AutoModel": "modeling_trf_bert.TRFBertModel"})
    (folder / "modeling_trf_bert.py").write_text("from .head import AbsaHead\n")
    (folder / "head.py").unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "not a saved model"),
        (lambda folder: (folder / "config.json").write_text("{}"), "not one of hf-absa's"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "tokenizer.json is damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "lacks model.safetensors"),
        (lambda folder: (folder / "model.safetensors").write_text("half"), "model.safetensors is damaged"),
        (lambda folder: (folder / "forest.safetensors").unlink(), "forest.safetensors is missing"),
        (lambda folder: change_config(folder, forest_sha256="0"), "another model"),
        (lambda folder: change_config(folder, forest_sha256=None), "never fitted"),
        (lambda folder: (folder / "README.md").write_text("note", "utf-16"), "not UTF-8"),
        (lose_imported_code, "lacks head.py"),
    ],
)
def test_an_incomplete_model_is_refused_before_any_request(hub, folder, damage, message):
    damage(folder)
    with pytest.raises(AbsaError, match=message):
        push(folder, NAME)
    assert not hub.requests


def test_visibility_is_set_once_and_a_surprise_is_told(hub, caplog):
    assert check_repository("open", public=True) == "amina/open"
    check_repository("closed")
    assert not caplog.messages
    check_repository("open")
    check_repository("closed", public=True)
    assert (hub["amina/open"].private, hub["amina/closed"].private) == (False, True)
    assert "amina/open already exists and is public" in caplog.text
    assert "amina/closed already exists and stays private" in caplog.text


@pytest.mark.parametrize(
    ("repository", "token", "message"),
    [
        (NAME, None, "needs a Hugging Face token"),
        (NAME, "hf_expired", "refused the token"),
        (NAME, READ_TOKEN, "forbids"),
        ("amina/existing", READ_TOKEN, "forbids"),
        ("someone/else", WRITE_TOKEN, "forbids"),
        ("my new model", WRITE_TOKEN, "expected OWNER/NAME"),
    ],
)
def test_the_check_refuses_what_could_not_be_pushed(hub, monkeypatch, repository, token, message):
    check_repository("existing")
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(AbsaError, match=message) as caught:
        check_repository(repository, token=token)
    assert "\n" not in str(caught.value)
    assert len(hub.repositories) == 1


def test_a_server_without_the_write_check_is_accepted(hub):
    hub.failing["auth-check"] = 404
    assert check_repository(NAME) == NAME


def test_a_server_error_gives_the_command_that_retries(hub, folder):
    hub.failing["commit"] = 500  # the one request that the client does not repeat
    with pytest.raises(AbsaError, match="answered 500") as caught:
        push(folder, NAME, public=True, revision="v2", token=WRITE_TOKEN)
    _, advice = str(caught.value).splitlines()
    command = shlex.split(advice.partition("To retry: ")[2])
    assert command == ["hf-absa", "push", str(folder), NAME, "--public", "--revision", "v2"]
    assert len(hub[NAME].commits) == 1

    hub.failing.clear()
    push(folder, NAME, public=True, revision="v2")
    assert without_code(hub[NAME].files("v2")) == CORE | REPORT


def test_refused_metadata_and_offline_mode_are_explained(hub, folder, monkeypatch):
    (folder / "README.md").write_text("---\nlicense: my own\n---\n")
    with pytest.raises(AbsaError, match=r"license must be one of.*\n.*hf-absa push"):
        push(folder, NAME)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(AbsaError, match=r"offline mode.*\n.*hf-absa push"):
        push(folder, NAME)
