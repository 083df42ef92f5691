"""From a click in Chromium until the GM's page has its result, on a crowded table."""

import statistics
import sys
import tempfile
from pathlib import Path

from measuring import HERE, Row, benchmark
from playwright.sync_api import sync_playwright

import ccdsl

sys.path.append(str(HERE.parent))
from web.driving import DESKTOP, PHONE, Server, launch, open_page

LIMIT, CLICKS, HISTORY = 0.1, 11, 5000
PARTY = ["Hildreth", "Osmund", "Ysolde", "Tamsel"]
TIME_A_CLICK = """(button) => new Promise((done) => {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => done((performance.now() - start) / 1000));
  });
  observer.observe(document.querySelector('.log'), {childList: true, subtree: true});
  const start = performance.now();
  button.click();
})"""


def crowded_save(folder):
    with ccdsl.Table("caverns", seed=1) as table:
        table.run("\n".join(f"add {name}" for name in PARTY))
        table.run('add 26 Imp: "Tunnel Imp"\nstart')
        while (length := table.history_length) < HISTORY:
            table.run(f"note Entry {length}" if length % 100 else "next")
        table.save_as(folder / "crowd.ccsave")
    return table.save


def screens(browser, server):
    """Open the GM's page, a shared screen, and a phone for each of the party."""
    sharing = open_page(browser, server.link("share"), DESKTOP, [])
    links = []
    for name in ["Everyone", *PARTY]:
        card = sharing.get_by_label(name, exact=True)
        if name in PARTY:
            card.get_by_role("button", name="Make a link").click()
        links.append(card.get_by_role("link").inner_text())
    sharing.close()
    wide = [open_page(browser, link, DESKTOP, []) for link in (server.link("table"), links[0])]
    return wide + [open_page(browser, link, PHONE, []) for link in links[1:]]


def clicks(page):
    for label in ("Next", "Undo", "Redo", "Auto"):
        button, times = page.get_by_role("button", name=label, exact=True), []
        for _ in range(CLICKS):
            page.wait_for_timeout(400)
            times.append(button.evaluate(TIME_A_CLICK))
        note = f"wall clock, median; slowest {max(times) * 1000:.0f} ms"
        yield Row("the limit", statistics.median(times), LIMIT, within=1, note=note, step=label)


@benchmark("web, 30 creatures, 6 screens")
def crowded_table():
    folder = Path(tempfile.mkdtemp())
    with Server(folder, "--save", crowded_save(folder)) as server, sync_playwright() as playwright:
        yield from clicks(screens(launch(playwright), server)[0])
