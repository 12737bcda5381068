import json
import shutil

import pytest
from hub_server import serving
from transformers import AutoConfig

from hf_absa.hub.cards import write_card


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path / "hub-cache") as server:
        yield server


@pytest.fixture(scope="session")
def carded(trained, tmp_path_factory):
    folder = shutil.copytree(trained(), tmp_path_factory.mktemp("carded") / "model")
    write_card(folder, json.loads((folder / "training.json").read_bytes()), AutoConfig.from_pretrained(folder))
    return folder


@pytest.fixture
def folder(carded, tmp_path):
    """A trained model with its card, for a test to change."""
    return shutil.copytree(carded, tmp_path / "my model")
