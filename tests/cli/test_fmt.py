import errno
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli.fmt import command

ROOT = Path(__file__).parents[2]
UNTIDY = b"kind lamp:\n\tglow:number=1 # caf\xc3\xa9\n"
TIDY = b"kind lamp:\n  glow: number = 1  # caf\xc3\xa9\n"


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lamps.ccd").write_bytes(UNTIDY)
    return Path("lamps.ccd")


def fmt(*arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output


def test_a_file_is_tidied_once_and_then_left_untouched(pack):
    assert fmt(pack, "./lamps.ccd") == (0, "Tidied lamps.ccd\n")
    assert pack.read_bytes() == TIDY
    inode = pack.stat().st_ino
    assert fmt(pack) == (0, "1 file is already tidy.\n")
    assert pack.stat().st_ino == inode
    assert os.listdir() == ["lamps.ccd"]


def test_check_only_reports(pack):
    assert fmt("--check", pack) == (1, "Would tidy lamps.ccd\n")
    assert pack.read_bytes() == UNTIDY


@pytest.mark.parametrize(
    ("mark", "ending"), [(b"", b"\r\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r")]
)
def test_line_endings_and_a_byte_order_mark_are_kept(pack, mark, ending):
    pack.write_bytes(mark + UNTIDY.replace(b"\n", ending))
    fmt(pack)
    assert pack.read_bytes() == mark + TIDY.replace(b"\n", ending)
    assert fmt("--check", pack)[0] == 0


def test_permissions_and_links_are_kept(pack):
    pack.chmod(0o640)
    Path("link.ccd").symlink_to(pack)
    fmt("link.ccd")
    assert Path("link.ccd").is_symlink()
    assert (pack.read_bytes(), pack.stat().st_mode & 0o777) == (TIDY, 0o640)


def test_a_folder_is_searched_for_packs_and_scripts(pack):
    for name, data in {
        "a/night.play": b"print   1 + 2",
        "a/notes.txt": b"x=1",
        ".git/b.ccd": UNTIDY,
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(data)
    assert fmt(".") == (0, "Tidied a/night.play\nTidied lamps.ccd\n")
    assert Path("a/night.play").read_text() == "print 1 + 2\n"


def test_a_pack_can_be_named(pack):
    fmt("lamps")
    assert pack.read_bytes() == TIDY


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"kind lamp\n    glow:number\n", r"broken.ccd:1:\d+: .*colon"), (b"# caf\xe9\n", "UTF-8")],
)
def test_a_broken_file_is_left_alone_and_the_rest_are_tidied(pack, data, message):
    Path("broken.ccd").write_bytes(data)
    with pytest.raises(ccdsl.Error, match=message):
        fmt(".")
    assert (Path("broken.ccd").read_bytes(), pack.read_bytes()) == (data, TIDY)


def test_a_full_disk_loses_nothing(pack, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ccdsl.Error, match="No space left"):
        fmt(pack)
    assert (pack.read_bytes(), os.listdir()) == (UNTIDY, ["lamps.ccd"])


def test_a_read_only_file_is_not_replaced(pack, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # No mode is read-only to root.
    with pytest.raises(ccdsl.Error, match="read-only"):
        fmt(pack)
    assert pack.read_bytes() == UNTIDY


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("lamp.ccd", "Did you mean `lamps.ccd`"),
        ("lamp", "no pack called `lamp`"),
        ("notes.txt", "neither a pack nor a script"),
        ("empty", "has no `.ccd` or `.play` files"),
    ],
)
def test_a_wrong_path_is_explained(pack, argument, message):
    Path("notes.txt").touch()
    Path("empty").mkdir()
    with pytest.raises(ccdsl.Error, match=message):
        fmt(argument)


@pytest.mark.parametrize("folder", ["stdlib", "examples"])
def test_what_the_project_ships_is_tidy(folder):
    status, output = fmt("--check", ROOT / folder)
    assert status == 0, output
