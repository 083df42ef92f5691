"""Starting the server, and the list of its pages."""

from __future__ import annotations

import errno
import socket
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from ccdsl.errors import mistake
from ccdsl.repl.opening import Arguments
from ccdsl.web import start_page
from ccdsl.web.game import SharedGame
from ccdsl.web.gate import LOOPBACK, Gate, kept_secret
from ccdsl.web.table import page as table_page

USUAL_PORT = 8020
_RECONNECT_SECONDS = 30
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<path d="M16 1l13 7.500v15L16 31 3 23.500v-15z" fill="#1f6f66"/>'
    '<path d="M16 8l8 14H8z" fill="#fff"/></svg>'
)


def _add_pages(game: SharedGame) -> None:
    start_page.add(game)
    table_page.add(game)


def serve(
    arguments: Arguments,
    port: int | None,
    share: bool,
    opens_browser: bool,
    tell: Callable[[str], None],
) -> None:
    """Serve until interrupted. `tell` prints a line."""
    with _listening(LOOPBACK, port) as listener, closing(SharedGame()) as game:
        if arguments.packs or arguments.script or arguments.save:
            game.resume_or_open(arguments)
        _add_pages(game)
        secret, site = kept_secret(), FastAPI(openapi_url=None)
        link = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{secret}/"
        link += "table" if game.is_open else ""
        ui.run_with(
            site,
            title="ccdsl",
            favicon=_ICON,
            dark=None,
            language="en-US",
            tailwind=False,
            binding_refresh_interval=None,
            reconnect_timeout=_RECONNECT_SECONDS,
            gzip_middleware_factory=None,
            show_welcome_message=False,
        )

        def greet() -> None:
            tell(f"The GM's table is at {link}")
            tell("Keep that link to yourself. Ctrl-C stops; every command is saved.")
            if opens_browser:
                webbrowser.open(link)

        app.on_startup(greet)
        config = uvicorn.Config(
            Gate(site, secret), log_level="warning", timeout_graceful_shutdown=1
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(address: str, port: int | None) -> socket.socket:
    """Take the port that was asked for; or else the usual one, or failing that any."""
    try:
        return socket.create_server((address, USUAL_PORT if port is None else port))
    except OSError as failure:
        if port is None:
            return socket.create_server((address, 0))
        reason = "is in use" if failure.errno == errno.EADDRINUSE else "cannot be used"
        hint = "Give another with `--port`, or leave that out to have one picked."
        raise mistake(f"Port {port} {reason}.", hint) from None
