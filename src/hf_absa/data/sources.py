"""Finding a dataset's original file: in HF_ABSA_DATA_DIR, or at its pinned origin."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from datasets import DownloadManager

from hf_absa.errors import AbsaError

DATA_DIR_VARIABLE = "HF_ABSA_DATA_DIR"


@dataclass(frozen=True)
class Source:
    """The web folder that a file comes from, its place inside the data folder, and its checksum."""

    origin: str
    relative_path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{self.origin}/{Path(self.relative_path).name}"

    @property
    def suffix(self) -> str:
        return Path(self.relative_path).suffix

    def fetch(self, downloader: DownloadManager) -> Path:
        folder = os.environ.get(DATA_DIR_VARIABLE)
        advice = f"Get {self.url}, save it as " + (
            f"{Path(folder, self.relative_path)}, and try again."
            if folder
            else f"FOLDER/{self.relative_path}, and set {DATA_DIR_VARIABLE}=FOLDER."
        )
        if folder and (path := Path(folder, self.relative_path).expanduser()).is_file():
            if not self._is_intact(path):
                raise AbsaError(f"{path} is not the published file: its checksum differs. {advice}")
            return path
        try:
            path = Path(downloader.download(self.url))
        except Exception as error:  # each transport behind `datasets` raises its own kinds
            raise AbsaError(f"Could not download {self.relative_path}. {advice}") from error
        if not self._is_intact(path):
            path.unlink()  # or the cache would serve the bad copy for ever
            raise AbsaError(f"The download of {self.relative_path} has the wrong checksum. {advice}")
        return path

    def _is_intact(self, path: Path) -> bool:
        return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256
