"""Makes the README's picture: `python tests/web/screenshot.py`."""

import io
import tempfile
from pathlib import Path

from driving import DESKTOP, Server, launch, open_page, type_command
from PIL import Image
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
OPENING = "damage 4 to Goblin1\nmultiattack Brenna by Troll2 then next"


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        sync_playwright() as playwright,
        Server(Path(home), ROOT / "examples" / "fifth.play", "--seed=1") as server,
    ):
        page = open_page(launch(playwright), server.first_link, DESKTOP, [])
        type_command(page, OPENING)
        expect(page.locator(".status")).to_contain_text("Maelis's turn")
        page.get_by_role("button", name="Fireball").click()
        form = page.locator(".action-form")
        for name in ("Troll1", "Ogre"):
            form.get_by_role("button", name=name).click()
        expect(form.locator(".forecast")).to_have_count(2)
        page.mouse.move(0, 0)
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    small = picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "table.png", optimize=True)


if __name__ == "__main__":
    main()
