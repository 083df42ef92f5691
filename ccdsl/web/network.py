"""The addresses and the port that the server listens on."""

from __future__ import annotations

import errno
import re
import socket
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address

import ifaddr

from ccdsl.errors import mistake

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8020
_VIRTUAL = re.compile(r"docker|^br-|bridge|veth|vir|vbox|vmnet|vmware|tun|tap|^wg|vpn", re.I)


def local_addresses(adapters: Iterable[ifaddr.Adapter]) -> list[str]:
    """Return the machine's addresses on local networks, the likeliest to reach a phone first.

    A public address is used only if there is no private one, as on some campuses.
    """
    found = [
        (bool(_VIRTUAL.search(adapter.nice_name)), IPv4Address(each.ip))
        for adapter in adapters
        for each in adapter.ips
        if each.is_IPv4
    ]
    found = [(virtual, ip) for virtual, ip in found if not (ip.is_loopback or ip.is_link_local)]
    real = [ip for is_virtual, ip in found if not is_virtual] or [ip for _, ip in found]
    chosen = [ip for ip in real if ip.is_private] or real
    return [str(ip) for ip in sorted(set(chosen), reverse=True)]  # Homes mostly use 192.168.


def listening(addresses: Sequence[str], port: int | None, stack: ExitStack) -> list[socket.socket]:
    """Listen on one port at loopback and at each of `addresses` that is up."""
    first = stack.enter_context(_on_loopback(port))
    sockets, port = [first], first.getsockname()[1]
    for address in addresses:
        with suppress(OSError):  # An adapter that is switched off may still have an address.
            sockets.append(stack.enter_context(socket.create_server((address, port))))
    return sockets


def _on_loopback(port: int | None) -> socket.socket:
    """Take the port that was asked for; or else the usual one, or failing that any."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as failure:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        reason = "is in use" if failure.errno == errno.EADDRINUSE else "cannot be used"
        hint = "Give another with `--port`, or leave that out to have one picked."
        raise mistake(f"Port {port} {reason}.", hint) from None
