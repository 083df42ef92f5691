"""In a command, part of a name stands for the one creature or thing that it fits."""

from __future__ import annotations

from ccdsl.check.conversions import may_fit
from ccdsl.check.expressions import lookup
from ccdsl.check.scope import Scope
from ccdsl.model import ir
from ccdsl.model.types import CREATURE, CREATURE_KIND, Type, thing_of
from ccdsl.name_parts import fitting
from ccdsl.names import listing
from ccdsl.syntax import nodes


def _is_typed(scope: Scope) -> bool:
    """Whether a name was typed at the table. After `expect refused`, it must be whole."""
    if scope.outer:
        return _is_typed(scope.outer)
    return scope.in_command and not scope.expects_refusal


def _candidates(scope: Scope, name: nodes.Name, want: Type | None) -> list[str]:
    """Those at the table come first, then what they hold, and then all that the packs declare."""
    ruleset, present = scope.ruleset, scope.checker.present.values()
    may_be_creature = want is None or may_fit(ruleset, CREATURE, want)
    if may_be_creature and (found := fitting(name.text, (one.name for one in present))):
        return found
    # A timer is checked again after loading, when the part might fit something else.
    if want is None or scope.outer or scope.checker.is_saved_timer:
        return []
    held = (thing.shape for one in present for thing in one.family()) if scope.holder else ()
    for shapes in (held, (each for alike in ruleset.things.values() for each in alike)):
        things = (each for each in shapes if not each.is_creature)
        names = (each.name for each in things if may_fit(ruleset, thing_of(each.id), want))
        if found := fitting(name.text, names):
            return found
    return []


def value(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr | None:
    """Find what a name that is not known could be part of."""
    ruleset = scope.ruleset
    if not _is_typed(scope) or (want and want.required.tag != "thing"):
        return None
    is_member = want is None and ruleset.shapes[CREATURE_KIND].member(name.key)
    if is_member or name.key in ruleset.removed or not (found := _candidates(scope, name, want)):
        return None
    if len(found) > 1:
        return several(scope, name, found)
    whole = nodes.Name(name.span, found[0])
    if scope.outer and (seen := lookup.variable(scope, whole)):
        scope.captured[name.key] = scope.captured.pop(whole.key)  # By the name in the kept text.
        return seen
    return lookup.named_value(scope, whole, want)


def several(scope: Scope, name: nodes.Name, found: list[str]) -> ir.Expr:
    return scope.report(name.span, f"`{name.text}` could be {listing(found)}.", "Say which.")
