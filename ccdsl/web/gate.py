"""Who may reach what, and how much. Every request and every message of a socket passes here.

The secret is the first part of the path, and the rest of the site lies under it. Unlike a cookie,
it is then never sent to another program on this computer. A player's secret leads only to the
players' page, the library's own files, and a socket for that page.
"""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable
from functools import lru_cache

import attrs
from nicegui import Client
from starlette.datastructures import Headers, QueryParams
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ccdsl.web.links import Links

PLAYERS_PAGE = "/players"
_SOCKET = "/_nicegui_ws/socket.io/"
_FILES = ("/_nicegui/", "/favicon.ico")
_BURST_SECONDS, _LONGEST_WAIT = 10, 10
_PAGE_COST = 10  # In messages, since a page holds on to memory for a while.
_POLICY_VIOLATION = 1008  # The standard code for closing a socket.
_NOTICE = (
    '<!doctype html><meta name="viewport" content="width=device-width"><title>ccdsl</title>'
    '<meta name="color-scheme" content="light dark">'
    '<p style="font: 1.3rem system-ui; margin: 30vh 2rem; text-align: center">{}</p>'
)


@attrs.frozen
class Limits:
    size: int  # Bytes in a message.
    rate: int  # Messages and requests in a second, from one device.


GM_LIMITS, PLAYER_LIMITS = Limits(1_000_000, 200), Limits(4_000, 30)


@attrs.define
class Pace:
    """Lets a burst through, and then holds a sender to `rate`."""

    rate: int
    _paid_until: float = 0

    def delay(self, now: float, cost: int = 1) -> float:
        """Return the seconds that a message must wait. One that is to be refused costs nothing."""
        paid_until = max(self._paid_until, now) + cost / self.rate
        if (wait := max(paid_until - now - _BURST_SECONDS, 0)) <= _LONGEST_WAIT:
            self._paid_until = paid_until
        return wait

    async def admits(self, cost: int = 1) -> bool:
        if 0 < (wait := self.delay(time.monotonic(), cost)) <= _LONGEST_WAIT:
            await asyncio.sleep(wait)
        return wait <= _LONGEST_WAIT


@lru_cache(maxsize=1000)
def _pace(secret: str, device: str, limits: Limits) -> Pace:
    return Pace(limits.rate)


def secret_of(client: Client) -> str:
    """Return the secret in the link that a page was opened with."""
    return str(client.request.scope["secret"])


@attrs.frozen
class Gate:
    app: ASGIApp
    links: Links
    hosts: frozenset[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        secret, _, rest = scope["path"].removeprefix("/").partition("/")
        path, is_gm, is_socket = f"/{rest}", self.links.is_gm(secret), scope["type"] == "websocket"
        limits, cost = GM_LIMITS if is_gm else PLAYER_LIMITS, 1
        if refusal := self._objection(scope, secret, path, limits):
            return await _refusal(is_socket, *refusal)(scope, receive, send)
        if path == "/" and not is_gm:
            path, cost = PLAYERS_PAGE, _PAGE_COST
        pace = _pace(secret, scope["client"][0], limits)
        if not await pace.admits(cost):
            reason = "Too many requests. Wait a moment, and try again."
            return await _refusal(is_socket, 429, reason)(scope, receive, send)
        if is_socket:
            page = QueryParams(scope["query_string"]).get("client_id")

            def is_allowed(message: Message) -> bool:
                return is_gm or (self._knows(secret) and _is_only_for(page, message))

            receive = _checked(receive, send, pace, is_allowed)
        inner = {"path": f"/{secret}{path}", "root_path": f"/{secret}", "secret": secret}
        return await self.app({**scope, **inner}, receive, send)

    def _knows(self, secret: str) -> bool:
        return self.links.is_gm(secret) or self.links.seat(secret) is not None

    def _objection(
        self, scope: Scope, secret: str, path: str, limits: Limits
    ) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if host.partition(":")[0] not in self.hosts:
            return 403, "This table does not answer to that name."
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return 403, "This table does not answer other sites."
        if not self._knows(secret):
            return 403, "This link is not whole, or has been withdrawn. The GM has the right one."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > limits.size:
            return 413, f"A request may have at most {limits.size:,} bytes, and must say how many."
        if not (self.links.is_gm(secret) or _is_for_players(scope, secret, path)):
            return 403, "That is only for the GM."
        return None


def _refusal(is_socket: bool, status: int, reason: str) -> ASGIApp:
    return WebSocketClose() if is_socket else HTMLResponse(_NOTICE.format(reason), status)


def _is_for_players(scope: Scope, secret: str, path: str) -> bool:
    if scope["type"] == "http":
        return scope["method"] == "GET" and (path == "/" or path.startswith(_FILES))
    # A page from before a restart is unknown. It is let through, to be told to reload.
    pages = map(Client.instances.get, QueryParams(scope["query_string"]).getlist("client_id"))
    return path == _SOCKET and all(secret_of(page) == secret for page in pages if page)


def _is_only_for(page: str | None, message: Message) -> bool:
    """Each Socket.IO event names the page that it is for, and NiceGUI takes its word."""
    text = message.get("text")
    if text is None or len(text.encode()) > PLAYER_LIMITS.size:
        return False
    _, bracket, rest = text.partition("[")
    try:
        parts = json.loads(bracket + rest) if bracket else []
    except (ValueError, RecursionError):
        return False
    return all(part.get("client_id") == page for part in parts if isinstance(part, dict))


def _checked(
    receive: Receive, send: Send, pace: Pace, is_allowed: Callable[[Message], bool]
) -> Receive:
    """Close a socket at the first message that is not allowed."""

    async def checked() -> Message:
        message = await receive()
        if message["type"] != "websocket.receive" or (await pace.admits() and is_allowed(message)):
            return message
        await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

    return checked
