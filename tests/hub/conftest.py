import shutil

import pytest
from hub_server import serving


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path / "hub-cache") as server:
        yield server


@pytest.fixture(scope="session")
def carded(trained):
    return trained()


@pytest.fixture
def folder(carded, tmp_path):
    """A trained model with its card, for a test to change."""
    return shutil.copytree(carded, tmp_path / "my model")
