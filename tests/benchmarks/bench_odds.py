"""Exact odds beside icepool. Each answer comes from a new process, so nothing is remembered."""

from dataclasses import replace

from measuring import Disagreement, Row, Worker, benchmark, best_of


def cold(answers, *calls):
    """Return a trial that makes the calls in a new process and times the last."""

    def trial():
        with Worker() as worker:
            seconds, answer = [worker.call(*call) for call in calls][-1]
        answers.append(answer)
        return seconds

    return trial


def beside_icepool(repeats, ours, peer, faster):
    answers = []
    times = best_of(repeats, cold(answers, *ours), cold(answers, peer))
    if any(answer != answers[0] for answer in answers):
        raise Disagreement(f"ccdsl: {answers[0]}; icepool: {answers[1]}")
    return Row("icepool", *times, faster=faster, note="same answer")


@benchmark("odds: 50d20, cold", "50d20", 10)
@benchmark("odds: 100d6, cold", "100d6", 10)
@benchmark("odds: 8d6+4d8+2d12, cold", "8d6+4d8+2d12", 2)
@benchmark("odds: 20d10kh5, cold", "20d10kh5", 2)
@benchmark("odds: 4d6kh3, cold", "4d6kh3", 2)
@benchmark("odds: 2d20+13, cold", "2d20+13", 2)
def of_dice(text, faster):
    yield beside_icepool(
        3, [("our_dice.dice_odds", text)], ("icepool_odds.dice_odds", text), faster
    )


@benchmark("odds: 1000d6 answers")
def of_many_dice():
    answers = []
    trials = [cold(answers, ("our_dice.dice_odds", text)) for text in ("1000d6", "100d6")]
    times = best_of(1, *trials)
    if answers[0] != [5001, "3500"]:
        raise Disagreement(f"1000d6 has 5001 outcomes and a mean of 3500, not {answers[0]}")
    yield Row("our 100d6", *times, note="exact")


def after_attacks(count, script):
    command = "odds Foe.hp after " + "; ".join(["attack Foe by Ana"] * count)
    return [("our_dice.set_up", script), ("our_dice.rule_odds", command)]


@benchmark("odds of a rule: a rerolled save")
def rerolled_save():
    ours = after_attacks(1, "add Ana: Hildreth\nadd Foe: Hildreth(endurance: 10)")
    yield beside_icepool(2, ours, ("icepool_odds.rerolled_save",), faster=10)
    reduced = beside_icepool(2, ours, ("icepool_odds.rerolled_save_reduced",), faster=None)
    yield replace(reduced, beside="icepool, reduced")


@benchmark("odds of a rule: six rapier attacks")
def rapier_attacks():
    script = """
add Ana: creature(one_handed: 30, weapons: ["Gilded Rapier"])
add Foe: creature(max_hp: 100, endurance: 50)"""
    yield beside_icepool(2, after_attacks(6, script), ("icepool_odds.rapier_attacks",), faster=10)


def in_fifth(repeats, script, command, peer):
    ours = [("our_dice.set_up", script, "fifth"), ("our_dice.rule_odds", command)]
    yield beside_icepool(repeats, ours, (f"icepool_odds.{peer}",), faster=2)
    reduced = beside_icepool(repeats, ours, (f"icepool_odds.{peer}_reduced",), faster=None)
    yield replace(reduced, beside="icepool, reduced")


@benchmark("odds of a rule: a Troll's multiattack")
def multiattack():
    script = "add Troll\nadd Foe: creature(ac: 16, max_hp: 44)"
    yield from in_fifth(2, script, "odds Foe.hp after multiattack Foe by Troll", "multiattack")


@benchmark("odds of a rule: a Fireball on six Goblins")
def fireball():
    script = """
add Foe: creature(class: Wizard, level: 7, intelligence: 16, spells: [Fireball])
add 6 Goblin"""
    goblins = "[Goblin1, Goblin2, Goblin3, Goblin4, Goblin5, Goblin6]"
    command = f"odds 42 - (sum {goblins} by hp) after cast Fireball against {goblins} by Foe"
    yield from in_fifth(2, script, command, "fireball")
