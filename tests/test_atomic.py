import errno
import os
import stat
from pathlib import Path

import pytest

from hf_absa import AbsaError
from hf_absa.atomic import check_output_file, output_file


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def test_a_file_is_replaced_only_on_request(old):
    with pytest.raises(AbsaError, match=r"out.csv already exists.*overwrite=True"):
        check_output_file(old, [".csv"], [], overwrite=False)
    check_output_file(old, [".csv"], [Path(__file__)], overwrite=True)


def test_an_input_is_never_replaced(old):
    with pytest.raises(AbsaError, match="is the input file"):
        check_output_file(old, [".csv"], [Path(__file__), old.parent / ".." / old.parent.name / old.name], True)


@pytest.mark.skipif(os.name == "nt", reason="there the file has a name until it is closed")
def test_an_unfinished_result_has_no_name_for_a_kill_to_leave(old):
    old.chmod(0o600)
    with output_file(old, overwrite=True) as file:
        file.write(b"new")
        file.flush()
        assert contents(old.parent) == {"out.csv": "old"}
    assert contents(old.parent) == {"out.csv": "new"}
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


def test_a_full_disk_is_named(old):
    with pytest.raises(AbsaError, match=r"out.csv: No space left"), output_file(old, overwrite=True):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert contents(old.parent) == {"out.csv": "old"}


def test_a_file_that_is_open_in_excel_does_not_lose_the_result(old, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", locked)
    (old.parent / "out-2.csv").write_text("other")
    with pytest.raises(AbsaError, match=r"open in Excel.*out-3.csv"), output_file(old, overwrite=True) as file:
        file.write(b"new")
    assert contents(old.parent) == {"out.csv": "old", "out-2.csv": "other", "out-3.csv": "new"}


def test_a_file_that_appears_meanwhile_is_kept(old):
    with pytest.raises(AbsaError, match=r"appeared.*out-2.csv"), output_file(old, overwrite=False) as file:
        file.write(b"new")
    assert contents(old.parent) == {"out.csv": "old", "out-2.csv": "new"}
