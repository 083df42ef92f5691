from playwright.sync_api import expect

from web.driving import type_command


def test_a_command_shows_in_every_tab(play, visit, server):
    page = play("use caverns")
    other = visit(server.link("table"))
    type_command(page, "note The bridge is <b>out</b>")
    expect(other.locator(".log")).to_contain_text("The bridge is <b>out</b>")
