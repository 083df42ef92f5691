import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccdsl.errors import Error
from ccdsl.syntax import format_source, text_source, tokens

MESSY = """

# The marsh.
pack marsh “Marsh”
lamp   A :   # why

\tglow:1D6+2*-3
\tsizes:[
 1,2,   # small
   max( 1,
2),
]
\ton flicker when(a>b)and not c :
\t\t\twarm -3 to me
\t\t\tx=a-1
\t\t\t# last


\t# next
\ttactics:wave(x)
# Weather.
table T on 1d6:
    1-3:"fog  #1"
    4 .. 6 : (1d4)d6+1d(2*3)kh1[cold]
example "x":
      give +1 will-o'-wisp  to warden’s hound
      dice 1 2   3 4
      if a==2 :
            print 2d6+3
      add Ana:creature(a:1,b:-2)
#End"""

TIDY = """\
# The marsh.
pack marsh "Marsh"

lamp A:  # why
  glow: 1d6 + 2 * -3
  sizes: [
    1, 2,  # small
    max(1,
      2),
  ]
  on flicker when (a > b) and not c:
    warm -3 to me
    x = a - 1
    # last

  # next
  tactics: wave(x)

# Weather.
table T on 1d6:
  1..3: "fog  #1"
  4..6: (1d4)d6 + 1d(2 * 3)kh1[cold]

example "x":
  give +1 will-o'-wisp to warden's hound
  dice 1 2  3 4
  if a == 2:
    print 2d6 + 3
  add Ana: creature(a: 1, b: -2)
#End
"""


def tidied(text, name="a.ccd"):
    return format_source(text_source(name, text))


def test_a_messy_pack():
    assert tidied(MESSY) == TIDY
    assert tidied(TIDY) == TIDY


def test_a_script():
    script = (
        "   use marsh\n   lamp X:\n         glow:1\n   note a  b #c\n   wave  double-bladed axe"
    )
    tidy = "use marsh\nlamp X:\n  glow: 1\nnote a  b #c\nwave double-bladed axe\n"
    assert tidied(script, "a.play") == tidy


@pytest.mark.parametrize("name", ["a.ccd", "a.play"])
def test_what_does_not_parse_is_refused(name):
    with pytest.raises(Error, match="needs a colon"):
        tidied("lamp X\n  glow: 1", name)


def test_tokens():
    text = 'lamp X:\n  state: 2d6 # c\n  say me.turn "open'
    assert [(kind, text[start:end]) for kind, start, end in tokens(text)] == [
        *[("name", "lamp"), ("name", "X"), ("operator", ":")],
        *[("name", "state"), ("operator", ":"), ("dice", "2d6"), ("comment", "# c")],
        *[("keyword", "say"), ("name", "me"), ("operator", "."), ("name", "turn")],
        ("text", '"open'),
    ]


SCRAPS = st.sampled_from(
    [*"\n\t :,.()[]{}\"“'#-=d1é\x00", "\n  ", "if ", "else", " to ", "count", ""]
)
EDITS = st.lists(st.tuples(st.integers(0, len(TIDY)), st.integers(0, 6), SCRAPS), max_size=3)


@given(EDITS, st.sampled_from(["a.ccd", "a.play"]))
@settings(derandomize=True, deadline=None, max_examples=300)
def test_any_edit_is_tidied_once_or_refused_with_its_place(edits, name):
    text = TIDY
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    try:
        once = tidied(text, name)
    except Error as error:
        assert all(diagnostic.span for diagnostic in error.diagnostics)
    else:
        assert tidied(once, name) == once


def test_the_deepest_nesting_is_tidied():
    deep_sum = f"define a = {'(1 + ' * 100}1{')' * 100}\n"
    blocks = "".join(f"{'  ' * level}if a:\n" for level in range(1, 100))
    deep_blocks = f"event b:\n{blocks}{'  ' * 100}stop\n"
    assert tidied(deep_sum) == deep_sum
    assert tidied(deep_blocks) == deep_blocks
