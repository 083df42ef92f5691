"""`book -o` and `balance --html` replace their own earlier output, and nothing else."""

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import balance, book

RUNS = {
    "book.md": lambda path: (book.command, ["caves", "-o", str(path)]),
    "book.html": lambda path: (book.command, ["caves", "-o", str(path)]),
    "balance.html": lambda path: (balance.command, ["caves", "--html", str(path)]),
}


def write(sort, path):
    assert CliRunner().invoke(*RUNS[sort](path), catch_exceptions=False).exit_code == 0


@pytest.mark.parametrize("sort", RUNS)
def test_only_an_unedited_page_is_replaced(sort, tmp_path):
    path = tmp_path / sort
    write(sort, path)
    page = path.read_bytes()
    path.write_bytes(page.replace(b"\n", b"\r\n"))
    write(sort, path)
    assert path.read_bytes() == page
    for own, problem in ((b"My notes\n", "not written"), (page + b"My notes\n", "edited")):
        path.write_bytes(own)
        with pytest.raises(ccdsl.Error, match=problem):
            write(sort, path)
        assert path.read_bytes() == own


def test_a_report_does_not_replace_a_handbook(tmp_path):
    write("book.html", tmp_path / "page.html")
    with pytest.raises(ccdsl.Error, match="not written by `ccdsl balance`"):
        write("balance.html", tmp_path / "page.html")
