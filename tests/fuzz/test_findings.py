"""Faults that fuzzing and review have found, each with its right outcome."""

import warnings

import pytest
from fuzz import promises

import ccdsl

BASE = """
kind gear:
  weight: number = 1
  inner: list of gear
gear Rope
condition Wet
creature Gull
kind creature:
  pull: number = 3
  kit: list of gear
event knock(amount: number, to target: creature, by doer: creature?):
  target.pull -= amount
"""


@pytest.fixture
def game(tmp_path):
    """Give a function that seats Ana and Bo under some rules, or reloads the table with them."""
    path, tables = tmp_path / "pack.ccd", []

    def under(rules="", script=""):
        path.write_text(f"{BASE}{rules}\n", "utf-8")
        if tables:
            tables[0].run("reload")
        else:
            tables.append(ccdsl.Table(path, seed=1))
            tables[0].run("add Ana: creature\nadd Bo: creature")
        tables[0].run(script)
        return tables[0]

    yield under
    for table in tables:
        table.close()


BAG_OF_MINE = "gear Bag:\n  state pal: creature = me"
TWO_MEANINGS = "gear Bag:\n  define f(n: number) = n\ngear Box:\n  define f"
TURNED_DOWN = {
    "the highest of nothing": ("", "print (highest []) ^ 2"),
    "the last of nothing as a role": ("", "knock 1 to [].last"),
    "ending the first of nothing": ("", "end [].first"),
    "a map as a key": ("", 'print [["a": 1]: 2]'),
    "an event as a key": ("", "knock 1 to Ana as k\nprint [k: 1]"),
    "shares among maps": ("", 'allot 3 s among [["a": 1]]'),
    "what an original cannot know": (BAG_OF_MINE, "print Bag.pal.pull"),
    "what an original was never given": ("gear Bag:\n  state pal: creature", "print Bag.pal.pull"),
    "a namesake with no parameters": (
        f"{TWO_MEANINGS} = 2",
        "give Box to Ana\nprint Ana.kit.first.f(1)",
    ),
    "a namesake with more parameters": (
        f"{TWO_MEANINGS}(a: text, b: text) = 2",
        "give Box to Ana\nprint Ana.kit.first.f(1)",
    ),
    "an action by an original": (
        "gear Bag:\n  action go: me.pull += 1\ncreature Imp:\n  kit: [Bag]\n"
        "change kind creature:\n  state pal: creature? = none",
        "Ana.pal = [Imp].first\ngo by Ana.pal",
    ),
    "none in a list of things": ("", "let spare = [Ana.kit.first]\nAna.kit = spare"),
    "shared state that reads itself": (
        "change kind creature:\n  shared state n: number = creatures.last.n",
        "print Ana.n",
    ),
    "holdings without end": (
        "",
        "give Rope to Ana\nlet g = Ana.kit.first\n"
        "repeat 5000 times:\n  g.inner = [Rope]\n  g = g.inner.first",
    ),
    "state that reads later state": (
        "event e(by who: creature):\n  state a: number = pal.pull\n  state pal: creature = who",
        "e by Ana",
    ),
    "a default that reads a later role": (
        "event e(n: number = tool.weight, with tool: gear = Rope): say n",
        "e",
    ),
}


@pytest.mark.parametrize("case", TURNED_DOWN)
def test_it_is_a_mistake_or_a_refusal(game, case):
    with pytest.raises(ccdsl.Error):
        game(*TURNED_DOWN[case])


FAVOURITE = "change kind creature:\n  state favourite: gear? = none"
CANCELS = 'rule "R":\n  on give, add: cancel action'
TRUE_AFTER = {
    "an original reads a modified field": (
        "gear Bag:\n  weight: creatures.first.pull\n  modify me: pull += 1",
        "give Bag to Ana",
        "Bag.weight == 4",
    ),
    "an original follows the game": (
        "gear Bag:\n  weight: count creatures",
        "Ana.pull = Bag.weight\nremove Bo",
        "Bag.weight == 1",
    ),
    "an original that is referred to follows an option": (
        f"option heft = 1\ngear Bag:\n  weight: heft\n{FAVOURITE}",
        "Ana.favourite = Bag\noption heft = 5",
        "Ana.favourite.weight == 5",
    ),
    "a cancelled action leaves a gift timed": (
        CANCELS,
        "give Wet to Ana for 1 hour\nwait 2 hours",
        "not (Ana has Wet)",
    ),
    "a cancelled action leaves a summons timed": (
        CANCELS,
        "summon Gull for 1 hour\nwait 2 hours",
        "count creatures == 2",
    ),
    "a cancelled action leaves a joiner seated": (
        CANCELS,
        "start\nadd Cy: creature\nnext\nnext",
        "active == Cy",
    ),
    "dice join a list unrolled": (
        "change kind creature:\n  pools: list of dice = [1d4]",
        "Ana.pools += 2d6",
        "maximum(Ana.pools.last) == 12 and minimum(Ana.pools.last) == 2",
    ),
    "maps match by what their keys are": (
        "option calm = no\nchange kind creature:\n  stock: number per gear",
        "Ana.stock[Rope] = 2\noption calm = yes",
        "Ana.stock == [Rope: 2]",
    ),
    "a copy with values knows its holder": (
        "gear Bag:\n  state load = me.pull",
        "give Bag(weight: 2) to Ana",
        "Ana.kit.first.load == 3",
    ),
    "shares among texts": (
        'event e(by who: creature):\n  allot 5 part among ["A b", "c"]\n  who.pull = part["A b"]',
        "e by Ana",
        "Ana.pull == 5",
    ),
    "what is inside a lost thing stops at once": (
        "gear Gem:\n  on knock to me: me.pull = 50\n  on knock to anyone: it.pull = 60\n"
        "gear Bag:\n  inner: [Gem]\n  on knock to me first: end this",
        "give Bag to Bo\nknock 1 to Bo",
        "Bo.pull == 2",
    ),
    "a redirected event is no longer mine": (
        "gear Decoy:\n  before knock to me: target = creatures.last\n"
        "gear Pad:\n  before knock to me: amount = 0",
        "give Decoy to Ana\ngive Pad to Ana\nknock 2 to Ana",
        "Bo.pull == 1",
    ),
    "a thing given during a swap does not linger": (
        "kind hat\nchange kind creature:\n  hat: hat?\nhat Cap:\n  on take this: give Hood to me\n"
        "hat Fez\nhat Hood:\n  on knock to anyone: it.pull = 50",
        "give Cap to Ana\ngive Fez to Ana\nknock 1 to Bo",
        "(Bo.pull == 50) == (Ana has Hood)",
    ),
    "a lost thing's reset holds nothing up": (
        "gear Bag:\n  state load = 6 / me.pull resets each turn",
        "give Bag to Ana\nstart\nAna.kit.first.load = 9\nAna.pull = 0\ntake Bag from Ana\nnext",
        "active == Bo",
    ),
}


@pytest.mark.parametrize("case", TRUE_AFTER)
def test_it_comes_out_right(game, case):
    rules, script, fact = TRUE_AFTER[case]
    assert game(rules, script).value(fact) is True


def test_comparing_a_constant_with_none_prints_no_python_warning(game):
    with warnings.catch_warnings(action="error"):
        assert game("define sure(n: number?) = n != none\ndefine so = sure(3)").value("so")


def test_a_refusal_leaves_a_kept_event_as_it_was(game):
    table = game(script="knock 1 to Ana as k")
    with pytest.raises(ccdsl.Error):
        table.run('if yes:\n  k.amount = 5\n  require no else "no"')
    assert table.value("k.amount") == 1


def test_setting_a_list_drops_the_timers_of_what_it_held(game):
    table = game(script="give Rope to Ana while Bo.pull > 0\nAna.kit = []")
    assert table.state()["timers"] == []


def test_a_timer_never_misreads_an_event_that_has_changed(game):
    go = "\naction go(by who: creature):\n  e as k\n  at end of round: who.pull = k.s"
    game(f"event e:\n  state s = 7{go}", "go by Ana")
    table = game(f'event e:\n  state t = "x"\n  state u = "x"\n  state s = 7{go}', "start\nnext")
    _, error = promises.attempt(table, "next")
    assert table.value("Ana.pull") == (3 if error else 7)


def test_a_field_that_comes_to_hold_gets_a_copy_of_its_own(game):
    kind = "change kind creature:\n  "
    game(f"{kind}state spare: gear? = Rope", "give Rope to Ana\nBo.spare = Ana.kit.first")
    table = game(f"{kind}spare: gear? = Rope", "take Rope from Bo")
    assert table.value("[Ana.kit.first, Ana.spare, Bo.spare]") == ["Rope", "Rope", None]


def test_a_thing_that_refers_to_itself_never_comes_to_hold_itself(game):
    script = "give Rope to Ana\nAna.kit.first.twin = Ana.kit.first"
    table = game("change kind gear:\n  state twin: gear? = none", script)
    promises.attempt(table, "replace kind gear:\n  twin: gear?")
    assert table.value("Ana has Wet") is False


def test_a_reload_rolls_alike_in_a_reopened_game():
    edit = f"{promises.EDIT}creature Gull:\n  state luck: number = 1d100\n"
    assert promises.play("creature Gull\n", ["add 3 Gull", promises.REOPEN, edit]) == 2


@pytest.mark.parametrize("line", ["weight: count creatures", "inner: [Rope(weight: active.pull)]"])
def test_a_save_that_refers_to_an_original_opens_and_plays_alike(line):
    steps = ["add Ana: creature", "start", "Ana.favourite = Bag", promises.REOPEN]
    steps += ["Ana.pull = Ana.favourite.weight"]
    assert promises.play(f"{BASE}gear Bag:\n  {line}\n{FAVOURITE}\n", steps) == 4


def test_a_sum_past_the_limit_is_refused_without_narration(game):
    table = game("change kind creature:\n  marks: list of number", "let n = 9 * 10 ^ 99")
    node = promises.statement_in(table, "Ana.marks += n + n")
    _, error = promises.by_variant(table.sources, "plain", promises.frozen(table.records), node)
    assert "100 digits" in error


def test_leaving_a_real_roll_to_the_table_is_as_if_it_had_not_asked():
    assert promises.play("", ["real dice", promises.REOPEN, "roll 1d6"]) == 2


def test_a_timer_outlives_a_kind_that_it_had_none_of(game):
    go = "kind hat is gear\nhat Cap\nevent go(with tool: hat?):\n  at end of round: tool = Cap"
    game(go, "go")
    assert game("gear Cap").value("count creatures") == 2


def test_a_reload_may_add_a_field_that_a_held_thing_reads(game):
    game("gear Bag", "give Bag to Ana")
    field = "change kind creature:\n  reach: number = 4"
    table = game(f"{field}\ngear Bag:\n  weight: creatures.first.reach")
    assert table.value("Ana.kit.first.weight") == 4
