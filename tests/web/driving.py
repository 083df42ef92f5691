"""Starting `ccdsl web` and Chromium. Run as a script, it makes sure that there is a Chromium."""

import os
import re
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Error, expect, sync_playwright

import ccdsl

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
expect.set_options(timeout=20_000)


def on_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=on_path(), args=["--disable-gpu"])


def open_page(browser, link, size, problems, **options):
    page = browser.new_context(viewport=size, reduced_motion="reduce", **options).new_page()
    page.on("pageerror", lambda error: problems.append(str(error)))
    own = (urljoin(link, "/"), "data:", "blob:")
    page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
    page.goto(link)
    page.wait_for_function("window.did_handshake")
    return page


def type_command(page, command):
    field = page.get_by_label("Command", exact=True)
    field.fill(command)
    field.press("Enter")


class Server:
    """`ccdsl web ARGUMENTS`, run in `folder`, which is also its home."""

    def __init__(self, folder, *arguments, port=0):
        self.folder, self.errors = folder, folder / "stderr.txt"
        command = [sys.executable, "-m", "ccdsl", "web", "--no-browser", f"--port={port}"]
        # NiceGUI behaves differently if it thinks that it is running inside pytest.
        env = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)],
                cwd=folder,
                env=env | {"CCDSL_HOME": str(folder)},
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        found = re.search(r"http://\S+:(\d+)/\S*", self.process.stdout.readline())
        assert found, self.errors.read_text()
        self.first_link, self.port = found[0], int(found[1])

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.communicate()
        assert "Traceback" not in self.errors.read_text(), self.errors.read_text()

    def link(self, page=""):
        return urljoin(self.first_link, page or ".")

    def load(self, page, commands, folder):
        """Have the GM's page load a new game, set up by these commands."""
        save = folder / f"{uuid.uuid4().hex[:8]}.ccsave"
        (script := save.with_suffix(".play")).write_text(commands, "utf-8")
        with ccdsl.Table(seed=1, save=save) as table:
            table.run_file(script)
        if (cancel := page.get_by_role("button", name="Cancel", exact=True)).count():
            cancel.click()  # The test before this one left a question open.
            expect(cancel).to_have_count(0)
        type_command(page, f'load "{save.as_posix()}"')
        expect(page.locator(".log")).to_contain_text(f"Loaded {save.name}")


def install_chromium():
    """Use the one on PATH, or else Playwright's download, or else Debian's package."""
    with sync_playwright() as playwright:
        if on_path() or Path(playwright.chromium.executable_path).exists():
            return
    root = [] if hasattr(os, "geteuid") and os.geteuid() == 0 else ["sudo"]
    if subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"]) == 0:
        with sync_playwright() as playwright, suppress(Error):  # It may lack system libraries.
            launch(playwright).close()
            return
    if not shutil.which("apt-get"):
        sys.exit("The browser tests need Chromium. Install it, so that it is on PATH.")
    subprocess.check_call([*root, "apt-get", "update", "-qq"])
    subprocess.check_call([*root, "apt-get", "install", "-qq", "-y", "chromium"])


if __name__ == "__main__":
    install_chromium()
