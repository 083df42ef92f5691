import json
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli.lsp import command
from ccdsl.dice import MODIFIER_PATTERN
from ccdsl.syntax import KEYWORDS

EXTENSION = Path(__file__).parents[2] / "docs" / "editors" / "vscode"


def read(name):
    return json.loads((EXTENSION / name).read_text(encoding="utf-8"))


def patterns(scope):
    code = read("ccdsl.tmLanguage.json")["repository"]["code"]["patterns"]
    return [pattern["match"] for pattern in code if pattern["name"].startswith(scope)]


def test_the_textmate_grammar_has_exactly_the_parsers_keywords():
    listed = "".join(patterns("keyword.control") + patterns("keyword.other")).replace(r"\b", " ")
    assert sorted(re.findall(r"\w+", listed)) == sorted(KEYWORDS)


def test_the_textmate_grammar_has_the_parsers_dice_modifiers():
    [dice] = patterns("constant.numeric.dice")
    assert MODIFIER_PATTERN in dice


def test_the_extension_names_files_that_are_there():
    package = read("package.json")
    [language], [grammar] = package["contributes"]["languages"], package["contributes"]["grammars"]
    assert (EXTENSION / package["main"]).is_file()
    assert read(language["configuration"])["comments"] == {"lineComment": "#"}
    assert read(grammar["path"])["scopeName"] == grammar["scopeName"]


def test_without_pygls_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    with pytest.raises(ccdsl.Error, match=r"Run `.* pygls`"):
        CliRunner().invoke(command, catch_exceptions=False)
