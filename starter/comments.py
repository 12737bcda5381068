"""Reading the corpus, whose format corpus/README.md describes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

CORPUS = Path(__file__).parents[1] / "corpus" / "comments"
LANGUAGES = ("bn", "bl", "ha", "en")
_POLARITIES = {"-": "negative", "0": "neutral", "+": "positive"}
_OPINION = re.compile(r"\{([^{}|]+)\|([^{}|]+)\|([-0+])\}")


class Stretch(NamedTuple):
    """A part of a comment: an opinion, or the words between two."""

    text: str
    aspect: str | None = None
    polarity: str | None = None


class Comment(NamedTuple):
    language: str
    stretches: list[Stretch]

    @property
    def text(self) -> str:
        return "".join(stretch.text for stretch in self.stretches)


@dataclass(frozen=True)
class Domain:
    """`aspects` maps each name to its description. Each of `other_names` maps it to a synonym or a translation."""

    name: str
    aspects: dict[str, str]
    other_names: list[dict[str, str]]
    comments: list[Comment]


def read_corpus(folder: Path = CORPUS) -> list[Domain]:
    return [read_domain(file) for file in sorted(folder.glob("*.txt"))]


def read_domain(file: Path) -> Domain:
    lines = file.read_text("utf-8").splitlines()
    aspects, *other_names = (_pairs(line) for line in lines if line.startswith("#"))
    comments = []
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            continue
        language, _, marked = line.partition("\t")
        stretches = _stretches(marked)
        is_sound = all(one.aspect in (None, *aspects) and not re.search("[{}]", one.text) for one in stretches)
        if language not in LANGUAGES or not stretches or not is_sound:
            raise ValueError(f"{file.name}, line {number}: an unknown language or aspect, or a stray brace")
        comments.append(Comment(language, stretches))
    return Domain(file.stem, aspects, other_names, comments)


def _pairs(line: str) -> dict[str, str]:
    pairs = (pair.split("=") for pair in line.partition(" ")[2].split(";"))
    return {name.strip(): value.strip() for name, value in pairs}


def _stretches(marked: str) -> list[Stretch]:
    first, *parts = _OPINION.split(marked)
    stretches = [Stretch(first)]
    for start in range(0, len(parts), 4):
        text, aspect, sign, after = parts[start : start + 4]
        stretches += [Stretch(text, aspect, _POLARITIES[sign]), Stretch(after)]
    return [stretch for stretch in stretches if stretch.text]
