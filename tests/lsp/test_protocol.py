"""The server as a client with no optional capabilities sees it, byte for byte."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ccdsl.cli import extras, main

PACK = 'use base\n# a\u2028event dash(by runner: creature):\n  text: "*Fast*"\n  say "{foggy}"\n'


def session(tmp_path, *requests, shuts_down=True):
    (tmp_path / "base.ccd").write_text("# one\u2028# two\noption foggy = no\n", "utf-8")
    document = {"uri": (tmp_path / "mine.ccd").as_uri()}
    opened = document | {"languageId": "ccdsl", "version": 1, "text": PACK}
    messages = [
        {"id": "start", "method": "initialize", "params": {"processId": None, "capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
    ]
    for method, *place in requests:
        params = {"textDocument": document}
        if place:
            params["position"] = {"line": place[0], "character": place[1]}
        messages.append({"id": method, "method": f"textDocument/{method}", "params": params})
    messages += [{"id": "end", "method": "shutdown"}] * shuts_down + [{"method": "exit"}]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    data = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([sys.executable, "-m", "ccdsl", "lsp"], input=data, capture_output=True)
    replies = map(json.loads, re.split(rb"Content-Length:.*?\r\n\r\n", done.stdout, flags=re.S)[1:])
    return done, {reply["id"]: reply["result"] for reply in replies if "id" in reply}


@pytest.mark.parametrize(("shuts_down", "status"), [(True, 0), (False, 1)])
def test_the_status_says_whether_shutdown_came_before_exit(tmp_path, shuts_down, status):
    done, _ = session(tmp_path, shuts_down=shuts_down)
    assert (done.returncode, done.stderr) == (status, b"")


def test_a_plain_client_gets_plain_answers_at_its_own_lines(tmp_path):
    requests = [("hover", 1, 11), ("documentSymbol",), ("definition", 3, 10), ("completion", 3, 0)]
    _, results = session(tmp_path, *requests, ("semanticTokens/full",))
    hover = results["hover"]["contents"]
    assert hover["kind"] == "plaintext"
    assert hover["value"].endswith("\n\n*Fast*\n\nDeclared in mine.ccd, line 2.")
    assert "```" not in hover["value"]
    symbol = results["documentSymbol"][0]
    assert (symbol["name"], symbol["kind"]) == ("dash", 13)
    assert symbol["location"]["range"]["start"] == {"line": 1, "character": 4}
    assert results["definition"]["range"]["start"] == {"line": 1, "character": 7}
    assert max(item.get("kind", 0) for item in results["completion"]) <= 18
    # `use`, then the comment, which ends at the line separator, then `event`.
    assert results["semanticTokens/full"]["data"][5:15] == [1, 0, 3, 3, 0, 0, 4, 5, 0, 0]


@pytest.mark.parametrize(
    ("marker", "has_pip", "command"),
    [
        ("pipx_metadata.json", True, "pipx inject ccdsl pygls"),
        ("pyvenv.cfg", True, "python -m pip install pygls"),
        ("pyvenv.cfg", False, "uv pip install --python python pygls"),
    ],
)
def test_the_hint_installs_pygls_where_ccdsl_is(tmp_path, monkeypatch, marker, has_pip, command):
    (tmp_path / "ccdsl").mkdir()
    (tmp_path / "ccdsl" / marker).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "ccdsl"))
    monkeypatch.setattr(sys, "executable", "python")
    monkeypatch.setattr(extras, "find_spec", lambda name: (name == "pip" and has_pip) or None)
    assert f"Run `{command}`." in CliRunner().invoke(main, ["lsp"]).stderr
