"""From a file's bytes to its lines."""

from collections.abc import Iterator
from pathlib import Path

import webencodings

from hf_absa.errors import AbsaError


def decoded_lines(path: Path, source: str) -> Iterator[str]:
    """Yield the lines of UTF-8, or of whichever Unicode encoding a byte-order mark names."""
    with path.open("rb") as file:
        encoding = webencodings.decode(file.read(3), "utf-8")[1].codec_info.name
    number = 0
    try:
        with path.open(encoding=encoding, newline="") as lines:
            for number, line in enumerate(lines, 1):
                yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeDecodeError as error:
        number += error.object[: error.start].count(b"\n") + 1
        form = "'CSV UTF-8' or xlsx" if path.suffix.lower() == ".csv" else "UTF-8"
        raise AbsaError(f"{source}, line {number}: not Unicode text. Save the file as {form}.") from error
