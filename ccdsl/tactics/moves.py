"""What a creature might do with a turn, going by the declared actions and their roles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

import attrs

from ccdsl.engine.actions import commands, reactions
from ccdsl.engine.bookkeeping import ABSENT
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing, things_in
from ccdsl.errors import Refusal
from ccdsl.model.ruleset import EventDef, Ruleset, Shape, SlotDef
from ccdsl.model.types import THING_KIND

Aim = Literal["foe", "friend", "self"]
Label = tuple[str, str]  # A thing's shape and name, which its copies in other games share.

REPERTOIRE = "repertoire"  # A creature's list of the things that it can use without holding them.
_TARGETING = (None, "on", "to", "against")


@attrs.frozen
class Form:
    """An action, and which of its roles take the doer, a thing, a target and several targets."""

    event: EventDef
    tool: SlotDef | None
    target: SlotDef | None
    group: SlotDef | None

    @property
    def needs_target(self) -> bool:
        role = self.target or self.group
        return role is not None and _is_required(role)


@attrs.frozen(eq=False)
class Move:
    form: Form
    tool: Label | None
    aim: Aim
    reach: int = 1  # The most targets that it is given.


def _is_required(role: SlotDef) -> bool:
    return not role.has_default and role.type.tag != "optional"


def forms(ruleset: Ruleset) -> list[Form]:
    """Return the actions that someone does, and whose required roles can all be filled."""
    found = []
    for event in ruleset.events.values():
        by = event.role("by")
        if not (event.is_action and by and ruleset.is_creature(by.type.required)):
            continue
        others = [role for role in event.roles if role is not by]
        aimed = [role for role in others if role.preposition in _TARGETING]
        tools = (role for role in others if _takes_tool(ruleset, role))
        singles = (role for role in aimed if ruleset.is_creature(role.type.required))
        lists = (r for r in aimed if r.type.tag == "list" and ruleset.is_creature(r.type.inner))
        form = Form(event, next(tools, None), next(singles, None), next(lists, None))
        if not any(
            _is_required(r) for r in others if r not in (form.tool, form.target, form.group)
        ):
            found.append(form)
    return found


def _takes_tool(ruleset: Ruleset, role: SlotDef) -> bool:
    of = role.type.required
    return of.tag == "thing" and of.name != THING_KIND and not ruleset.is_creature(of)


def fits(form: Form, shape: Shape) -> bool:
    return form.tool is not None and form.tool.type.required.name in shape.ancestry


def label(thing: Thing) -> Label:
    return thing.shape.id, thing.name


def at_hand(game: Game, creature: Thing) -> list[Thing]:
    things = list(creature.family())
    if creature.shape.member(REPERTOIRE):
        things += things_in(fields.member(game, creature, REPERTOIRE))
    return things


def uses(form: Form, things: Sequence[Thing]) -> Iterator[Label | None]:
    """Yield each thing that the action could be done with. None leaves the role to its default."""
    if form.event.owners and not any(form.event.key in each.shape.actions for each in things):
        return
    tools = dict.fromkeys(label(each) for each in things if fits(form, each.shape))
    yield from tools
    if (
        form.tool is None
        or form.tool.type.tag == "optional"
        or (form.tool.has_default and not tools)
    ):
        yield None


def attempt(
    game: Game, move: Move, doer: Thing, tool: Thing | None, targets: Sequence[Thing]
) -> str | None:
    """Make a move as a command. If it is refused, take it back and return the reason."""
    form, event = move.form, move.form.event
    roles: list[object] = []
    for role in event.roles:
        value: object = ABSENT
        if role.preposition == "by":
            value = doer
        elif role is form.tool and tool:
            value = tool
        elif role is form.target and targets:
            value = targets[0]
        elif role is form.group and targets:
            value = tuple(targets[1:] if form.target else targets)
        roles.append(value if value is not ABSENT else ... if role.has_default else None)
    start = reactions.checkpoint(game)
    try:
        if event.owners:
            game.functions["perform"](event.key, *roles, True)
        else:
            game.functions[event.function](*roles, True)
    except CancelAction:
        pass
    except Refusal as refused:
        if game.steps < 0:
            raise
        reactions.take_back(game, start)
        game.direction = game.doer = None
        return refused.diagnostics[0].message
    commands.settle(game)
    return None
