import pytest

from ccdsl.errors import Error
from ccdsl.limits import MAX_PACK_BYTES
from ccdsl.syntax import read_source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_ordinary_files(tmp_path, encoding, newline):
    path = tmp_path / "my pack.ccd"
    path.write_bytes(f"épée{newline}b{newline}".encode(encoding))
    assert read_source(path).text == "épée\nb\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("use a".encode("utf-16"), "UTF-16"),
        ("use a".encode("utf-16-le"), "UTF-16"),
        ("use a".encode("utf-16-be"), "UTF-16"),
        ("\n# épée".encode("latin-1"), "line 2"),
        (rb"{\rtf1 use a}", "RTF"),
        (b"PK\x03\x04", "word processor"),
    ],
)
def test_other_forms_say_how_to_resave(tmp_path, data, cause):
    path = tmp_path / "a.ccd"
    path.write_bytes(data)
    with pytest.raises(Error, match=f"(?s){cause}.*Save As"):
        read_source(path)


def test_missing_file_and_folder(tmp_path):
    (tmp_path / "marsh.ccd.txt").touch()
    with pytest.raises(Error, match=r"`marsh\.ccd\.txt` ends in `\.txt`"):
        read_source(tmp_path / "marsh.ccd")
    with pytest.raises(Error, match="is a folder"):
        read_source(tmp_path)


def test_size_limit(tmp_path):
    path = tmp_path / "a.ccd"
    path.write_bytes(b"#" * MAX_PACK_BYTES)
    assert len(read_source(path).text) == MAX_PACK_BYTES
    path.write_bytes(b"#" * (MAX_PACK_BYTES + 1))
    with pytest.raises(Error, match="larger than 10 MB"):
        read_source(path)
