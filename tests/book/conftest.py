import pytest
from book import village


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Run each test in a folder that holds the made-up game and its house rules."""
    monkeypatch.chdir(tmp_path)
    village.write(tmp_path)
    return tmp_path
