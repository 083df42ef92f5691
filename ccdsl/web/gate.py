"""Who may reach what. Every request passes here first, the socket's too.

The secret is the first part of the path, and the rest of the site lies under it. Unlike a cookie,
it is then never sent to another program on this computer.
"""

from __future__ import annotations

import secrets
from contextlib import suppress
from urllib.parse import urlsplit

import attrs
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ccdsl.saves import autosave

LOOPBACK = "127.0.0.1"
_SECRET_BYTES = 18


def kept_secret() -> str:
    """Return the GM's secret. It is kept, so that open pages come back after a restart."""
    file, secret = autosave.folder() / "web-secret", secrets.token_urlsafe(_SECRET_BYTES)
    with suppress(OSError):  # With nowhere to keep it, it lasts for this run.
        if file.exists() and len(kept := file.read_text("ascii", "ignore")) == len(secret):
            return kept
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_text(secret, "ascii")
    return secret


@attrs.frozen
class Gate:
    app: ASGIApp
    secret: str
    hosts: frozenset[str] = frozenset({LOOPBACK, "localhost"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif reason := self._objection(scope):
            refusal = (
                PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose()
            )
            await refusal(scope, receive, send)
        else:
            await self.app({**scope, "root_path": f"/{self.secret}"}, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if host.partition(":")[0] not in self.hosts:
            return "This table does not answer to that name."
        if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
            return "This table does not answer other sites."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), self.secret.encode()):
            return "Open the whole link that `ccdsl web` printed."
        return None
