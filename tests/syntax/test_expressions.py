import pytest
from syntax.trees import expression, sketch

from ccdsl.errors import Error
from ccdsl.syntax import nodes as n


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 + 2 * 3 - 4", "(1 + (2 * 3) - 4)"),
        ("-2 ^ 2 ^ 3", "Negate(Power(2, Power(2, 3)))"),
        ("x / 10 rounded", "(x / 10 nearest)"),
        ("x * 1.5 rounded up / 2 rounded down", "(x * Decimal(3/2) up / 2)"),
        ("a or b and not c", "Logic(or, [a, Logic(and, [b, Not(c)])])"),
        ("a not in b", "Not(Compare(in, a, b))"),
        ("tool is not lamp", "Not(Is(tool, lamp))"),
        ("a if b else c if e else f", "Conditional(a, b, Conditional(c, e, f))"),
        ("1..n + 1", "Range(1, (n + 1))"),
        ('["a": 1, "b": 2,]', "MapOf([[Text([a]), 1], [Text([b]), 2]])"),
        ("[1,\n  2,\n]", "ListOf([1, 2])"),
        ("me[tool.type].first", "Attr(Index(me, Attr(tool, type)), first)"),
        ("(a + b)[1]", "Index((a + b), 1)"),
        ("f(1d4)[1]", "Index(Call(f, [Argument(Dice(1, 4))]), 1)"),
        ("Ana.rank(of: 2)", "Call(Ana, rank, [Argument(of, 2)])"),
        ("count enemies < 2", "Compare(<, Summary(count, enemies), 2)"),
        ("10 * count struck", "(10 * Summary(count, struck))"),
        ("count (a where b) > 0", "Compare(>, Summary(count, Where(a, b)), 0)"),
        ("count - sum", "(count - sum)"),
        ("lowest (group) by hp", "Summary(lowest, group, hp)"),
        ("highest of roll", "Summary(highest, roll)"),
        ("unmodified me.speed + 1", "(Unmodified(Attr(me, speed)) + 1)"),
        ("dice(d) + round + roll", "(Call(dice, [Argument(d)]) + round + roll)"),
        ('roll on "Weather"', "RollOn(Weather)"),
        ("x fails check 18 + e on wit", "Attempt(x, fails, Fire(check, [(18 + e), on wit]))"),
        (
            "a and x passes save 3 or b",
            "Logic(or, [Logic(and, [a, Attempt(x, passes, Fire(save, [3]))]), b])",
        ),
        ("x fails (feat 20 with wit)", "Attempt(x, fails, Fire(feat, [20, with wit]))"),
        ("d6", "Dice(1, 6)"),
        ("d%", "Dice(1, 100)"),
        ("4dF", "Dice(4)"),
        ("4D6K3", "Dice(4, 6, [kh3])"),
        ("2d6ro<3!", "Dice(2, 6, [ro<3, !])"),
        ("(1d4)d6", "Dice(Dice(1, 4), 6)"),
        ("1d(2*3)kh1", "Dice(1, (2 * 3), [kh1])"),
        ("(level)d(size)!", "Dice(level, size, [!])"),
        ("1d6[fire]+2", "(Labelled(Dice(1, 6), fire) + 2)"),
        ("(1d6+2)[cold iron]", "Labelled((Dice(1, 6) + 2), cold iron)"),
        ("1d20 # to hit", "Dice(1, 20)"),
        ("defence + d6x + df2", "(defence + d6x + df2)"),
        ("5 – 2 − 1 × 3", "(5 - 2 - (1 * 3))"),
        ("1\u00a0+\u00a02", "(1 + 2)"),
        ("हिन्दी + e\u0301pe\u0301e + 剣", "(हिन्दी + e\u0301pe\u0301e + 剣)"),
    ],
)
def test_tree(text, tree):
    assert sketch(expression(text)) == tree


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r'"a \"b\" \\ \n {{c}}"', ('a "b" \\ \n {c}',)),
        ("“curly”", ("curly",)),
        ('“half"', ("half",)),
        ('"she said “no” # twice"', ("she said “no” # twice",)),
        ('""', ()),
    ],
)
def test_text(text, parts):
    assert expression(text).parts == parts


def test_placeholders_have_their_true_place():
    _, value, _ = expression('\n"Hi {me.rank("lore") + 1}!"').parts
    assert (value.span.text, value.span.line, value.span.column) == ('me.rank("lore") + 1', 2, 6)


def test_spans_take_in_brackets_at_either_end():
    assert expression(" (1 + 2) * (3) ").span.text == "(1 + 2) * (3)"


@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: "(" * depth + "1" + ")" * depth,
        lambda depth: "[" * depth + "1" + "]" * depth,
        lambda depth: "not " * depth + "a",
        lambda depth: "- " * depth + "1",
        lambda depth: "2 ^ " * depth + "1",
        lambda depth: "a" + ".b" * depth,
        lambda depth: "(1 + " * depth + "1" + ")" * depth,
    ],
)
def test_nesting_limit(nest):
    assert isinstance(expression(nest(100)), n.Expr)
    for depth in (101, 3000):
        with pytest.raises(Error, match="100 deep"):
            expression(nest(depth))


def test_a_long_chain_is_one_level():
    assert len(expression("+".join(["1"] * 5000)).links) == 4999


@pytest.mark.parametrize("form", ["{}", "{}d6", "1d{}", "1.{}", "{}d(6)"])
def test_digit_limit(form):
    expression(form.format("9" * 100))
    for digits in (101, 5000):
        with pytest.raises(Error, match="at most 100 digits"):
            expression(form.format("9" * digits))


@pytest.mark.parametrize("text", ["1 \x1b[2J", '"a\x07"', "1 # \u202e", "1d6[\x1b]"])
def test_control_characters(text):
    with pytest.raises(Error, match="control character"):
        expression(text)
