"""The `datasets` builders of the named datasets."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets

from hf_absa.data.labels import labelled_rows
from hf_absa.data.schema import FEATURES, NEUTRAL, Example, merge_rows
from hf_absa.data.sources import Source
from hf_absa.data.splits import BENCHMARK_DEAL, split_examples
from hf_absa.data.tables import read_table

_BANGLA_ORIGIN = (
    "https://raw.githubusercontent.com/AtikRahman/Bangla_ABSA_Datasets/cdef97b6d045468024dac7b8840e8e7641a79b76"
)


class _BanglaBuilder(datasets.GeneratorBasedBuilder):
    """Rahman and Dey's workbooks, which have a row for each (text, aspect, polarity)."""

    VERSION = datasets.Version("1.0.0")
    source: ClassVar[Source]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=self.__doc__ or "", features=FEATURES, license="cc0-1.0")

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # A cached download has no suffix to tell its format by.
        table = read_table(self.source.fetch(dl_manager), suffix=".xlsx")
        rows = [row._replace(polarity=NEUTRAL) if row.polarity == "conflict" else row for row in labelled_rows(table)]
        splits = split_examples(merge_rows(rows, table.source), BENCHMARK_DEAL)
        return [datasets.SplitGenerator(name, {"examples": examples}) for name, examples in splits.items()]

    def _generate_examples(self, examples: list[Example]) -> Iterator[tuple[int, Example]]:
        yield from enumerate(examples)


class Cricket(_BanglaBuilder):
    """Bangla comments on cricket, labelled by Rahman and Dey (2018) and their colleagues."""

    source = Source(
        f"{_BANGLA_ORIGIN}/Cricket.xlsx",
        "cricket/Cricket.xlsx",
        "6d7c34472d94732bbc4ad0f00edc4ffcfb5380df1bec4410dc87d158b44f782b",
    )


class Restaurant(_BanglaBuilder):
    """Part of SemEval-2014's restaurant reviews, translated into Bangla by Rahman and Dey (2018)."""

    source = Source(
        f"{_BANGLA_ORIGIN}/Restaurant.xlsx",
        "restaurant/Restaurant.xlsx",
        "f09008ddf7b21267d43eceba7560e1a4bf2d9b1089bf2dd967cc0aec02a54915",
    )


BUILDERS: dict[str, type[datasets.GeneratorBasedBuilder]] = {"cricket": Cricket, "restaurant": Restaurant}
SAMPLE_NAME = "sample"
SAMPLE_FILE = Path(__file__).with_name("sample.csv")


def build(name: str) -> datasets.DatasetDict:
    """Build a named dataset. Only the download is cached, so that rows are never stale."""
    with tempfile.TemporaryDirectory() as scratch:
        builder = BUILDERS[name](cache_dir=scratch)
        builder.download_and_prepare(download_config=datasets.DownloadConfig(use_etag=False))
        return builder.as_dataset(in_memory=True)
