"""`ccdsl lsp`: the language server, for editors."""

import os
import sys

import click

from ccdsl.cli.extras import require_library


@click.command("lsp")
# Many editors add this flag unasked, and it names the only way that the server talks.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Serve an editor: mistakes as you type, completion, hover and formatting.

    The editor starts this itself, and speaks the Language Server Protocol to it over standard
    input and output.
    """
    require_library("pygls", "The language server")
    from ccdsl.lsp.server import server  # It needs pygls, which is optional.

    # pygls closes the stream that it is given, and ours is flushed on the way out.
    with open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
    raise click.exceptions.Exit(0 if server.is_shut_down else 1)  # As the protocol asks.
