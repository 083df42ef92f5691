from ccdsl.errors import Source, Span
from ccdsl.model import ir
from ccdsl.model.types import NUMBER

SPAN = Span(Source("test", ""), 0, 0)


def number(value):
    return ir.Const(NUMBER, value)


def sample():
    total = ir.Operation(NUMBER, "+", number(2), ir.Operation(NUMBER, "+", number(3), number(4)))
    return ir.If(SPAN, ((number(1), (ir.Return(SPAN, total),)),), (ir.Do(SPAN, number(5)),))


def numbers_in(code):
    return [part.value for part in ir.parts_of(code) if isinstance(part, ir.Const)]


def test_the_walk_reaches_every_branch_in_order():
    assert numbers_in(sample()) == [1, 2, 3, 4, 5]
    assert [type(each) for each in ir.statements_in((sample(),))] == [ir.If, ir.Return, ir.Do]


def test_a_rewrite_works_from_the_leaves_up_and_leaves_the_original_alone():
    def fold(node):
        match node:
            case ir.Operation(left=ir.Const(value=left), right=ir.Const(value=right)):
                return number(left + right)
        return node

    code = sample()
    assert numbers_in(ir.rewrite(code, fold)) == [1, 9, 5]
    assert numbers_in(code) == [1, 2, 3, 4, 5]


def test_the_value_of_a_constant_is_not_code():
    quoted = number((number(1),))
    assert list(ir.walk(quoted)) == [quoted]
    assert ir.rewrite(quoted, lambda _: number(2)) is quoted
