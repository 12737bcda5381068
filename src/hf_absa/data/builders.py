"""The `datasets` builders of the published datasets."""

import re
import tempfile
from collections.abc import Iterator
from typing import Any, ClassVar

import datasets

from hf_absa.data.data_names import UNSPLIT
from hf_absa.data.hausa import movie_review_rows
from hf_absa.data.labels import labelled_rows
from hf_absa.data.schema import NEUTRAL, Example, LabelledRow, features, merge_rows
from hf_absa.data.sources import Source
from hf_absa.data.splits import BENCHMARK_PATTERN, split_examples
from hf_absa.tables.readers import read_table
from hf_absa.tables.table import Table

_GITHUB = "https://raw.githubusercontent.com"
_BANGLA = f"{_GITHUB}/AtikRahman/Bangla_ABSA_Datasets/cdef97b6d045468024dac7b8840e8e7641a79b76"
_HAUSA = f"{_GITHUB}/AsiyaZanga/HausaMovieReview/f3627dcda4a2ea59e51341f1375998bac1beaccf/Data"
_AFRISENTI = f"{_GITHUB}/afrisenti-semeval/afrisent-semeval-2023/5aec3cfcf87b59f885e98641f72e52182776429d/data/hau"
_SEMEVAL = f"{_GITHUB}/howardhsu/ABSA_preprocessing/2e62b4664e8c8dfa67191906cdf83642b6009c84/dataset/SemEval/14/rest"


class _Builder(datasets.GeneratorBasedBuilder):
    """`sources` has a file for each official split, or one file, which gets our benchmark split."""

    VERSION = datasets.Version("1.0.0")
    sources: ClassVar[dict[str, Source]]

    def _rows(self, table: Table) -> list[LabelledRow]:
        return labelled_rows(table)

    def _arrange(self, splits: dict[str, list[Example]]) -> dict[str, list[Example]]:
        return split_examples(splits[UNSPLIT], BENCHMARK_PATTERN) if UNSPLIT in splits else splits

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=self.__doc__ or "", features=features())

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        splits = {}
        for name, source in self.sources.items():
            # A cached download has no suffix to tell its format by.
            table = read_table(source.fetch(dl_manager), suffix=source.suffix)
            splits[name] = merge_rows(self._rows(table), source.relative_path)
        splits = self._arrange(splits)
        return [datasets.SplitGenerator(name, {"examples": examples}) for name, examples in splits.items()]

    def _generate_examples(self, examples: list[Example]) -> Iterator[tuple[int, Example]]:
        yield from enumerate(examples)


class _BanglaBuilder(_Builder):
    def _rows(self, table: Table) -> list[LabelledRow]:
        return [row._replace(polarity=NEUTRAL) if row.polarity == "conflict" else row for row in labelled_rows(table)]


class Cricket(_BanglaBuilder):
    """Bangla comments on cricket, labelled by Rahman and Dey (2018) and their colleagues."""

    sources: ClassVar = {
        UNSPLIT: Source(
            _BANGLA, "cricket/Cricket.xlsx", "6d7c34472d94732bbc4ad0f00edc4ffcfb5380df1bec4410dc87d158b44f782b"
        )
    }


class Restaurant(_BanglaBuilder):
    """Part of SemEval-2014's restaurant reviews, translated into Bangla by Rahman and Dey (2018)."""

    sources: ClassVar = {
        UNSPLIT: Source(
            _BANGLA, "restaurant/Restaurant.xlsx", "f09008ddf7b21267d43eceba7560e1a4bf2d9b1089bf2dd967cc0aec02a54915"
        )
    }


class Hausa(_Builder):
    """HausaMovieReview's comments, with its authors' polarity for the whole comment. Aspects are model-labelled."""

    BUILDER_CONFIGS: ClassVar = [datasets.BuilderConfig("aspects"), datasets.BuilderConfig("polarity")]
    DEFAULT_CONFIG_NAME = "aspects"
    sources: ClassVar = {
        UNSPLIT: Source(
            _HAUSA, "hausa/HausaMovieReview.csv", "abcf340a41e8e11be3d0d5c2a2deb0abe14611666ec007d84e4b69d51603772e"
        )
    }

    def _rows(self, table: Table) -> list[LabelledRow]:
        return movie_review_rows(table, with_aspects=self.config.name == "aspects")


class AfriSentiHausa(_Builder):
    """AfriSenti's Hausa tweets, with a polarity by native speakers."""

    sources: ClassVar = {
        split: Source(_AFRISENTI, f"afrisenti_hausa/{file}.tsv", checksum)
        for split, file, checksum in (
            ("train", "train", "0a125f4528d1ae86b112ec5d3d66312fcb154883a5a021c6ab913cd2ce877d87"),
            ("validation", "dev", "6f895e66fb732b45fad926315841c41da8fc03dde2aef3a5386183bdcf15221b"),
            ("test", "test", "29b2193808935c459e323b4434f9d1e1968883eed273617f43510b7127a3fa0a"),
        )
    }

    def _arrange(self, splits: dict[str, list[Example]]) -> dict[str, list[Example]]:
        """Only the test file is stripped of handles, links and emoji, which hides its tweets' twins in the others."""

        def stripped(example: Example) -> str:
            return "".join(filter(str.isalpha, re.sub(r"@\w+|https?://\S+", "", example["text"]).lower()))

        tested = set(map(stripped, splits["test"]))
        return {
            name: [one for one in rows if name == "test" or stripped(one) not in tested]
            for name, rows in splits.items()
        }


class SemEval2014(_Builder):
    """The English restaurant reviews of SemEval-2014 Task 4, with its four polarities."""

    sources: ClassVar = {
        split: Source(_SEMEVAL, f"semeval2014/Restaurants_{file}.xml", checksum)
        for split, file, checksum in (
            ("train", "Train_v2", "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5"),
            ("test", "Test_Gold", "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb"),
        )
    }


_BUILDERS: dict[str, tuple[type[_Builder], str | None]] = {
    "cricket": (Cricket, None),
    "restaurant": (Restaurant, None),
    "hausa": (Hausa, "aspects"),
    "hausa-polarity": (Hausa, "polarity"),
    "afrisenti-hausa": (AfriSentiHausa, None),
    "semeval2014": (SemEval2014, None),
}


def build(name: str) -> datasets.DatasetDict:
    """Build a published dataset. Only the download is cached, so that rows are never stale."""
    kind, config_name = _BUILDERS[name]
    bars_were_on = not datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()  # three bars for a second's work
    try:
        with tempfile.TemporaryDirectory() as scratch:
            builder = kind(cache_dir=scratch, config_name=config_name)
            builder.download_and_prepare(download_config=datasets.DownloadConfig(use_etag=False))
            return builder.as_dataset(in_memory=True)
    finally:
        if bars_were_on:
            datasets.enable_progress_bars()
