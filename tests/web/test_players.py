"""The players' screens, in a real browser."""

import pytest
from playwright.sync_api import expect

from web.driving import PHONE, type_command

SECRETS = """\
use caverns
creature Zzlurker like "Tunnel Imp":
  secret: yes
condition Zzcurse:
  secret: yes
  forbid hum by me: "A Zzvoice stills your tongue"
action hum(by doer: creature):
  say "{doer} hums"
action leap(by doer: creature):
  let far = 1d20
  say "{doer} leaps {far} feet"
action dare(target: creature, by doer: creature):
  may press "Press on, against {target.hp}?" default yes by doer: say "{doer} presses on"
action shove(target: creature, by doer: creature):
  require target.hp < 5 else "{target} is too sturdy, with {target.hp} left"
"""
FIGHT = """\
use "secrets.ccd"
add Ana: creature(side: heroes, max_hp: 12)
add Bo: creature(side: heroes, max_hp: 12)
add Ogre: creature(side: monsters, max_hp: 73915)
add Zzlurker
give Zzcurse to Ana
note Zznote
start
"""


def run(gm, command):
    type_command(gm, command)
    expect(gm.locator(".log .entry").last).to_contain_text(command)


def pass_turn_to(gm, name):
    while f"{name}'s turn" not in (status := gm.locator(".status").inner_text()):
        type_command(gm, "next")
        expect(gm.locator(".status")).not_to_have_text(status)


def link_for(sharing, name):
    card = sharing.get_by_label(name, exact=True)
    if name != "Everyone":
        card.get_by_role("button", name="Make a link").click()
    return card.get_by_role("link").inner_text()


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


@pytest.fixture
def gm(play, tmp_path):
    (tmp_path / "secrets.ccd").write_text(SECRETS)
    return play(FIGHT)


def test_a_player_plays_their_character_and_is_sent_nothing_hidden(gm, visit, server):
    sharing = visit(server.link("share"))
    ana, received = visit(link_for(sharing, "Ana"), PHONE), []
    ana.on("websocket", lambda socket: socket.on("framereceived", received.append))
    received.append(ana.reload().text())
    pass_turn_to(gm, "Bo")
    expect(ana.get_by_text("Your actions show here on your turn")).to_be_visible()
    expect(ana.locator(".move")).to_have_count(0)
    pass_turn_to(gm, "Zzlurker")
    pass_turn_to(gm, "Ana")

    press(ana, "Hum")
    expect(ana.locator(".odds")).to_have_text("Not now. Ask the GM.")
    press(ana, "Shove")
    ana.get_by_label("Targets").get_by_role("button", name="Ogre").click()
    expect(ana.locator(".odds")).to_have_text("Ogre is too sturdy")
    press(ana, "Dare")
    ana.get_by_label("Targets").get_by_role("button", name="Ogre").click()
    ana.get_by_role("button", name="Do it").dblclick()
    expect(ana.get_by_label("Question")).to_contain_text("Ana: Press on?")
    expect(gm.get_by_label("Question")).to_contain_text("against 73915?")
    press(ana, "Yes")
    expect(gm.locator(".log").get_by_text("Ana presses on")).to_have_count(1)

    type_command(gm, "dare Ogre by Bo")
    expect(ana.get_by_text("Waiting for someone else")).to_be_visible()
    expect(ana.get_by_label("Question")).to_have_count(0)
    press(gm, "Cancel")
    run(gm, "real dice for Ana")
    press(ana, "Leap")
    press(ana, "Do it")
    ana.get_by_label("Question").get_by_role("button", name="17", exact=True).click()
    expect(gm.locator(".log .entry").last).to_contain_text("Ana leaps 17 feet")
    expect(ana.locator(".log .entry").last).to_contain_text("Ana leaps 17 feet")

    everything = "".join(received).replace(ana.url.split("/")[3], "")  # Her key is random letters.
    assert "Ana presses on" in everything
    for hidden in ("Zz", "73915", server.link().split("/")[3]):
        assert hidden not in everything

    sharing.get_by_label("Ana", exact=True).get_by_role("button", name="Withdraw").click()
    expect(ana.get_by_text("withdrawn")).to_be_visible()
    expect(ana.get_by_text("Ogre")).to_have_count(0)
    assert ana.request.get(ana.url).status == 403


def test_a_watcher_follows_the_game_and_cannot_reach_the_gms_page(gm, visit, server):
    watcher = visit(link_for(visit(server.link("share")), "Everyone"))
    pass_turn_to(gm, "Ana")
    run(gm, 'rename Bo to "<b>Bo</b>"')
    expect(watcher.locator(".order")).to_contain_text("<b>Bo</b>")
    expect(watcher.locator(".order")).to_contain_text("unhurt")
    expect(watcher.locator(".status")).to_contain_text("Ana's turn")
    expect(watcher.locator(".move")).to_have_count(0)
    for page in ("table", "share", "workshop"):
        assert watcher.request.get(watcher.url + page).status == 403

    click_next = gm.evaluate("""() => {
      const id = +document.querySelector('[aria-label=Next]').id.match(/[0-9]+/);
      return {id, client_id: clientId, listener_id: mounted_app.elements[id].events[0].listener_id};
    }""")
    watcher.evaluate("() => { socket.on('disconnect', () => { window.wasClosed = true }) }")
    watcher.evaluate("(click) => { socket.emit('event', click) }", click_next)
    watcher.wait_for_function("window.wasClosed")
    run(gm, "note Still here")
    expect(gm.locator(".status")).to_contain_text("Ana's turn")
