import pytest
from syntax.trees import command, commands, sketch

from ccdsl.errors import Error
from ccdsl.syntax import is_complete
from ccdsl.syntax import nodes as n

NAMES = [
    *("Grik", "Ana", "Iron Axe", "Iron", "Ring of Protection", "Double-Bladed Axe", "Épée 2"),
    *("Warden's Hound", "Second wind", "+1 Sword", "Cloak for Two", "Potion (large)"),
    *("attack", "take_cover", "use", "show", "help", "add"),
]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("add 3 Owl", "Add(3, Owl)"),
        ("Add Grik: Owl(hp: 4,)", "Add(Grik, Call(Owl, [Argument(hp, 4)]))"),
        ("add Old Tom: Owl", "Add(Old Tom, Owl)"),
        ("remove Ana", "End(Ana)"),
        ('remove rule "X" from Y', "Remove(rule, X, Y)"),
        ("end encounter", "Advance(finish)"),
        ("end turn", "Advance(next)"),
        ("end my turn", "Advance(next)"),
        ("end turn.owner", "End(Attr(turn, owner))"),
        ("after 3 rounds: stop", "At(Duration(3, round), [Signal(stop)])"),
        ("after 1d4 hours:\n  next", "At(Duration(Dice(1, 4), hour), [Advance(next)])"),
        ("NEXT", "Advance(next)"),
        ("set Ana.hp -= 3", "Assign(Attr(Ana, hp), -=, 3)"),
        ("amount at least 1", "Assign(amount, at least, 1)"),
        ("amount /= 2 rounded up", "Assign(amount, /=, (1 * 2 up))"),
        ("weakest(a).hp = 1", "Assign(Attr(Call(weakest, [Argument(a)]), hp), =, 1)"),
        ("deal(1 + 2) to x as blow", "Fire(deal, [(1 + 2), to x], blow)"),
        ("deal -3 to count", "Fire(deal, [Negate(3), to count])"),
        ("wait 2 hours", "Wait(Duration(2, hour))"),
        ("dice 10 -1, 0", "QueueDice([10, -1, 0])"),
        ("dice none", "QueueDice()"),
        ("2d6 + bonus", "RollDice((Dice(2, 6) + bonus))"),
        ("-(1d8)*2", "RollDice((Negate(Dice(1, 8)) * 2))"),
        ("roll on Weather", "RollDice(RollOn(Weather))"),
        ("expect refused next", "ExpectRefused(Advance(next))"),
        ("odds a, b after wave; next", "Odds([a, b], [Fire(wave), Advance(next)])"),
        ("wave by all birds", "Fire(wave, [by Everyone(birds)])"),
        (
            "wave choosing a, not b, c: Bo overruling x += 2 anyway",
            "Directed(Fire(wave), [Answer(a, True), Answer(b, False), Answer(c, Bo)], "
            "[Assign(x, +=, 2)], True)",
        ),
        ("always not a for Ana", "Always([Answer(a, False)], Ana)"),
        ("always ask a, b", "AskAgain([a, b])"),
        ("real dice off for Ana, Bo", "RealDice(False, [Ana, Bo])"),
        ("reorder Ana after Bo", "Reorder(Ana, False, Bo)"),
        ("end timer 3", "EndTimer(3)"),
        ("note Bo's room #3 :( {x}", "Note(Text([Bo's room #3 :( {x}]))"),
        ("undo 2", "Housekeeping(undo, 2)"),
        ("help for", "Housekeeping(help, for)"),
        (r'save as "C:\new\t.ccsave"', r"Housekeeping(save as, C:\new\t.ccsave)"),
        ("load last night.ccsave", "Housekeeping(load, last night.ccsave)"),
        ("save 20 by Ana", "Fire(save, [20, by Ana])"),
        ("use old-marsh.nights", "Use(old-marsh.nights, False)"),
        (r'use "..\new.ccd"', r"Use(..\new.ccd, True)"),
        ("use marsh.ccd", "Use(marsh.ccd, True)"),
        ("cancel action", "Signal(cancel action)"),
        ("reroll lowest of roll", "Reroll(roll, lowest)"),
        ('choose 2 a "Which?" from b', "Choose(choose, 2, a, Text([Which?]), b)"),
        ("summon Owl for 1d4 rounds as o", "Summon(Owl, [Duration(Dice(1, 4), round)], o)"),
        (
            "give A to B until end of a.b’s turn",
            "Give(A, B, [Boundary(end, turn, Attr(a, b), False)])",
        ),
        ("at start of my next turn: stop", "At(Boundary(start, turn, me, True), [Signal(stop)])"),
        ("at every hour: stop", "At(Duration(1, hour), [Signal(stop)])"),
        ("if a: next else: stop", "If([[a, [Advance(next)]]], [Signal(stop)])"),
        ("if a: x\nelse if b: y\nelse: z", "If([[a, [Fire(x)]], [b, [Fire(y)]]], [Fire(z)])"),
        ("if a: if b: x\nelse: z", "If([[a, [If([[b, [Fire(x)]]])]]], [Fire(z)])"),
        ("lamp X:\n  glow: 3", "Thing(lamp, X, [Field(glow, 3)])"),
        ("lamp X like Y", "Thing(lamp, X, Y)"),
        ("wave Bo", "Fire(wave, [Bo])"),
    ],
)
def test_tree(text, tree):
    assert sketch(command(text)) == tree


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("attack grik with iron axe", "Fire(attack, [grik, with iron axe])"),
        ("attack grik with iron", "Fire(attack, [grik, with iron])"),
        ("attack grik with iron ax", "Fire(attack, [grik, with iron ax])"),
        ("cast ring of protection on ana", "Fire(cast, [ring of protection, on ana])"),
        ("give double-bladed axe to warden’s hound", "Give(double-bladed axe, warden’s hound)"),
        ("give cloak for two to ana for 2 days", "Give(cloak for two, ana, [Duration(2, day)])"),
        ("take +1 sword from ana", "Take(+1 sword, ana)"),
        ("take potion (large) from ana", "Take(potion (large), ana)"),
        ("print épée 2.hp", "Print(Attr(épée 2, hp))"),
        ("show iron axe", "Housekeeping(show, iron axe)"),
        ("why not second wind", "Housekeeping(why not, second wind)"),
        ("remove warden's hound", "End(warden's hound)"),
        ("remove rule second wind from ana", "Remove(rule, second wind, ana)"),
        (
            "change lamp iron axe:\n  glow: 1",
            "Change(change, Thing(lamp, iron axe, [Field(glow, 1)]))",
        ),
        ("take cover by ana", "Fire(take cover, [by ana])"),
        ("use iron axe", "Fire(use, [iron axe])"),
        ("attack grik ana", "Fire(attack, [grik, ana])"),
        ("attack for 8 hours by ana", "Fire(attack, [for 8, hours, by ana])"),
        ("use marsh", "Use(marsh, False)"),
        ("save as night 2  # late", "Housekeeping(save as, night 2)"),
        ("load night 2", "Housekeeping(load, night 2)"),
        ("next turn", "Advance(next)"),
        ("show iron axe to ana", "Fire(show, [iron axe, to ana])"),
        ("help grik by ana", "Fire(help, [grik, by ana])"),
        ("add 3 to ana", "Fire(add, [3, to ana])"),
        (
            "give iron to warden's hound until end of warden's hound's next turn",
            "Give(iron, warden's hound, [Boundary(end, turn, warden's hound, True)])",
        ),
    ],
)
def test_declared_names_need_no_quotes(text, tree):
    assert sketch(command(text, NAMES)) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("print", "`print` is not a whole command"),
        ("ana.hp", "put `print` before it"),
        ("attack grik wiht iron axe", "Did you mean `with`"),
        ("give iron axe ana", "needs the word `to`"),
        ("expect ana.hp = 3", "To compare, write `==`"),
        ("lamp X:\n  glow 3", "`glow` needs a colon"),
        ("lamp X\n  glow: 3", "needs a colon at its end"),
        ("lamp Storm Lantern:\n  glow: 3", "needs quotes"),
        ("print 1\n  print 2", "indented too far"),
        ("  if a:\n    next\n\tnext", "mixes tabs and spaces"),
        ("else: next", "has no `if`"),
        ("ana.hp - 3", "To change it, write `ana.hp -= 3`"),
        ("2d6 > 7", "`odds` for its chance"),
        ("option long", "needs `=` after `long`"),
        ("wait 2", "a unit of time"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(Error, match=message):
        commands(text, NAMES)


def test_a_pasted_script_keeps_its_lines():
    script = """
    # set-up
    next

    if a:
      next
  # why
    else: next
    print [
    1]
    """
    assert [(type(found), found.span.line) for found in commands(script)] == [
        (n.Advance, 3),
        (n.If, 5),
        (n.Print, 9),
    ]


def test_a_bracket_in_a_note_opens_nothing():
    assert len(commands("note sad :(\nnote happy :)")) == 2


def test_block_nesting_limit():
    def nested(depth):
        return "".join(f"{' ' * level}if a:\n" for level in range(depth)) + " " * depth + "stop"

    assert isinstance(command(nested(100)), n.If)
    with pytest.raises(Error, match="100 deep"):
        command(nested(102))
    assert len(command("if a: stop\n" + "else if a: stop\n" * 500).branches) == 501


@pytest.mark.parametrize(
    ("text", "complete"),
    [
        ("next", True),
        ("if a: next", True),
        ('say "(:"  # [', True),
        ("note sad :(", True),
        ("add A(hp: 1,", False),
        ("add A(hp: 1,\n  speed: 2)", True),
        ("lamp X:", False),
        ("lamp Storm Lantern:", True),
        ("lamp X like Storm Lantern:  # brighter", True),
        ("rule Long nights:", True),
        ('lamp "Storm Lantern" like "Old Lamp":', False),
        ("change lamp Storm Lantern:", False),
        ("for each a in b:", False),
        ("after 3 rounds:", False),
        ("lamp Storm Lantern:\n  glow: 3", False),
        ("lamp X:\n  glow: 3", False),
        ("lamp X:\n  glow: 3\n  ", True),
    ],
)
def test_is_complete(text, complete):
    assert is_complete(text) == complete
