import html
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from toys import write_csv

import hf_absa
from hf_absa.commands.report import report


@dataclass
class Page:
    path: Path

    @property
    def source(self):
        return self.path.read_text("utf-8")

    @property
    def words(self):
        """What a reader sees before the script runs."""
        markup = re.sub(r"(?s)<(script|style).*?</\1>|</?(bdi|em|a)\b[^>]*>", "", self.source)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())

    @property
    def data(self):
        return json.loads(re.search(r'id="data">(.*?)</script>', self.source)[1])

    @property
    def groups(self):
        """The number of comments in each group of each breakdown."""
        return {one["name"]: {each["name"]: each["comments"] for each in one["groups"]} for one in self.data["columns"]}


@pytest.fixture
def page(trained, tmp_path):
    """Report on rows under a header, or on any other data. Themes are slow, so they are off unless asked for."""

    def make(rows, header=None, model=None, **options):
        file = write_csv(tmp_path / "export.csv", rows, header) if header else rows
        return Page(report(model or trained(), file, output=tmp_path / "report.html", **{"themes": False, **options}))

    return make


@pytest.fixture
def renamed(trained):
    """The toy model, with other names for its labels."""

    def load(task="joint", **names):
        analyzer = hf_absa.load(trained(task=task))
        analyzer.config.update(names)
        return analyzer

    return load
