from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio(loop_scope="session")

TORCH = "use harbour\nlamp Torch:\n  colour: red\n  "
EXAMPLE = 'use harbour\nexample "x":\n  add Ana: Gull\n  '


def marked(location):
    """Return the line that a location is on, with its range in angle brackets."""
    lines = Path(to_fs_path(location.uri)).read_text(encoding="utf-8").split("\n")
    line, start, end = lines[location.range.start.line], location.range.start, location.range.end
    inside = line[start.character : end.character]
    return f"{line[: start.character]}<{inside}>{line[end.character :]}".strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use harb|our", 'pack <harbour> "Life at the docks"'),
        ("use harbour\nla|mp Torch:\n  colour: red", "kind <lamp>:"),
        ('use harbour\nlamp Torch like "Old L|antern"', 'lamp <"Old Lantern">:'),
        ("use harbour\nlamp Torch:\n  col|our: red", "<colour>: colour"),
        ("use harbour\nlamp Torch:\n  colour: gr|een", "enum colour: red, <green>"),
        ('use harbour\nremove rule "Tail| wind"', 'rule <"Tail wind">:'),
        (TORCH + "on da|sh: stop", "event <dash>(goal: number, by runner: creature):"),
        (TORCH + "on wave: friend.spe|ed += 1", "<speed>: number = 3"),
        (TORCH + "on wave: say war|mth", "state <warmth> = 1"),
        (TORCH + 'on wave: say "🎲 {tw|ice(2)}"', "define <twice>(amount: number) = amount * 2"),
        (TORCH + "on wave when fog|gy: stop", "option <foggy> = no"),
        (TORCH + 'on wave: say roll on "Sea| state"', 'table <"Sea state"> on 1d2:'),
        (
            TORCH + "on wave when chose b|ow: stop",
            'may <bow> "Bow as well?" default no: warmth += 1',
        ),
        (TORCH + "on wave:\n    let far = 2\n    say f|ar", "let <far> = 2"),
        (TORCH + "on wave: friend.spe|ed += +", "<speed>: number = 3"),
        (EXAMPLE + "expect A|na.speed == 5", "add <Ana>: Gull"),
        (EXAMPLE + "expect Ana.la|mps == []", "<lamps>: list of lamp"),
    ],
)
async def test_a_name_leads_to_its_declaration(editor, text, expected):
    editor.write("mine.ccd", text.replace("|", ""))
    assert marked(await editor.definition(text)) == expected


async def test_a_name_leads_into_a_bundled_pack_and_the_built_in_one(editor):
    found = await editor.definition('use caverns\nweapon Pin like "Iron |Dagger"\n')
    assert marked(found).startswith('weapon <"Iron Dagger">')
    found = await editor.definition(TORCH + "on gi|ve: stop")
    assert marked(found).startswith("event <give>(")


async def test_hover_gives_an_events_usage_roles_text_and_place(editor):
    assert await editor.hover(EXAMPLE + "wa|ve Ana by Ana") == (
        "```ccdsl\nwave FRIEND [by WAVER] [with LIGHT]\n  friend: creature\n  by waver: creature\n"
        "  with light: lamp?\n  state warmth: number\n```\n\n"
        "Greets a friend.\n\nDeclared in harbour.ccd, line 18."
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TORCH + "state fu|el = 1d4", "state fuel: number"),
        (TORCH + "on wave:\n    let near = allies\n    say ne|ar", "near: list of creature"),
        (TORCH + "on wave: say m|e", "me: creature"),
        (TORCH + "on wave: rep|eat 2 times: stop", "`repeat 3 times:`"),
        (EXAMPLE + "add Gu|ll", "creature Gull\n  speed: 5"),
    ],
)
async def test_hover_says_what_a_word_is(editor, text, expected):
    assert expected in await editor.hover(text)


async def test_a_packs_text_is_not_taken_as_markup(editor):
    shown = await editor.hover(EXAMPLE + 'give "Old |Lantern" to Ana')
    assert r"See !\[it\](picture.png) \<b\>shine\</b\>." in shown


@pytest.mark.parametrize("line", ["# a la|mp", "glow: 1|2", 'text: "wa|ve"', "on wave: say no|pe"])
async def test_other_words_lead_nowhere(editor, line):
    assert await editor.hover(TORCH + line) is None
    assert await editor.definition(TORCH + line) is None


async def test_the_outline_survives_a_broken_line(editor):
    text = TORCH + "glow = = 2\n  on wave by me: stop\nchange kind lamp:\n  soot: number = 0\n"
    found = [(s.detail, s.name, [c.name for c in s.children]) for s in await editor.symbols(text)]
    assert found == [
        ("lamp", "Torch", ["colour", "on wave by me"]),
        ("change kind", "lamp", ["soot"]),
    ]


async def test_formatting_keeps_the_line_endings(editor):
    [edit] = await editor.format("kind boat:\r\n\tsize:number=1 # 🎲")
    assert edit.new_text == "kind boat:\r\n  size: number = 1  # 🎲\r\n"
    assert edit.range == types.Range(types.Position(0, 0), types.Position(1, 19))


async def test_a_script_is_formatted_as_one(editor):
    [edit] = await editor.format("print   1 + 2\n", "night.play")
    assert edit.new_text == "print 1 + 2\n"


@pytest.mark.parametrize("text", ["kind boat\n", "kind boat:\n    size = = 1\n"])
async def test_tidy_and_broken_files_are_left_alone(editor, text):
    assert await editor.format(text) == []


async def test_colours_are_placed_relative_to_each_other(editor):
    document = editor.type('# a\n\n  say "🎲" + 1d6')["text_document"]
    params = types.SemanticTokensParams(document)
    data = list((await editor.client.text_document_semantic_tokens_full_async(params)).data)
    tokens = [tuple(data[at : at + 4]) for at in range(0, len(data), 5)]
    assert tokens == [(0, 0, 3, 3), (2, 2, 3, 0), (0, 4, 4, 2), (0, 7, 3, 1)]
