"""What a creature might do with a turn, going by the declared actions and their roles.

These are plain data, so that they hold for every copy of a game and can be kept in the cache.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

import attrs

from ccdsl.engine.actions import commands, reactions
from ccdsl.engine.game import CancelAction, Direction, Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing, things_in
from ccdsl.errors import Refusal
from ccdsl.model.ruleset import EventDef, Ruleset, Shape, SlotDef
from ccdsl.model.types import THING_KIND

Aim = Literal["foe", "friend", "self"]
Label = tuple[str, str]  # A thing's shape and name, which its copies in other games share.

REPERTOIRE = "repertoire"  # A creature's list of the things that it can use without holding them.
_TARGETING = (None, "on", "to", "against")


@attrs.frozen(eq=False)
class Form:
    """An action, and the places among its roles of those that tactics fill in."""

    key: str
    name: str
    function: str | None  # None if things grant it.
    blanks: tuple[object, ...]  # What stands for each role that is left out.
    by: int
    tool: int | None
    target: int | None
    group: int | None
    amount: int | None  # A number that has a default.
    tool_kind: str | None
    needs_target: bool

    @property
    def is_granted(self) -> bool:
        return self.function is None

    @property
    def is_aimed(self) -> bool:
        return self.target is not None or self.group is not None


@attrs.frozen(eq=False)
class Move:
    form: Form
    tool: Label | None
    aim: Aim
    reach: int = 1  # The most targets that it is given.
    amount: int | None = None
    offer: str | None = None  # One that it accepts.


def _is_required(role: SlotDef) -> bool:
    return not role.has_default and role.type.tag != "optional"


def forms(ruleset: Ruleset) -> list[Form]:
    """Return the actions that someone does, and whose required roles can all be filled."""
    actions = (event for event in ruleset.events.values() if event.is_action)
    return [form for event in actions if (form := _form(ruleset, event))]


def _form(ruleset: Ruleset, event: EventDef) -> Form | None:
    by, roles = event.role("by"), list(event.roles)
    if not (by and ruleset.is_creature(by.type.required)):
        return None
    others = [role for role in roles if role is not by]
    aimed = [role for role in others if role.preposition in _TARGETING]
    tools = (role for role in others if _takes_tool(ruleset, role))
    singles = (role for role in aimed if ruleset.is_creature(role.type.required))
    lists = (r for r in aimed if r.type.tag == "list" and ruleset.is_creature(r.type.inner))
    numbers = (role for role in others if role.type.tag == "number" and role.has_default)
    tool, target, group, amount = (next(it, None) for it in (tools, singles, lists, numbers))
    if any(_is_required(role) for role in others if role not in (tool, target, group)):
        return None

    def place(role: SlotDef | None) -> int | None:
        return roles.index(role) if role else None

    return Form(
        event.key,
        event.name,
        None if event.owners else event.function,
        tuple(... if it.has_default else None for it in roles),
        roles.index(by),
        place(tool),
        place(target),
        place(group),
        place(amount),
        tool.type.required.name if tool else None,
        any(_is_required(role) for role in (target or group,) if role),
    )


def _takes_tool(ruleset: Ruleset, role: SlotDef) -> bool:
    of = role.type.required
    return of.tag == "thing" and of.name != THING_KIND and not ruleset.is_creature(of)


def fits(form: Form, shape: Shape) -> bool:
    return form.tool_kind in shape.ancestry


def label(thing: Thing) -> Label:
    return thing.shape.id, thing.name


def at_hand(game: Game, creature: Thing) -> list[Thing]:
    things = list(creature.family())
    if creature.shape.member(REPERTOIRE):
        things += things_in(fields.member(game, creature, REPERTOIRE))
    return things


def uses(game: Game, form: Form, things: Sequence[Thing]) -> Iterator[Label | None]:
    """Yield each thing that the action could be done with. None leaves the role to its default."""
    if form.is_granted and not any(form.key in each.shape.actions for each in things):
        return
    tools = dict.fromkeys(label(each) for each in things if fits(form, each.shape))
    yield from tools
    role = None if form.tool is None else game.ruleset.events[form.key].roles[form.tool]
    if role is None or role.type.tag == "optional" or (role.has_default and not tools):
        yield None


def make(game: Game, move: Move, doer: Thing, tool: Thing | None, targets: Sequence[Thing]) -> None:
    form = move.form
    roles = [*form.blanks, True]
    roles[form.by] = doer
    if tool and form.tool is not None:
        roles[form.tool] = tool
    if targets and form.target is not None:
        roles[form.target] = targets[0]
    if targets and form.group is not None:
        roles[form.group] = tuple(targets if form.target is None else targets[1:])
    if move.amount and form.amount is not None:
        roles[form.amount] = move.amount
    if form.function:
        game.functions[form.function](*roles)
    else:
        game.functions["perform"](form.key, *roles)


def attempt(
    game: Game, move: Move, doer: Thing, tool: Thing | None, targets: Sequence[Thing]
) -> str | None:
    """Make a move as a command. If it is refused, take it back and return the reason."""
    if move.offer:
        game.direction = Direction({move.offer: [True]})
    start = reactions.checkpoint(game)
    try:
        make(game, move, doer, tool, targets)
    except CancelAction:
        pass
    except Refusal as refused:
        if game.steps < 0:
            raise
        reactions.take_back(game, start)
        game.direction = game.doer = None
        return refused.diagnostics[0].message
    if move.offer and game.direction:
        game.direction.answered.add(move.offer)  # If it never came up, that is not worth a note.
    commands.settle(game)
    return None
