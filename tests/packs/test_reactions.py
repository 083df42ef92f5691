"""Reactions, final outcomes, finished steps and targets, in each bundled game."""

import pytest

import ccdsl

GAMES = ["caverns", "castles", "darkenfold", "caves"]
ARMED = {"caverns": ', weapons: ["Wood Axe"]'}


@pytest.fixture
def fight():
    """Start a fight on Imp's turn, in which Imp and Orc have the given rules."""

    def start(game, *, imp="", orc="", rules=""):
        things = "".join(
            f'condition {name}:\n  text: "A test."\n  state charges = 0\n  {body}\n'
            for name, body in (("Impish", imp), ("Orcish", orc))
        )
        table = ccdsl.Table(game, seed=1)
        table.run(f"{rules}\n{things}")  # Typed rules spare compiling the whole game again.
        table.run(f"add Imp: creature(side: imps, max_hp: 30{ARMED.get(game, '')})")
        table.run(f"add Orc: creature(side: orcs, max_hp: 30{ARMED.get(game, '')})")
        table.run("start")
        if value(table, "active != Imp"):
            table.run("next")
        table.run("give Impish to Imp\ngive Orcish to Orc")
        return table

    return start


def value(table, expression):
    return table.run(f"print {expression}").printed[0]


def told(table, commands):
    return "\n".join(map(str, table.run(commands).lines))


@pytest.mark.parametrize("game", GAMES)
def test_an_attacker_who_is_felled_first_stays_down_and_does_not_strike(fight, game):
    table = fight(game, orc="before attack me: damage 100 to attacker")
    assert "Imp's `attack` ends there" in told(table, "attack Orc")
    assert value(table, "Imp.out") and value(table, "Orc.hp") == 30


def test_an_attacker_who_is_disarmed_first_stays_so(fight):
    table = fight("caverns", orc="before attack me: take tool from attacker")
    table.run("attack Orc\nexpect count Imp.weapons == 0 and Orc.hp == 30")


def test_an_attacker_who_is_removed_first_stays_away(fight):
    table = fight("caverns", orc="before attack me: end attacker")
    table.run("attack Orc\nexpect creatures == [Orc] and Orc.hp == 30")


def test_an_attacker_who_is_only_hurt_goes_on(fight):
    table = fight("caverns", orc="before attack me: damage 1 to attacker")
    table.run("dice 20 20 20 20\nattack Orc as swing\nexpect swing.passed and Imp.hp == 29")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("stage", ["before", "on"])
def test_a_defenders_choice_that_cannot_happen_is_taken_back_alone(fight, game, stage):
    rule = f"""{stage} attack me:
    charges += 1
    may parry "Parry?" default yes:
      charges += 10
      require charges > 99 else "No parry left\""""
    table = fight(game, orc=rule)
    assert "No parry left" in told(table, "attack Orc")
    assert value(table, "Orc.Orcish.charges") == 1


def test_a_reaction_takes_back_what_it_did_to_the_event(fight):
    rule = 'before attack me:\n    may parry "Parry?" default yes:\n      ds += 50\n      pay 99'
    table = fight("caverns", orc=rule)
    table.run("dice 10 10 20 20\nattack Orc as swing\nexpect swing.passed and swing.ds == 20")


def test_fatigue_ends_only_the_reaction(fight):
    rule = "before attack me:\n    me.actions = 3\n    me.ap = 0\n    pay 1\n    ds += 50"
    table = fight("caverns", orc=rule)
    table.run("dice 1 1  10 10  20 20\nattack Orc as swing\nexpect swing.passed")


def test_a_defender_can_still_cancel_or_refuse_on_purpose(fight):
    table = fight("caverns", orc="before hit me: cancel action")
    table.run("dice 20 20\nattack Orc\nexpect Orc.hp == 30")
    table = fight("caverns", orc='before attack me: require charges > 0 else "Sanctuary"')
    table.run("expect refused attack Orc")


def test_the_doers_own_requirement_still_refuses(fight):
    rule = 'before attack:\n    offer mighty: require charges > 0 else "No charge"'
    fight("caverns", imp=rule).run("expect refused attack Orc choosing mighty")


@pytest.mark.parametrize(
    "rule",
    [
        "at start of my turn:\n    me.actions = 0\n    attack enemies.first",
        "at end of anyone's turn: attack enemies.first with Longbow",
        "at start of my turn: attack allies.first",
        "at start of my turn: pay 99",
        "on give this:\n    at start of my next turn: pay 99",
    ],
)
def test_what_a_rule_cannot_do_never_refuses_next(fight, rule):
    rules = 'weapon Longbow like "Wood Axe":\n  ap: 1'
    table = fight("caverns", orc=rule, rules=rules)
    table.run("next\nexpect active == Orc and Imp.hp == 30")


def test_a_rule_goes_on_after_an_attack_that_cannot_be_made(fight):
    rules = """weapon Maul like "Wood Axe":
  ap: 1
rule "Frenzy":
  at start of round:
    for each one in creatures:
      attack one by one with Maul
      one.hp -= 1"""
    table = fight("caverns", rules=rules)
    table.run("next\nnext\nexpect round == 2 and Orc.hp == 28")


def test_an_extra_attack_with_no_actions_left_keeps_the_first(fight):
    table = fight("caverns", imp="on miss by me:\n    me.actions = 0\n    attack target")
    assert "too few actions" in told(table, "dice 1 1\nattack Orc")


def test_odds_go_on_past_a_reaction_that_cannot_happen(fight):
    table = fight("caverns", orc="on hit me:\n    damage 1 to attacker\n    pay 99")
    question = "odds Orc.hp + Imp.hp after attack Orc"
    assert told(table, question) == told(fight("caverns"), question)


@pytest.mark.parametrize(
    ("game", "rule", "commands", "final", "outdated"),
    [
        ("caverns", "on aim by me last: bonus += 50", "dice 1 1\nattack Orc", ", hit", "miss"),
        ("caverns", "on aim by me: bonus -= 50", "dice 20 20\nattack Orc", ", miss", ", hit"),
        ("caverns", "on save: bonus += 50", "dice 1 1\nsave 30 by Imp", "saved", "failed"),
        ("caverns", "on feat: bonus += 50", "dice 1 1\nfeat 30 with agility", "success", "failure"),
        ("castles", "on aim by me: passed = yes", "dice 2\nattack Orc", "A hit", "miss"),
        ("castles", "on check last: passed = yes", "dice 2\ncheck wisdom", "passes", "fails"),
        ("darkenfold", "on aim by me last: passed = yes", "dice 1\nattack Orc", "A hit", "natural"),
        ("darkenfold", "on aim by me: passed = no", "dice 20\nattack Orc", "A miss", "critical"),
        ("darkenfold", "on check: passed = yes", "dice 1\ncheck wisdom", "passes", "natural"),
        ("darkenfold", "", "dice 1\nattack Orc overruling aim.passed = yes", "A hit", "natural"),
        ("darkenfold", "", "dice 1\nsave fear overruling save.passed = yes", "passes", "natural"),
        ("caves", "on attempt by me: passed = yes", "dice 6\nattack Orc", "succeeds", "fumbles"),
        ("caves", "on attempt by me: passed = yes", "dice 5\nattack Orc", "succeeds", "FBR"),
    ],
)
def test_the_final_outcome_is_told(fight, game, rule, commands, final, outdated):
    story = told(fight(game, imp=rule), commands)
    assert final in story and outdated not in story


@pytest.mark.parametrize(
    ("rule", "command"),
    [("instead of miss by me: hit target", ""), ("", "overruling attack.passed = yes")],
)
def test_a_miss_that_is_over_is_said_to_become_a_hit(fight, rule, command):
    story = told(fight("caverns", imp=rule), f"dice 1 1\nattack Orc {command}")
    assert "The miss becomes a hit" in story


def test_a_roll_that_was_chosen_upon_is_followed_by_its_final_outcome(fight):
    table = fight("caverns", imp='on aim by me:\n    may luck "Luck?" default yes: bonus += 50')
    first, choice, final = told(table, "dice 1 1\nattack Orc").splitlines()[:3]
    assert first.endswith("miss") and choice == "Luck? Imp says yes" and final.endswith("hit")


@pytest.mark.parametrize(("face", "charges"), [(20, 1), (19, 0)])
@pytest.mark.parametrize("game", ["castles", "darkenfold"])
def test_a_hit_reads_its_aim(fight, game, face, charges):
    table = fight(game, imp="on hit by me when aim.roll.natural == 20: charges += 1")
    table.run(f"dice {face}\nattack Orc\nexpect Imp.Impish.charges == {charges}")
    table.run(f"hit Orc by Imp with Fist\nexpect Imp.Impish.charges == {charges}")


def test_a_counterattack_has_steps_of_its_own(fight):
    note = "on hit by me: charges = aim.roll.natural"
    table = fight("castles", imp=note, orc=f"{note}\n  before hit me: attack attacker")
    table.run("dice 18 17 1 1\nattack Orc")
    assert value(table, "[Imp.Impish.charges, Orc.Orcish.charges]") == [18, 17]


def test_a_finished_step_is_not_under_way_and_cannot_be_changed(fight):
    rule = "on hit by me when not aim.under_way and attack.under_way:\n"
    table = fight("castles", imp=rule + "    aim.bonus = 7\n    charges = aim.bonus + 1")
    table.run("dice 18\nattack Orc\nexpect Imp.Impish.charges == 1")


@pytest.mark.parametrize("game", ["castles", "darkenfold"])
def test_a_repeated_target_counts_once(game):
    table = ccdsl.Table(game, seed=1)
    table.run("add Ana: creature(class: Wizard, level: 5)\nadd Orc1: creature(max_hp: 30)")
    table.run("add Orc2: creature(max_hp: 30)\ndice 2 2 2 2 2  2 2")
    table.run("cast Fireball by Ana against [Orc1, Orc1, Orc2]")
    assert value(table, "[Orc1.hp, Orc2.hp]") == [20, 20]


@pytest.mark.parametrize("game", GAMES)
def test_attacking_oneself_takes_by(fight, game):
    table = fight(game)
    with pytest.raises(ccdsl.Refusal, match="Who attacks Imp"):
        table.run("attack Imp")
    assert "Imp attacks Imp" in told(table, "attack Imp by Imp")


def test_a_rule_can_turn_an_attack_on_its_maker(fight):
    table = fight("castles", imp="before attack:\n    attack me\n    cancel")
    assert "Imp attacks Imp" in told(table, "attack Orc")


def test_only_harmful_spells_on_oneself_take_by():
    table = ccdsl.Table("castles", seed=1)
    table.run("add Ana: creature(class: Cleric, max_hp: 9, hp: 1)\nstart")
    table.run("dice 3\ncast Cure Light Wounds on Ana")
    table.run("expect Ana.hp == 4\nfinish\nremove Ana\nadd Bo: creature(class: Wizard)\nstart")
    with pytest.raises(ccdsl.Refusal, match="Who casts Magic Missile"):
        table.run("cast Magic Missile on Bo")


def test_a_line_told_before_a_pause_is_told_again_once_corrected():
    table = ccdsl.Table("caverns", seed=1, asks=True)
    table.run("item Luck:\n  on aim by me: bonus += 1d6 + 50")
    table.run('add Ana: creature(weapons: ["Wood Axe"], items: [Luck])\nadd Bo: creature')
    table.run("real dice for Ana\nattack Bo by Ana")
    assert table.answer("1 1").lines[-1].endswith("miss")
    assert table.answer("3").lines[0].endswith("= 55 against 20, hit")


@pytest.mark.parametrize("stage", ["instead of", "on"])
def test_a_natural_1_that_becomes_a_hit_is_no_fumble(fight, stage):
    table = fight("darkenfold", imp=f"{stage} miss by me: hit target with tool")
    story = told(table, "dice 1 2\nattack Orc")
    assert "A natural 1" not in story and value(table, "Orc.hp") == 28


def test_a_natural_1_that_only_grazes_still_fumbles(fight):
    table = fight("darkenfold", imp="instead of miss by me: damage 1 to target")
    assert "A fumble!" in told(table, "dice 1 2\nattack Orc")


@pytest.mark.parametrize(
    ("game", "step", "faces"),
    [
        *((game, "aim by anyone", "18") for game in ("castles", "darkenfold")),
        *((game, "hit me", "18") for game in ("castles", "darkenfold")),
        ("caverns", "aim by anyone", "20 20"),
        ("caverns", "hit me", "20 20"),
        ("caves", "strike me", "1"),
    ],
)
def test_an_attacker_who_is_felled_before_a_step_gets_no_further(fight, game, step, faces):
    table = fight(game, orc=f"before {step}: damage 100 to enemies.first")
    odds = told(table, "odds Orc.hp == 30 after attack Orc")
    assert "== 30: 100.00%" in odds
    assert "Imp's `attack` ends there" in told(table, f"dice {faces}\nattack Orc")
    assert value(table, "Imp.out") and value(table, "Orc.hp") == 30


def test_a_victim_who_is_felled_before_their_save_does_not_end_the_attack(fight):
    table = fight("caverns", orc="before save by me: damage 100 to me")
    table.run("dice 20 20\nattack Orc as swing\nexpect swing.passed and Orc.out")
