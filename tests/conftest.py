import functools
import os
import tempfile

# Before any Hugging Face library reads them.
_HOME = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=_HOME.name, HF_DATASETS_DISABLE_PROGRESS_BARS="1")

import pytest  # noqa: E402
import torch  # noqa: E402
from hypothesis import settings  # noqa: E402
from toys import save_encoder, save_tiny_starter, toy_rows, write_csv  # noqa: E402

import hf_absa  # noqa: E402
from hf_absa_cli.main import main  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session", autouse=True)
def tiny_starter(tmp_path_factory, encoder):
    """It stands in for the real one, so a run that names no encoder needs no download."""
    with pytest.MonkeyPatch.context() as patch:
        file = save_tiny_starter(tmp_path_factory.mktemp("starter") / "starter.safetensors", encoder)
        patch.setattr("hf_absa.starter.adapter.STARTER_FILE", file)
        yield file


@pytest.fixture(scope="session", autouse=True)
def no_cross_validation():
    """The toy files are small, and each run on them would train six models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hf_absa.training.cross_validation.FEWEST_FOR_TEST_SPLIT", 0)
        yield


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("data") / "toy.csv", toy_rows())


@pytest.fixture(scope="session")
def quick(encoder):
    """Options for a run whose quality does not matter."""
    return {"encoder": encoder, "epochs": 1, "trees": 5, "precision": "fp32"}


@pytest.fixture(scope="session")
def quick_for(quick, encoder):
    """The same, for each kind of model. The papers' presets take no pretrained vectors."""

    def options(kind, preset="fast"):
        light = {
            "stacked-cae": {"pretraining_epochs": 1, "hidden_sizes": (16, 12)},
            "cnn-attention": {} if preset == "paper" else {"vectors": encoder},
        }
        return {"model": kind, "preset": preset, **(quick if kind == "trf-bert" else {"epochs": 1, **light[kind]})}

    return options


@pytest.fixture(scope="session")
def trained(tmp_path_factory, toy_file, quick_for):
    """Return the folder of a model that has learned the toy language; each is trained once."""

    @functools.cache
    def train(model, task):
        folder = tmp_path_factory.mktemp("model")
        longer = {"epochs": 12, "patience": 12, "learning_rate": 5e-3, "trees": 20}
        hf_absa.train(
            toy_file, folder, task=task, **quick_for(model) | (longer if model == "trf-bert" else {"epochs": 25})
        )
        return folder

    return lambda model="trf-bert", task="joint": train(model, task)


@pytest.fixture(params=["trf-bert", "stacked-cae", "cnn-attention"])
def kind(request):
    return request.param


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def real_data():
    if not os.environ.get("HF_ABSA_DATA_DIR"):
        pytest.skip("HF_ABSA_DATA_DIR is not set")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
