"""One browser and one server for all the tests here. Each test loads a game of its own."""

import pytest
from playwright.sync_api import sync_playwright

from web.driving import DESKTOP, Server, launch, open_page


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("web"), "caverns") as server:
        yield server


@pytest.fixture
def visit(browser):
    """Open a link in a new window. A script error, or a request elsewhere, fails the test."""
    pages, problems = [], []

    def visit(link, size=DESKTOP, **options):
        pages.append(open_page(browser, link, size, problems, **options))
        return pages[-1]

    yield visit
    for page in pages:
        page.context.close()
    assert problems == []


@pytest.fixture
def play(server, visit, tmp_path):
    """Set up a game with these commands on the shared server, and return the GM's page."""

    def play(commands, size=DESKTOP, **options):
        page = visit(server.link("table"), **options)
        server.load(page, commands, tmp_path)
        page.set_viewport_size(size)
        return page

    return play
