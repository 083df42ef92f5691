import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")

TORCH = "lamp Torch:\n  colour: red\n  state fuel = 3\n  "
EXAMPLE = 'example "x":\n  add Ana: creature\n  add Gull\n  '
CREATURE = ["text", "side", "conditions", "speed", "lamps", "name"]


async def names(editor, text):
    items = await editor.completions(f"use harbour\n{text}\n")
    return [name for name, item in items.items() if item.kind != types.CompletionItemKind.Keyword]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("|", ["thing", "creature", "condition", "scenery", "lamp"]),
        ("lamp |", []),
        ("lamp Torch like |", ["Old Lantern"]),
        ("change creature |", ["Gull"]),
        ("remove rule |", ["Tail wind"]),
        ("option |", ["foggy"]),
        ("lamp Torch:\n  |", ["colour", "text", "glow"]),
        (TORCH + "|", ["text", "glow", "fuel"]),
        ("lamp Torch:\n  colour: |", ["red", "green", "colour"]),
        ('creature Rat:\n  lamps: ["Old L|"]', ["Old Lantern"]),
        ('creature Rat:\n  lamps: [\n    "Old Lantern",\n    "|', ["Old Lantern"]),
        (TORCH + "on |", ["give", "take", "add", "remove", "wave", "dash"]),
        (TORCH + "on wave when friend.|", CREATURE),
        (TORCH + "on wave when chose |", ["bow"]),
        (TORCH + "on wave: if me fails |", ["dash"]),
        (TORCH + "on wave: say roll on |", ["Sea state"]),
        (TORCH + "on dash: say wave.|", ["friend", "waver", "light", "warmth"]),
        (TORCH + 'on wave: say "🎲 {friend.sp|} knots"', CREATURE),
        (
            TORCH + "on wave:\n    dash 3 as run\n    say run.|",
            ["goal", "runner", "pace", "passed"],
        ),
        (TORCH + "on wave:\n    for each one in allies:\n      say one.|", CREATURE),
        (TORCH + "on wave: say me.lamps.|", ["first", "last"]),
        (TORCH + "on wave: say me.lamps[1].|", ["text", "colour", "glow", "name"]),
        (TORCH + "on wave: say count (allies where it.|", CREATURE),
        (TORCH + "modify anyone when it.|", CREATURE),
        ("define quick(who: creature) = who.|", CREATURE),
        (EXAMPLE + "add |", ["Gull", "creature"]),
        (EXAMPLE + "add Bo: Gull(speed: 1, |", ["text", "side", "conditions", "lamps"]),
        (EXAMPLE + "wave Gull by Ana with |", ["Old Lantern"]),
        (EXAMPLE + "wave Gull by Ana choosing |", ["bow"]),
        (EXAMPLE + "expect Ana.|", CREATURE),
        ("# the lamp |", []),
        (TORCH + 'text: "A |"', []),
        (TORCH + "glow: 1|", []),
    ],
)
async def test_only_what_fits_is_offered(editor, text, expected):
    assert await names(editor, text) == expected


async def test_a_rule_sees_its_event_its_thing_and_earlier_names(editor):
    body = (
        "on wave:\n    if foggy:\n      let gone = 1\n    let near = 2\n    say |\n    let late = 3"
    )
    found = set(await names(editor, TORCH + body))
    assert {"near", "friend", "warmth", "fuel", "glow", "foggy", "twice", "me"} <= found
    assert not {"gone", "late", "pace", "speed"} & found


async def test_a_game_rule_sees_its_own_state(editor):
    assert "tally" in await names(editor, 'rule "Keep count":\n  state tally = 0\n  on wave: |')


async def test_a_kinds_new_field_is_offered_types(editor):
    assert {"number", "lamp", "colour"} <= set(await names(editor, "kind boat:\n  size: |"))


async def test_an_event_comes_with_its_roles_and_then_their_prepositions(editor):
    wave = (await editor.completions(f"use harbour\n{EXAMPLE}wa|"))["wave"]
    assert wave.detail == "wave FRIEND [by WAVER] [with LIGHT]"
    assert wave.documentation == "Greets a friend."
    assert (await names(editor, EXAMPLE + "wave |"))[:2] == ["Ana", "Gull"]
    after = await editor.completions(f"use harbour\n{EXAMPLE}wave Gull by Ana |")
    assert after["with"].detail == "with light: lamp?"
    assert not {"by", "to", "from"} & set(after)


async def test_keywords_come_from_the_grammar(editor):
    found = await editor.completions(f"use harbour\n{TORCH}at start of my |")
    assert list(found) == ["next", "turn"]


@pytest.mark.parametrize(
    ("typed", "replaced"), [("Ol|", (16, 18)), ('"Old |', (16, 21)), ('"Ol|d"', (16, 21))]
)
async def test_a_name_of_two_words_is_put_in_quotes_once(editor, typed, replaced):
    edit = (await editor.completions(f"use harbour\nlamp Torch like {typed}"))[
        "Old Lantern"
    ].text_edit
    assert edit.new_text == '"Old Lantern"'
    assert (edit.range.start.character, edit.range.end.character) == replaced


async def test_a_field_brings_its_colon(editor):
    glow = (await editor.completions(f"use harbour\n{TORCH}gl|"))["glow"]
    assert glow.text_edit.new_text == "glow: "


async def test_use_offers_packs_their_files_and_neighbours(editor):
    assert {"caverns", "harbour"} <= set(await editor.completions("use |"))
    assert "weapons" in await editor.completions("use caverns.|")
    assert list(await editor.completions('use "|')) == ["harbour.ccd"]


async def test_other_broken_lines_hide_nothing(editor):
    text = "kind boat:\n  size: number\n  crew = = 2\n  oars: number\nboat Skiff:\n  |"
    assert await names(editor, text) == ["size", "oars", "text"]


async def test_the_last_good_rules_serve_while_a_use_is_broken(editor):
    await editor.diagnostics("use harbour\n")
    assert "glow" in await editor.completions("use harbo\nlamp Torch:\n  |")


async def test_a_script_knows_its_packs_and_creatures(editor):
    script = "use harbour\nlamp Torch:\n  colour: red\nadd Ana: Gull\n"
    assert list(await editor.completions(script + "print Ana.|", "night.play")) == CREATURE
    assert "Torch" in await editor.completions(script + "give |", "night.play")
