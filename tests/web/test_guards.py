"""Secrets, limits, addresses, and coming back after the server has gone."""

import http.client
import sys
from urllib.parse import urlsplit

import ifaddr
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import ccdsl
from ccdsl.cli.extras import require_library
from ccdsl.repl.opening import Arguments
from ccdsl.web import network
from ccdsl.web.gate import Pace
from ccdsl.web.links import WATCHING, Links, Seat
from ccdsl.web.server import serve
from web.driving import Server, type_command


def status(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def socket_of(server, secret, **options):
    path = f"/{secret}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    return connect(f"ws://127.0.0.1:{server.port}{path}", proxy=None, **options)


def test_a_page_needs_the_secret_and_its_own_host_and_origin(server):
    table = urlsplit(server.link("table")).path
    assert status(server, table) == 200
    assert status(server, "/") == status(server, "/table") == status(server, "/x/table") == 403
    assert status(server, table, Host="other.invalid") == 403
    assert status(server, table, Origin="http://other.invalid") == 403
    assert status(server, table, **{"Content-Length": "1000001"}) == 413


def test_a_socket_needs_the_same_and_closes_at_a_long_message(server):
    links = Links(next(server.folder.rglob("web-links.json")))
    for secret, options in (("x", {}), (links.gm, {"origin": "http://other.invalid"})):
        with pytest.raises(InvalidStatus, match="403"), socket_of(server, secret, **options):
            pass
    with socket_of(server, links.secret(WATCHING)) as socket:
        assert "sid" in socket.recv()
        socket.send("3" * 4001)
        with pytest.raises(ConnectionClosed, match="1008"):
            socket.recv()


def test_a_flood_is_slowed_and_then_refused_until_it_stops():
    pace = Pace(rate=4)
    waits = [pace.delay(100) for _ in range(200)]
    assert waits[:42] == [0] * 40 + [0.25, 0.5]
    assert set(waits[80:]) == {10.25}
    assert pace.delay(120) == 0


def test_links_outlast_the_server_and_a_withdrawn_one_never_returns(tmp_path):
    links, ana = Links(tmp_path / "links"), Seat("a.ccsave", "Ana")
    links.hand_out(ana)
    secret = links.secret(ana)
    links.move("a.ccsave", "b.ccsave")
    again, ana = Links(tmp_path / "links"), Seat("b.ccsave", "Ana")
    assert (again.gm, again.seat(secret)) == (links.gm, ana)
    again.withdraw(ana)
    again.hand_out(ana)
    links.hand_out(Seat("c.ccsave", "Bo"))  # Another table, which knew the withdrawn link.
    assert Links(tmp_path / "links").seat(secret) is None


def test_the_shared_address_is_the_one_that_a_phone_can_reach():
    def addresses(**ips):
        return network.local_addresses(
            ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in ips.items()
        )

    assert addresses(lo="127.0.0.1", eth0="169.254.1.1") == []
    assert addresses(docker0="172.17.0.1", eth0="10.0.0.2", wlan0="192.168.1.5") == [
        "192.168.1.5",
        "10.0.0.2",
    ]


def test_a_port_in_use_a_held_save_and_a_missing_extra_are_explained(server, tmp_path):
    with pytest.raises(ccdsl.Error, match=f"Port {server.port} is in use"):
        serve(Arguments([], None, None, None), server.port, False, False, print)
    held = pytest.raises(ccdsl.Error, match=r"held\.ccsave.* (open|in use)")
    with ccdsl.Table(save=tmp_path / "held.ccsave") as table, held:
        serve(Arguments([], None, table.save, None), 0, False, False, print)
    with pytest.raises(ccdsl.Error, match=r"(?s)needs absent_library.*install"):
        require_library("absent_library", "The table in a browser")


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a second loopback address.")
def test_a_shared_table_says_when_it_is_cut_off_and_comes_back(tmp_path, visit, monkeypatch):
    # Loopback stands in for the local network.
    (tmp_path / "sitecustomize.py").write_text(
        "from ccdsl.web import network\nnetwork.local_addresses = lambda _: ['127.0.0.2']\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    arguments = "caverns", "--share", "--save", "night.ccsave"
    with Server(tmp_path, *arguments) as first:
        _, invitation, *code = (first.process.stdout.readline() for _ in range(8))
        assert f"http://127.0.0.2:{first.port}/" in invitation
        assert "█" in code[0]
        gm, watcher = visit(first.first_link), visit(invitation.split()[-1])
        type_command(gm, "add Osmund")
        expect(watcher.locator(".order")).to_contain_text("Osmund")
    for page in (gm, watcher):
        expect(page.get_by_text("Cut off from the table")).to_be_visible()
    with Server(tmp_path, *arguments, port=first.port):
        for page in (gm, watcher):
            expect(page.get_by_text("Cut off from the table")).to_be_hidden()
            expect(page.locator(".order")).to_contain_text("Osmund")
