import pytest


@pytest.fixture
def pack(tmp_path):
    """Write homebrew for a game, and return its path."""

    def write(text, game="caverns"):
        (tmp_path / "mine.ccd").write_text(f"use {game}\n{text}\n")
        return tmp_path / "mine.ccd"

    return write
