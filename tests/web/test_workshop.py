"""The workshop, in a browser."""

import pytest
from playwright.sync_api import expect

from web.driving import PHONE, Server, type_command

PACK = """\
pack frost
use caverns

# 🧊 takes two units in a browser.
spell "Frost Needle":
  text: "A <b>splinter</b> of ice."
  school: destruction
  ds: 30
  ap: 2
  needs_target: yes
  on effect: deal 1d6 + 2 to target

example "It hurts":
  add Ana: creature(destruction: 10, spells: ["Frost Needle"])
  add Bo: creature(max_hp: 10, agility: 5)
  dice 12 12  1 1  4
  cast "Frost Needle" on Bo by Ana
  expect Bo.hp == 4
"""
STAT_BLOCK = """\
Bog Newt
Small beast, unaligned
Armor Class 12
Hit Points 9 (2d6 + 2)
Speed 20 ft.
STR DEX CON INT WIS CHA
10 (+0) 14 (+2) 12 (+1) 2 (-4) 10 (+0) 4 (-3)
Challenge 1/4 (50 XP)
Actions
Bite. Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) piercing damage.
"""


@pytest.fixture
def pack(tmp_path):
    (path := tmp_path / "frost.ccd").write_text(PACK, "utf-8")
    return path


@pytest.fixture
def page(play, server, pack):
    page = play(f'use "{pack.as_posix()}"')
    page.goto(server.link("workshop"))
    expect(page.get_by_text("Saved, and in play")).to_be_visible()
    return page


def editor(page):
    return page.get_by_label("Pack text")


def retype(page, line, new):
    page.locator(".cm-line", has_text=line).click()
    page.keyboard.press("End")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text(new)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def test_the_thing_under_the_cursor_is_shown_as_it_is_typed(page):
    expect(page.locator(".token-dice")).to_have_text("1d6")
    page.locator(".cm-line", has_text="ds: 30").click()
    beside = page.get_by_label("Under the cursor")
    expect(beside).to_contain_text("A <b>splinter</b> of ice.")
    expect(beside).to_contain_text("Passes")
    expect(beside).to_contain_text("1d6 + 2: mean 5.5")
    expect(beside).to_contain_text("Bo.hp: mean")
    expect(beside.locator("svg")).to_have_count(2)
    expect(beside.locator(".verdict")).to_contain_text("Frost Needle is", timeout=60_000)

    retype(page, "on effect", "on effect: deal 1d6 + 3 to target")
    expect(beside).to_contain_text("Fails")
    retype(page, "school:", "school: destrction")
    expect(page.locator(".marked-error")).to_have_text("destrction")
    expect(page.locator(".problems")).to_contain_text("Did you mean destruction?")

    retype(page, "school:", "school: ")
    page.keyboard.type("resto")
    page.get_by_role("option", name="restoration").click()
    expect(editor(page)).to_contain_text("school: restoration")
    expect(page.locator(".problems")).to_be_empty()


def test_saving_reloads_the_game_unless_the_edit_is_broken(page, pack, server, visit):
    retype(page, "ds: 30", "ds: 31")
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Reloaded frost")).to_be_visible()
    assert pack.read_text("utf-8") == PACK.replace("ds: 30", "ds: 31")

    retype(page, "ds: 31", "ds: 32 +")
    click(page, "Save")
    expect(page.get_by_text("Saved, but the old rules still run")).to_be_visible()
    assert "ds: 32 +" in pack.read_text("utf-8")
    table = visit(server.link("table"))
    type_command(table, 'print 1000 + "Frost Needle".ds')
    expect(table.get_by_role("log").get_by_text("1031", exact=True)).to_be_visible()


def test_neither_unsaved_text_nor_another_editors_work_is_lost(page, pack):
    pack.write_text(PACK.replace("ap: 2", "ap: 3"), "utf-8")
    expect(editor(page)).to_contain_text("ap: 3")

    retype(page, "ds: 30", "ds: 25")
    pack.write_text(theirs := PACK.replace("ap: 2", "ap: 1"), "utf-8")
    page.reload()
    expect(editor(page)).to_contain_text("ds: 25")
    expect(page.get_by_text("Changed elsewhere too")).to_be_visible()
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("-  ap: 1")
    assert pack.read_text("utf-8") == theirs

    click(page, "Overwrite it with mine")
    expect(page.get_by_text("Saved, and in play")).to_be_visible()
    assert pack.read_text("utf-8") == PACK.replace("ap: 2", "ap: 3").replace("ds: 30", "ds: 25")


def test_a_game_without_a_pack_gets_one_on_a_phone(tmp_path, visit):
    with Server(tmp_path, "fifth") as server:
        page = visit(server.link("workshop"), PHONE)
        click(page, "Start something new")
        page.get_by_label("Name", exact=True).fill("Mire Bolt")
        click(page, "Create")
        expect(editor(page)).to_contain_text('"Mire Bolt":')

        click(page, "Import")
        page.get_by_label("Paste one or more").fill(STAT_BLOCK)
        click(page, "Import")
        click(page, "Done")
        click(page, "Save")
        expect(page.get_by_text("Reloaded homebrew")).to_be_visible()
        assert '"Bog Newt"' in (tmp_path / "homebrew.ccd").read_text("utf-8")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

        with page.context.expect_page(timeout=60_000) as opened:
            page.get_by_role("link", name="Handbook").click()
        expect(opened.value.locator("main")).to_contain_text("Mire Bolt")
        page.close()
