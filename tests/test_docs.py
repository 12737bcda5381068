"""The examples in the docstrings run, and the generated page is current."""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import shutil
from pathlib import Path

import pytest
from toys import toy_rows, write_csv

import hf_absa

ROOT = Path(__file__).parents[1]
FUNCTIONS = [name for name in hf_absa.__all__ if name.islower()]
MODULES = [one.name for one in pkgutil.walk_packages(hf_absa.__path__, "hf_absa.") if "__main__" not in one.name]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_explains_each_keyword_and_has_an_example(name):
    function = getattr(hf_absa, name)
    assert name in dir(hf_absa)
    assert ">>>" in function.__doc__
    assert [one for one in inspect.signature(function).parameters if one not in function.__doc__] == []


@pytest.mark.parametrize(
    "module", [one for one in map(importlib.import_module, MODULES) if ">>>" in inspect.getsource(one)], ids=str
)
def test_examples_run(module, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "hf_absa." in "".join(re.findall(">>>.*", inspect.getsource(module))):
        shutil.copytree(trained("stacked-cae"), "m")
        write_csv(tmp_path / "labelled.csv", toy_rows(60, seed=1))
        write_csv(tmp_path / "comments.csv", [row[:1] for row in toy_rows(60, seed=2)], ["text"])
    assert doctest.testmod(module, extraglobs={"hf_absa": hf_absa}).failed == 0


def test_the_settings_page_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "generate_settings.py"))
    assert generator["page"]() == generator["PAGE"].read_text("utf-8"), "Run `make docs`"


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], target
