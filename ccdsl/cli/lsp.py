"""`ccdsl lsp`: the language server, for editors."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from ccdsl.errors import mistake


@click.command("lsp")
# Many editors add this flag unasked, and it names the only way that the server talks.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Serve an editor: mistakes as you type, completion, hover and formatting.

    The editor starts this itself, and speaks the Language Server Protocol to it over standard
    input and output.
    """
    if find_spec("pygls") is None:
        quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        hint = f"Run `{quoted([*_installer(), 'pygls'])}`."
        raise mistake("The language server needs pygls, which is not installed.", hint)
    from ccdsl.lsp.server import server  # It needs pygls, which is optional.

    # pygls closes the stream that it is given, and ours is flushed on the way out.
    with open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
    raise click.exceptions.Exit(0 if server.is_shut_down else 1)  # As the protocol asks.


def _installer() -> list[str]:
    """Return the command that adds a package to the environment that this program runs in."""
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        return ["pipx", "inject", environment.name]
    if find_spec("pip") is None:  # uv makes its environments without pip.
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
