"""The GM's table, played in a browser on a made-up game, so that nothing can be built in."""

import re

import pytest
from playwright.sync_api import expect

from web.driving import DESKTOP, PHONE, Server, type_command

PACK = """
kind sling:
  sting: number = 2
sling "Snow Sling":
  sting: 4
enum lane: left, right
change kind condition:
  text: text = ""
kind creature:
  side: friends
  warmth: number = 10
  stock: number = 1
  slings: list of sling = ["Snow Sling"]
  define health = warmth
  define full_health = 10
  define out = warmth <= 0
  tactics:
    if stock > 0: pelt enemies.first
    else: chill 1d6 to enemies.first
creature Yeti:
  side: foes
turn order: highest stock
condition Soaked:
  text: "Wet through."
event chill(amount: number, to target: creature):
  target.warmth -= amount
action pelt(target: creature, by thrower: creature, with tool: sling = thrower.slings.first):
  require thrower.stock > 0 else "{thrower} has no snow"
  thrower.stock -= 1
  if 1d4 > 1: chill tool.sting to target
action scheme(by planner: creature):
  choose way from [left, right]
  choose 2 pals from creatures
  allot 3 shares among [left, right]
  may cheer "Cheer?" default no: say "{planner} goes {way} with {pals}, {shares[right]} right"
action shiver(target: creature, by doer: creature):
  require target == doer else "That is for oneself"
action rest(hours: number, by sleeper: creature):
  sleeper.stock += hours
"""
FIGHT = 'use "snow.ccd"\nadd Ana: creature(stock: 2)\nadd 2 Yeti\nstart\n'


@pytest.fixture(autouse=True)
def pack(tmp_path):
    (tmp_path / "snow.ccd").write_text(PACK)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.locator(".card", has_text=name)


def expect_logged(page, command):
    expect(page.locator(".log .command").last).to_have_text(command)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_three_clicks_with_exact_odds(play, size):
    page = play(FIGHT, size)
    button(page, "Snow Sling").click()
    form = page.locator(".action-form")
    button(form, "Yeti2").click()
    # Three faces of four take 4 warmth.
    expect(form.locator(".figure")).to_have_text(["75% to hurt", "3 health lost on average"])
    button(page, "Do it").click()
    expect_logged(page, 'pelt Yeti2 by Ana with "Snow Sling"')
    expect(page.locator(".log")).to_contain_text("Ana rolls 1d4")
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


def test_what_is_refused_is_greyed_with_its_reason(play):
    page = play(FIGHT + "set Ana.stock = 0")
    expect(page.locator(".move.refused")).to_have_text(re.compile("Snow Sling.*Ana has no snow"))
    button(page, "Snow Sling").click()
    expect(page.locator(".action-form")).to_be_visible()
    card(page, "Yeti1").click()
    expect(button(page, "Do it")).to_be_disabled()
    button(page, "Do it anyway").click()
    expect_logged(page, 'pelt Yeti1 by Ana with "Snow Sling" anyway')
    page.locator(".log .why-mark").last.click()
    expect(page.locator(".why").last).to_contain_text("Ana has no snow")


def test_quick_changes_conditions_timers_and_the_bench(play):
    page = play(FIGHT)
    card(page, "Yeti1").click()
    expect(page.locator(".head .title")).to_have_text("Yeti1")
    page.get_by_label("Amount").fill("3")
    button(page, "Chill").click()
    expect(card(page, "Yeti1")).to_contain_text("7/10")
    button(page, "Condition").click()
    button(page, "2 rounds").click()
    button(page, "Soaked").click()
    expect_logged(page, "give Soaked to Yeti1 for 2 rounds")
    button(page, "End Yeti1's Soaked").click()
    expect(card(page, "Yeti1")).not_to_contain_text("Soaked")
    button(page, "Condition").click()
    page.get_by_label("Search").fill('<i>"{marked}"')
    page.get_by_label("Search").press("Enter")
    expect(card(page, "Yeti1")).to_contain_text('<i>"{marked}"')
    button(page, 'Take away <i>"{marked}"').click()
    expect(card(page, "Yeti1")).not_to_contain_text("marked")
    button(page, "Bench Yeti1").click()
    expect(page.locator(".bench .card")).to_contain_text("Yeti1")
    button(page, "Undo").click()
    expect(page.locator(".bench .card")).to_have_count(0)


def test_a_figure_on_the_sheet_can_be_edited(play):
    page = play(FIGHT)
    button(page, "Sheet").click()
    warmth = page.get_by_label("Warmth", exact=True)
    warmth.fill("4")
    warmth.press("Tab")
    expect_logged(page, "set Ana.warmth = 4")
    warmth.fill("lots")
    warmth.press("Tab")
    expect(page.locator(".complaint")).to_contain_text("lots")
    expect(warmth).to_have_value("4")
    button(page, "Undo").click()
    expect(warmth).to_have_value("10")


def test_adding_resting_and_the_turn_controls(play):
    page = play('use "snow.ccd"\nadd Ana: creature(stock: 2)')
    button(page, "Rest all").click()
    page.get_by_label("Hours").fill("8")
    button(page, "Do it").click()
    expect_logged(page, "rest 8 by all friends")
    button(page, "Add").click()
    page.get_by_label("Count").fill("3")
    page.get_by_label("Search").fill("yet")
    button(page, "Add Yeti").click()
    expect(page.locator(".card")).to_have_count(4)
    page.keyboard.press("Escape")
    button(page, "Start").click()
    button(page, "Next").dblclick()
    button(page, "Auto").click()
    expect_logged(page, "auto")
    expect(page.locator(".card[aria-current=true]")).to_contain_text("Yeti2")
    button(page, "Finish").click()
    expect(button(page, "Start")).to_be_visible()


def test_each_form_of_choice_and_real_dice(play):
    page = play(FIGHT + "real dice for Ana", PHONE)
    button(page, "Scheme").click()
    button(page, "Do it").click()
    question = page.locator(".question")
    for name in ("right", "Ana", "Yeti2", "Done"):
        button(question, name).click()
    question.get_by_label("left").fill("1")
    question.get_by_label("right").fill("2")
    button(question, "Done").click()
    button(question, "Yes").click()
    expect(page.locator(".latest")).to_contain_text("Ana goes right with Ana, Yeti2, 2 right")
    for name in ("Snow Sling", "Yeti1", "Do it", "4", "Order"):
        button(page, name).click()
    expect(card(page, "Yeti1")).to_contain_text("6/10")


def test_a_turn_by_keyboard_alone(play):
    page = play(FIGHT)
    type_command(page, "dice 4")
    expect_logged(page, "dice 4")
    for key, focused in [
        ("Escape", "body:not(:focus-within)"),
        ("m", ".move:focus"),
        ("Enter", ".targets .button:focus"),
        ("Enter", ".primary:focus"),
        ("Enter", ".move:focus"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(focused)).to_have_count(1)
    page.keyboard.press("n")
    expect(page.locator(".card[aria-current=true]")).to_contain_text(re.compile("Yeti1.*6/10"))


def test_the_command_line_completes_recalls_and_explains(play):
    page = play(FIGHT)
    field = page.get_by_label("Command", exact=True)
    field.fill("give Soa")
    expect(page.locator(".offer")).to_contain_text("Wet through.")
    field.press("Tab")
    expect(field).to_have_value(re.compile("give Soaked ?"))
    type_command(page, "give Soked to Ana")
    expect(page.locator(".problem")).to_contain_text("Did you mean `Soaked`?")
    expect(field).to_have_value("give Soked to Ana")
    type_command(page, "note Snow")
    expect(field).to_have_value("")
    field.press("ArrowUp")
    expect(field).to_have_value("note Snow")


def test_a_simulation_leaves_the_table_free_and_can_be_stopped(play, visit, server):
    page = play(FIGHT + "set Yeti1.warmth = 0\nset Yeti2.warmth = 1\nset Ana.stock = 0")
    type_command(page, "sim 100000000")
    expect(page.locator(".bars").first).to_contain_text(re.compile("friends win.*100%"))
    expect(page.locator(".rounds svg")).to_be_visible()
    button(visit(server.link("table")), "Next").click()
    expect_logged(page, "next")
    button(page, "Stop").click()
    expect(page.get_by_role("dialog").get_by_text("Stopped after")).to_be_visible()


def test_the_start_page_opens_begins_and_resumes(visit, tmp_path):
    (tmp_path / "yard.play").write_text(f"# Snow in the yard.\n{FIGHT}")
    with Server(tmp_path) as server:
        page = visit(server.first_link)
        page.get_by_text("Snow in the yard.").click()
        expect(page.locator(".card")).to_have_count(3)
        page.get_by_role("link", name="Games").click()
        button(page, "Caves and Creatures").click()
        expect(page.get_by_text("Nobody is at the table yet")).to_be_visible()
        page.get_by_role("link", name="Games").click()
        page.get_by_text("snow, round 1").click()
        expect(page.locator(".card")).to_have_count(3)
