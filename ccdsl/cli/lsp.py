"""`ccdsl lsp`: the language server, for editors."""

from importlib.util import find_spec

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
        hint = "Install ccdsl again with its `lsp` extra, or run `pip install pygls` where it is."
        raise mistake("The language server needs pygls, which is not installed.", hint)
    from ccdsl.lsp.server import server

    server.start_io()
