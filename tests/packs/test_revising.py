"""After an edit, checking only what changed gives just what checking everything would."""

import random
import re

import attrs
import pytest

import ccdsl
from ccdsl import syntax
from ccdsl.check.examining import check_packs, examine
from ccdsl.check.revising import remember, revise
from ccdsl.editor.diagnostics import diagnose
from ccdsl.editor.documents import Document
from ccdsl.errors import Source, Span
from ccdsl.model import ir
from ccdsl.model.ruleset import Entry, RuleDef
from ccdsl.packs.loading import PackFile, Sources, parsed

GAME = """\
kind tool:
  power: number = 1
kind creature:
  grit: number = 5
  tools: list of tool
event knock(amount: number, to target: creature):
  target.grit -= amount
event hum(to target: creature):
  say "hum"
action poke(target: creature, by actor: creature):
  knock 1 to target
tool Stick:
  power: 2
  on knock to me: me.grit += power
condition Sore:
  on hum to me: me.grit += 1
define worth(who: creature) = who.grit
"""
LINES = [
    "grit: {n}",
    "grit: 1d{n}",
    "state luck = {n}",
    "state luck = yes",
    "state spare{n} = 0 resets on knock",
    "define might = grit + {n}",
    "define out = grit < -{n}",
    "tools: [Stick]",
    "grants Sore",
    "before knock to me when amount > {n}: amount -= 1",
    "on knock to me: hum to me",
    "on hum to me when 1 > {n}: grit += 1",
    "on poke when target.luck > {n}: grit += 1",
    "on change grit: say {n}",
    "at start of my turn: give Sore to me for {n} rounds",
    "at end of my turn: summon Beast{n}",
    'rule "Hide":\n    on knock to me once per round: grit += {n}',
    'rule "Hide {n}":\n    forbid poke by me when grit < 0: "Spent."',
    "on poke by me:\n    may Rally: grit += {n}",
    "tool Bite:\n    power: {n}\n    on knock to me: me.grit += power",
    "tool Bite:\n    power: 1\n  on hum to me when me has Bite: say {n}",
    "on poke when target has Bite: say {n}",
    "tool Claw like Stick:\n    power: {n}",
    "action roar(by actor: creature):\n    say {n}",
    "shared state herd = {n}",
    "grit: wrong",
    "# A note.",
]


def plain(part, functions, is_top=False):
    """Return a model as data to compare, with each function in place of its generated name."""
    if isinstance(part, Span):
        return part.source.name, hash(part.source.text), part.start, part.end
    if isinstance(part, str):
        return plain(functions[part], {}) if part in functions else re.sub(r"#\d+", "#", part)
    if isinstance(part, dict):
        return {key: plain(value, functions, is_top) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return [plain(each, functions, is_top) for each in part]
    if not isinstance(part, Entry | RuleDef | ir.Node) and not hasattr(part, "span"):
        return part
    fields = attrs.asdict(part, recurse=False)
    if not is_top and hasattr(part, "ancestry"):
        return part.id
    return {k: plain(v, functions) for k, v in fields.items() if k not in ("sequence", "busy_key")}


def summary(ruleset, functions, warnings):
    named = {(f.rule.function if isinstance(f, ir.RuleFunction) else f.name): f for f in functions}
    found = plain(attrs.asdict(ruleset, recurse=False), named)
    found["shapes"] = plain(ruleset.shapes, named, is_top=True)
    found["choices"] = {key: sorted(map(str, each)) for key, each in found["choices"].items()}
    for table in ("members", "inner_things"):
        found[table] = {key: sorted(ids) for key, ids in found[table].items()}
    order = [shape.id for shape in ruleset.catalog("kind:thing")]
    return [found, order, sorted(map(str, warnings))]


def differences(one, other, path=""):
    if isinstance(one, dict) and isinstance(other, dict):
        for key in {*one, *other}:
            yield from differences(one.get(key), other.get(key), f"{path}/{key}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for at, pair in enumerate(zip(one, other, strict=True)):
            yield from differences(*pair, f"{path}/{at}")
    elif one != other:
        yield path, one, other


def beast(rng, name, lines):
    like = " like Beast1" if name in ("Beast4", "Pup") else ""
    body = "".join(f"  {line}\n" for line in lines) or "  grit: 3\n"
    return "\n" * rng.randrange(2) + f"creature {name}{like}:\n{body}"


@pytest.mark.parametrize("seed", range(3))
def test_a_revision_equals_a_full_check(seed):
    rng = random.Random(seed)
    lines = {f"Beast{n}": [] for n in range(1, 7)}
    texts = {name: beast(rng, name, []) for name in lines}
    typed, revised = [], 0

    def sources(texts, typed):
        source = Source("game.ccd", GAME + "".join(texts.values()) + "option last = 1\n")
        assert parsed(source)[0] == syntax.parse_pack(source)[0]
        files = (
            PackFile(f"typed {n}", Source(f"(typed {n})", text), typed=True)
            for n, text in enumerate(typed)
        )
        return Sources((), (PackFile(f"/{seed}/game.ccd", source), *files))

    remember(first := sources(texts, typed), check_packs(first))
    for step in range(60):
        name = rng.choice([*lines, *lines, "Pup", f"Cub{step}"])
        new = [line for line in lines.get(name, []) if rng.random() < 0.8]
        new.insert(rng.randint(0, len(new)), rng.choice(LINES).format(n=rng.randint(2, 6)))
        text = beast(rng, name, new)
        is_typed = step > 30 and rng.random() < 0.3
        edited = (texts, [*typed, text]) if is_typed else ({**texts, name: text}, typed)
        revision, full = revise(sources(*edited)), examine(sources(*edited))
        if revision:
            revised += 1
            assert not full.diagnostics
            parts = revision.moved((revision.checker.ruleset, revision.checker.functions))
            expected = summary(full.ruleset, full.functions, full.warnings)
            assert not list(differences(summary(*parts, revision.warnings()), expected))
        else:
            remember(sources(*edited), full)
        if not full.diagnostics:
            (texts, typed), lines[name] = edited, new
    assert revised >= 10


def test_a_tree_that_is_reused_has_the_spans_of_a_fresh_one():
    parsed(Source("moved.ccd", GAME))
    source = Source("moved.ccd", f"# New.\n\n{GAME}")
    assert plain(parsed(source)[0], {}) == plain(syntax.parse_pack(source)[0], {})


MULE = """\
creature Mule:
  state whim = 0
  forbid poke by me: "It will not."
"""


def write(pack, count):
    text = f"{GAME}creature Hare:\n" + "  # A note.\n" * count + f"  grit: {count}\n{MULE}"
    pack.write_text(text)
    return text.split("\n").index('  forbid poke by me: "It will not."') + 1


def test_a_refusal_points_at_the_line_that_a_rule_has_moved_to(tmp_path):
    pack = tmp_path / "game.ccd"
    first = write(pack, 1)
    with ccdsl.Table(pack) as table:
        table.run("add Ana: Mule")

        def line():
            with pytest.raises(ccdsl.Error) as refused:
                table.run("poke Ana by Ana")
            return refused.value.diagnostics[0].related[0][0].line

        for count in (5, 2, 9):
            expected = write(pack, count)
            table.run(f"reload\nexpect Hare.grit == {count}")
            assert line() == expected
        table.run("undo 3")
        assert line() == first


def test_the_editor_shows_a_warning_on_the_line_that_it_has_moved_to(tmp_path):
    pack = tmp_path / "game.ccd"
    for count in (1, 5, 2):
        expected = write(pack, count) - 1
        document = Document(pack, syntax.read_source(pack), {})
        found = [each for each in diagnose(document) if "`whim`" in each.message]
        assert [each.span.line for each in found] == [expected]
        assert (document.revise() is None) == (count == 1)
