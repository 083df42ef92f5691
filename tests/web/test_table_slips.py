"""Slips that the pages must not invite."""

import re

from playwright.sync_api import expect

import ccdsl
from ccdsl.web.workshop import templates
from web.driving import PHONE

FIGHT = "use fifth\nadd Maelis\nadd 6 Goblin\ndamage 20 to Goblin1\n"


def test_a_search_typed_before_its_dialog_opens_sets_off_no_shortcuts(play):
    page = play(FIGHT)
    page.get_by_label("Command", exact=True).blur()
    page.evaluate("""() => {
      for (const key of 'as') document.body.dispatchEvent(
        new KeyboardEvent('keydown', {key, bubbles: true}));
    }""")
    expect(page.get_by_role("textbox", name="Search")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".q-dialog")).to_have_count(0)
    expect(page.locator(".status")).to_have_text("No encounter is running")
    page.keyboard.press("s")
    expect(page.locator(".status")).to_contain_text("Round 1")


def test_a_phone_shows_the_whole_form_and_who_is_out(play):
    page = play(FIGHT, size=PHONE)
    page.get_by_role("button", name="Dagger").click()
    form = page.locator(".action-form")
    expect(form.get_by_role("button", name="Do it", exact=True)).to_be_in_viewport(ratio=1)
    expect(form.locator(".out")).to_have_text(["Goblin1"])


def test_a_blank_thing_takes_no_other_things_text():
    written = templates.template(ccdsl.Table("fifth").game.ruleset, "weapon", "Frost Axe")
    fields = re.findall(r"^  (\w+):", written, re.MULTILINE)
    assert "damage" in fields
    assert "sort" not in fields
