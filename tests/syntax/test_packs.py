import re
import subprocess
import sys
from pathlib import Path

import pytest
from syntax.trees import pack, sketch

from ccdsl.syntax import KEYWORDS, parse_pack, read_source, split_commands
from ccdsl.syntax.words import RESERVED

MISTAKES = sorted(Path(__file__).with_name("mistakes").glob("*.ccd"))


@pytest.mark.parametrize("path", MISTAKES, ids=lambda path: path.stem)
def test_marked_mistakes(path):
    source = read_source(path)
    marked = [
        (number, found[1])
        for number, line in enumerate(source.text.splitlines(), 1)
        if (found := re.search("# error: (.*)", line))
    ]
    assert [(found.span.line, found.message) for found in parse_pack(source)[1]] == marked


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ('pack marsh "Marsh magic"', "PackHeader(marsh, Marsh magic)"),
        ("kind lamp is tool", "Kind(lamp, tool)"),
        ("enum a:\n  start, b,\n  end", "Enum(a, [start, b, end])"),
        ("turn order: lowest a, highest b", "TurnOrder([[False, a], [True, b]])"),
        ("remove turn order", "Remove(turn order)"),
        ("replace define a(b: dice) = b", "Change(replace, Define(a, [Parameter(b, dice)], b))"),
        ("table T on 4dF:\n  -4..0: a\n  1: b", "Table(T, Dice(4), [Row(-4, 0, a), Row(1, 1, b)])"),
        (
            "event give(to target: creature?, for temporary: yes/no = no)",
            "Event(False, give, [Parameter(to, target, OptionalType(creature)), "
            "Parameter(for, temporary, yes/no, no)])",
        ),
        (
            'action a:\n  text: "b"\n  result c = 1\n  state e = 2\n  print e',
            "Event(True, a, Text([b]), [State(e, 2, False)], [Result(c, 1), Fire(print, [e])])",
        ),
    ],
)
def test_declaration(text, tree):
    assert sketch(pack(text)) == f"[{tree}]"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a: number", "Field(a, number)"),
        ("a: list of lamp = []", "Field(a, ListType(lamp), ListOf())"),
        ("a: number per text", "Field(a, MapType(number, text))"),
        ("shared state a = 0 resets each day", "State(a, 0, True, day)"),
        ("tactics: wave choosing a", "Tactics([Directed(Fire(wave), [Answer(a, True)], False)])"),
        ("on change of me.hp: stop", "Handler(OnChange(Attr(me, hp)), False, [Signal(stop)])"),
        ('forbid a, b: "No"', "Handler(OnEvent(forbid, [a, b]), False, Text([No]))"),
        (
            "instead of cast Fire by me.master last repeatable when a once per turn: stop",
            "Handler(OnEvent(instead of, [cast], [Fire, by Attr(me, master)]), a, turn, last, "
            "True, [Signal(stop)])",
        ),
        (
            "at end of anyone's turn when a first: offer b: c",
            "Handler(Boundary(end, turn, anyone, False), a, first, False, [Offer(b, [Fire(c)])])",
        ),
    ],
)
def test_member(text, tree):
    (thing,) = pack(f"lamp X:\n  {text}")
    assert sketch(thing.members) == f"[{tree}]"


@pytest.mark.parametrize("word", sorted(KEYWORDS - RESERVED - {"tactics"}))
def test_keywords_are_names(word):
    kind, event = pack(
        f"kind k:\n  {word}: number = 1\n  state {word} = me.{word}\n"
        f"  on {word} when {word} > 1 + {word}: {word} += {word}\n"
        f"event {word}({word}: {word}, by {word}: x):\n  wave {word} to {word}"
    )
    field, state, handler = kind.members
    assert field.name.text == state.name.text == state.value.name.text == event.name.text == word
    assert sketch(handler.body) == f"[Assign({word}, +=, {word})]"
    assert sketch(event.body) == f"[Fire(wave, [{word}, to {word}])]"


@pytest.mark.parametrize("word", sorted(RESERVED - {"else"}))
def test_reserved_words_are_fields(word):
    (thing,) = pack(f"lamp X:\n  {word}: me.{word}")
    assert sketch(thing.members) == f"[Field({word}, Attr(me, {word}))]"


def test_an_example_is_kept_as_text():
    (example,) = pack('example "A":  # why\n  any (old) words\n\n  if a:\n    b\n')
    spans = split_commands(example.commands)
    assert [(span.line, span.text) for span in spans] == [
        (2, "any (old) words"),
        (4, "if a:\n    b"),
    ]


def test_a_word_processors_pack_equals_a_clean_one():
    clean = 'lamp "A B":\n  glow: 1d6 - 1\n  on x:\n    give Y to z until end of z\'s turn\n'
    typed = (
        "\ufefflamp “A B”:\r\n\tglow:\u00a01D6 – 1 \r\n"
        "\tOn x:\r\n\t\tGive Y to z until end of z’s turn"
    )
    assert pack(typed) == pack(clean)


def test_a_warm_start_does_not_compile_the_grammar():
    program = (
        "import lark; lark.Lark.__init__ = None; "
        "import ccdsl.syntax as s; s.parse_expression(s.text_source('', '1d6'))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
