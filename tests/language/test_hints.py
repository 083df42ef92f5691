"""A hint that spells out a remedy must work when it is followed to the letter."""

import re
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import pytest

import ccdsl
from ccdsl.check.examining import examine
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

HERE = Path(__file__).parent
MISTAKES = sorted([*HERE.glob("mistakes/*.ccd"), *HERE.parent.glob("syntax/mistakes/*.ccd")])

QUOTED = r"`[^`]+`"
VERBS = (
    "did you mean|write|write it like|whose it is, as in|(?:one|number), such as|brackets:|type:"
    "|before it:|leave out|add|one in with"
)
# "Write `x` for …" or "… where it changes" is about another case or another line.
ADVICE = re.compile(rf"\b({VERBS}) ((?:{QUOTED}(?:, or |, | or )?)++)(?! for | where )", re.I)
PLACEHOLDER = re.compile(r"…|\b(?:[A-Z]{3,}|X|N)\b")
BARE_WORDS = ("`add`", "`summon`", "`anyone`", r"`\"`")  # Named, not spelled out in place.
EDGES = re.compile(r"\b|(?<=\W)(?=\W)|^|$")


def advice(hint):
    """Yield each verb with its spelling. A pattern such as `first(3, LIST)` is no spelling."""
    for verb, spellings in ADVICE.findall(hint or ""):
        for spelling in re.findall(QUOTED, spellings):
            if not PLACEHOLDER.search(spelling) and spelling not in BARE_WORDS:
                yield verb.lower(), spelling[1:-1]


def followed(line, start, end, verb, spelling):
    """Yield the ways to follow advice about `line[start:end]`, smallest change first."""
    indent = line[: len(line) - len(line.lstrip())]
    if verb == "leave out":
        yield line.replace(spelling, "", 1)
    elif verb == "one in with":
        yield f"{spelling}\n{line}"
    elif verb == "did you mean":
        yield line[:start] + spelling + line[end:]
        yield line[:start] + f'"{spelling}"' + line[end:]
    elif verb == "add":
        yield from (f"{line}{gap}{spelling}" for gap in (" ", f"\n{indent}  ", f"\n{indent}"))
        yield f"{line[:start]} {spelling}{line[start:]}"
        head, _, member = line.partition(": ")
        yield f"{head}:\n{indent}  {member}\n{indent}  {spelling}"
    else:
        edges = sorted({found.start() for found in EDGES.finditer(line)} | {start, end})
        covers = [(a, b) for a in edges for b in edges if len(indent) <= a <= start and b >= end]
        rewrites = [line[:a] + spelling + line[b:] for a, b in covers]
        yield from sorted(dict.fromkeys(rewrites), key=lambda new: -likeness(line, new))[:6]
        yield indent + spelling


def likeness(old, new):
    return SequenceMatcher(None, old, new).ratio()


def mistakes_in(path):
    try:
        return examine(Sources().plus(Request.from_argument(path))).diagnostics
    except ccdsl.Error as error:
        return list(error.diagnostics)


def place(span):
    return span.column - 1, span.column - 1 + len(span.first_line.text)


@pytest.mark.parametrize("path", MISTAKES, ids=lambda p: f"{p.parents[1].name}/{p.stem}")
def test_hints_mend_the_marked_mistakes(path, tmp_path):
    text = re.sub(r"\s+# (error|warning): .*", "", path.read_text("utf-8"))
    lines = text.replace("../regatta", (HERE / "regatta").as_posix()).split("\n")
    copy = tmp_path / path.name
    copy.write_text("\n".join(lines), "utf-8")
    found = mistakes_in(copy)

    def mends(mistake, line):
        at = mistake.span.line
        copy.write_text("\n".join([*lines[: at - 1], line, *lines[at:]]), "utf-8")
        left = mistakes_in(copy)
        here = Counter(d.message for d in left if 0 <= d.span.line - at <= line.count("\n"))
        before = Counter(d.message for d in found if d.span.line == at)
        return here < before and here[mistake.message] < before[mistake.message]

    failed = [
        f"{lines[mistake.span.line - 1].strip()} -> {verb} `{spelling}`"
        for mistake in found
        for verb, spelling in advice(mistake.hint)
        if not any(
            mends(mistake, line)
            for line in followed(lines[mistake.span.line - 1], *place(mistake.span), verb, spelling)
        )
    ]
    assert not failed, "\n".join(failed)


SLIPS = """
atack Grik by Ana
attack Grk by Ana
attack Grik by Ana with Wod Axe
attack Grik from Ana
attack Grik Ana
Ana attack Grik
Ana attacks Grik
attack Grik
cast Firebolt at Grik by Ana
cast Firbolt on Grik by Ana
cast Firebolt Grik by Ana
cast Fireball on Grik by Ana
damage Grik 3
damage 3 Grik
damage Grik for 3
heal Ana 3
give Stunned Grik
give Grik Stunned
give Stuned to Grik
give Stunned to Grik for 2
give Stunned to Grik for 2 rnds
give Stunned to Grik until next turn
give Stunned to Grik until end of next turn
take Stunned Grik
take Wood Axe off Ana
remove Wood Axe from Ana
remove Grk
add Straw Dumy
add Straw Dummy 2
add 2x Straw Dummy
add Bo
add Bo creature
add Bo: creature(hp = 3)
add Bo: creature(hpp: 3)
add Bo: creature(weapons: Wood Axe)
add Bo: creature(class: Warior)
add Bo: creature(shield: true)
attack Straw Dummy by Ana
set Ana.hp 3
set Ana.hp to 3
set Ana hp 3
Ana.hp - 3
Ana.hp: 3
Ana.hpp = 3
Ana.hp == 3
Ana's hp
Ana.hp
Ana
print hp
print Ana.hp = 3
print Ana has Stuned
print Ana is Stunned
show Anna
show Ana.hp
help atack
roll 2d
roll 1d20 adv
roll d20 + strength
wait 3
wait 1 hr
wait an hour
undo all
strat
start combat
option skips_stack no
option skip_stack = no
option skips_stack = true
use caverns2
attack Grik by Ana choosing twce
attack Grik by Ana overruling ds = 3
attack Grik by Ana overruling attack.dss = 3
save Ana
Ana.hp + 3
roll d20 dis
save 20 Ana
rest Ana
odds attack Grik by Ana
odds Grik.hp after atack Grik by Ana
always dodg
print Ana can atack Grik
print Ana can attack Grik by Ana
print Ana can't attack Grik
""".strip().split("\n")


@pytest.fixture(scope="module")
def table():
    table = ccdsl.Table("caverns", seed=1)
    table.run('add Ana: creature(class: Warrior, weapons: ["Wood Axe"], spells: [Firebolt])')
    table.run("add Grik: creature(side: monsters)")
    return table


def complaint(table, command):
    length = table.history_length
    try:
        table.run(command)
    except ccdsl.Error as error:
        return error.diagnostics[0]
    finally:
        while table.history_length > length:
            table.run("undo")
    return None


@pytest.mark.parametrize("slip", SLIPS)
def test_hints_mend_common_slips(table, slip):
    mistake = complaint(table, slip)
    assert mistake and mistake.hint
    is_typed = mistake.span.source.text.strip() == slip
    where = place(mistake.span) if is_typed else (0, len(slip))
    for verb, spelling in advice(mistake.hint):
        tries = followed(slip, *where, verb, spelling)
        assert any(not complaint(table, each) for each in tries), f"{slip}: {mistake.hint}"


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("Ana attacks Grik", "attack Grik by Ana"),
        ("Ana", "show Ana"),
        ("remove Wood Axe from Ana", "take Wood Axe from Ana"),
        ("add Straw Dummy 2", "add 2 Straw Dummy"),
        ("add Bo creature", "add Bo: creature"),
        ("roll 1d20 adv", "2d20kh1"),
        ("roll d20 dis", "2d20kl1"),
        ("show Ana.hp", "print Ana.hp"),
        ("Ana.hp: 3", "Ana.hp = 3"),
        ("option skips_stack no", "option skips_stack = no"),
        ("give Stunned to Grik until next turn", "until end of Ana's next turn"),
        ("print Ana can't attack Grik", "cannot"),
    ],
)
def test_the_hint_spells_what_was_meant(table, slip, meant):
    assert meant in [spelling for _, spelling in advice(complaint(table, slip).hint)]
