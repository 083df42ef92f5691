import sys

import pytest

from ccdsl.cache import cached


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CCDSL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_entries_are_kept_by_key_and_version(folder):
    assert cached("test", "a", lambda: b"first") == b"first"
    assert cached("test", "a", lambda: b"second") == b"first"
    assert cached("test", "b", lambda: b"third") == b"third"
    assert cached("test", "a", lambda: b"fourth", version="other") == b"fourth"


def test_a_damaged_entry_is_made_again(folder):
    cached("test", "a", lambda: b"first")
    (entry,) = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cached("test", "a", lambda: b"second") == b"second"


def test_a_folder_that_cannot_be_made_costs_only_time(folder):
    folder.write_text("in the way")
    assert cached("test", "a", lambda: b"first") == b"first"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_private_entries_are_trusted(folder):
    cached("test", "a", lambda: b"first")
    assert folder.stat().st_mode & 0o777 == 0o700
    (entry,) = folder.iterdir()
    entry.chmod(0o666)
    assert cached("test", "a", lambda: b"second") == b"second"
