"""Compiled code calls only declared operations, and the passes do not change what it does."""

import pytest

from ccdsl.compile import compiler
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, helpers
from ccdsl.errors import Source, Span
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset
from ccdsl.model.types import NUMBER


def compile_call(name, count):
    span = Span(Source("test", "x"), 0, 1)
    call = ir.Call(NUMBER, name, (ir.Const(NUMBER, 1),) * count)
    function = ir.Function("command", "", span, (), (ir.Return(span, call),))
    return compiler.compile_unit([function], Ruleset(), "plain")


def test_a_call_that_fits_its_operation_compiles():
    assert compile_call("range", 2).modules


def test_an_unknown_operation_does_not_compile():
    with pytest.raises(AssertionError, match="no operation `rnage`"):
        compile_call("rnage", 2)


@pytest.mark.parametrize(("name", "count"), [("range", 1), ("range", 3), ("first", 2)])
def test_a_call_with_the_wrong_arguments_does_not_compile(name, count):
    with pytest.raises(AssertionError, match="Wrong arguments"):
        compile_call(name, count)


def test_a_name_is_declared_only_once():
    with pytest.raises(AssertionError, match="Two operations"):
        helpers(first=len)
    assert OPERATIONS["first"].effects == Effect.NONE
