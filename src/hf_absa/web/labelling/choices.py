"""What the person has chosen besides labels: the aspects, and the comments to skip."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ValidationError

from hf_absa.atomic import output_file
from hf_absa.data.aspects import described_aspects
from hf_absa.errors import AbsaError
from hf_absa.web.labelling.label_rows import sorted_pairs
from hf_absa.web.labelling.label_store import LabelStore, signature


class Aspect(BaseModel, frozen=True):
    """`since` is the labels' revision when it was added. Answers up to then did not consider it."""

    name: str
    description: str = ""
    since: int = 0


class _Stored(BaseModel):
    format: Literal[1] = 1
    aspects: list[Aspect] = []
    # What the command has named before. Running it again must not bring back an aspect that was renamed.
    given: dict[str, str] = {}
    skipped: list[str] = []


class Choices:
    """Use it inside the store's `synced`, after `refresh`."""

    def __init__(self, store: LabelStore) -> None:
        self._store, self._path = store, store.folder / "choices.json"
        self._stored = _Stored()
        self._seen: object = None
        self.aspects: tuple[Aspect, ...] = ()

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]

    @property
    def skipped(self) -> list[str]:
        return self._stored.skipped

    def refresh(self) -> None:
        """Read what another copy of the program has chosen, and add the aspects that only the labels file has."""
        if self._seen == (seen := (signature(self._path), self._store.version)):
            return
        if self._path.exists():
            try:
                self._stored = _Stored.model_validate_json(self._path.read_bytes())
            except ValidationError as error:
                raise AbsaError(
                    f"{self._path} is damaged, or from a newer version. Delete it to describe the aspects again: "
                    "the labels are not in it."
                ) from error
        unlisted = self._in_use() - {aspect.name for aspect in self._stored.aspects}
        self.aspects, self._seen = (*self._stored.aspects, *(Aspect(name=name) for name in sorted(unlisted))), seen

    def adopt(self, given: Mapping[str, str]) -> None:
        """Take the aspects that the command names, where they are new."""
        for name, description in given.items():
            if self._stored.given.get(name) != description:
                self._stored.given[name] = description
                known = next((aspect for aspect in self.aspects if aspect.name == name), None)
                self.change(known.name if known else None, name, description or (known.description if known else ""))

    def change(self, old: str | None, typed: str, description: str, merge: bool = False) -> None:
        """Add an aspect, or rename and describe `old`. With `merge`, its labels go to an aspect that exists."""
        try:
            [(name, description)] = described_aspects({typed.strip().rstrip("."): description}).items()
        except AbsaError:
            name = ""
        if not name or any(mark in name for mark in "=|") or name[0] in "+-@":
            raise AbsaError(f"“{typed}” cannot be an aspect's name. Use a word or two, with no commas or signs.")
        aspects = {aspect.name: aspect for aspect in self.aspects}
        if old is not None and old not in aspects:
            raise AbsaError(f"There is no aspect called “{old}” any more.")
        if name != old and (name in aspects) != merge:
            raise AbsaError(f"There is {'no' if merge else 'already an'} aspect called “{name}”.")
        if old is None:
            aspects[name] = Aspect(name=name, description=description, since=self._store.revision)
        elif merge and name != old:
            both = dict.fromkeys(filter(None, [aspects[name].description, aspects.pop(old).description or old]))
            aspects[name] = aspects[name].model_copy(update={"description": ", ".join(both)})
        else:
            aspects[old] = Aspect(name=name, description=description, since=aspects[old].since)
        if old not in (None, name):
            self._relabel(old, name)
        self._save(list(aspects.values()))

    def remove(self, name: str) -> None:
        if name in self._in_use():
            raise AbsaError(f"“{name}” has labels, which would be lost. Merge it into another aspect instead.")
        self._save([aspect for aspect in self.aspects if aspect.name != name])

    def skip(self, key: str, skipped: bool) -> None:
        self._stored.skipped = [one for one in self.skipped if one != key] + [key] * skipped
        self._save(list(self.aspects))

    def _in_use(self) -> set[str]:
        return {aspect for label in self._store.labels.values() for aspect, _ in label.pairs}

    def _relabel(self, old: str | None, new: str) -> None:
        """A comment in which merged aspects differ in polarity keeps both rows."""
        renamed = {
            key: label._replace(
                pairs=sorted_pairs((new if name == old else name, polarity) for name, polarity in label.pairs)
            )
            for key, label in self._store.labels.items()
            if old in dict(label.pairs)
        }
        if renamed:
            self._store.commit(renamed, is_answer=False)

    def _save(self, aspects: list[Aspect]) -> None:
        self._stored.aspects, self._seen = aspects, None
        with output_file(self._path) as file:
            file.write(self._stored.model_dump_json(indent=1).encode())
        self.refresh()
