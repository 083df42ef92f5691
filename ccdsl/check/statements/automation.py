"""Checking `auto`, `improvise`, and the tactics that a command gives to one creature."""

from __future__ import annotations

from ccdsl.check.expressions import firing, groups, inference, lookup
from ccdsl.check.scope import FIRES, Scope, constant
from ccdsl.check.statements import deferred
from ccdsl.model import ir
from ccdsl.model.ruleset import GROUPS
from ccdsl.model.types import CREATURE_KIND, NUMBER
from ccdsl.syntax import nodes

_EVERYONE = ("creatures", "all", "everyone")


def advance(node: nodes.Advance) -> ir.Code:
    if node.word not in ("start", "next"):
        return [ir.do(node.span, node.word)]
    return [ir.do(node.span, each) for each in (node.word, "settle", "play_on")]


def automate(scope: Scope, node: nodes.Automate) -> ir.Code:
    who, on = node.group, constant(node.on)
    name = who.side if isinstance(who, nodes.Everyone) else inference.as_name(who)
    if name and name.key in _EVERYONE and name.key not in scope.checker.present:
        return [scope.do(node.span, "automate_everyone", on)]
    if name and name.key not in GROUPS:
        is_known = name.key in scope.checker.present or lookup.variable(scope.trial(), name)
        if isinstance(who, nodes.Everyone) or not is_known:
            return [scope.do(who.span, "automate_named", constant(name.text), on)]
    return [scope.do(node.span, "automate", groups.members(scope, who), on)]


def set_tactics(scope: Scope, node: nodes.SetTactics) -> ir.Code:
    creature = firing.creature_in_play(scope, node.creature)
    shapes = scope.ruleset.shapes
    shape = shapes.get(creature.type.name) or shapes[CREATURE_KIND]
    tactics = deferred.closure(scope, node, shape) if node.body else constant(None)
    return [scope.do(node.span, "set_tactics", creature, tactics)]


def is_improvise(scope: Scope, node: nodes.Fire) -> bool:
    """A pack's own event of the same name comes first."""
    return node.event.key == "improvise" and node.event.key not in scope.ruleset.events


def improvise(scope: Scope, node: nodes.Fire) -> ir.Code:
    if scope.stage != "tactics":
        hint = "To have a turn played at the table, type `auto`."
        return scope.reject(node.span, "`improvise` belongs in `tactics`.", hint)
    if [role.preposition for role in node.roles] not in ([], [None]) or node.alias:
        hint = "Write `improvise`, or `improvise 1` for one action."
        return scope.reject(node.span, "`improvise` takes only a number of actions.", hint)
    most = inference.check(scope, node.roles[0].value, NUMBER) if node.roles else constant(None)
    return scope.act(FIRES, node.span, "improvise", scope.me(), most)
