"""The groups of names that the prompt can offer, read from the table as it stands."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import attrs

from ccdsl.check.conversions import spell_out
from ccdsl.engine.things import Thing
from ccdsl.engine.time import timers, turns
from ccdsl.errors import Error
from ccdsl.model.ruleset import BUILT_IN_EVENTS, EventDef, Ruleset, Shape
from ccdsl.model.types import CREATURE_KIND, THING_KIND, Type
from ccdsl.names import name_key
from ccdsl.packs.loading import pack_names
from ccdsl.repl.keeping import summary
from ccdsl.repl.loop import LEAVING
from ccdsl.repl.screen import short_path
from ccdsl.saves import autosave, savefile
from ccdsl.table import sheets
from ccdsl.table.commands import COMMANDS, Command
from ccdsl.table.table import Table
from ccdsl.table.telling import timing
from ccdsl.table.vocabulary import description, fields_left

_MOST_DESCRIBED = 12  # Each has to be opened.


class Term(NamedTuple):
    """`about` is shown beside it. A name may need quotes; the language's own words never do.

    A spare is offered only if nothing else fits what has been typed.
    """

    name: str
    about: str | Thing | Shape = ""
    ending: str = ""
    is_name: bool = True
    is_spare: bool = False


Terms = Iterable[Term]


def words(*texts: str, about: str = "") -> Terms:
    return [Term(text, about, is_name=False) for text in texts]


def commands(entries: Iterable[Command]) -> Terms:
    return [Term(each.word, each.summary, is_name=False) for each in entries]


def named(shapes: Iterable[Shape], is_spare: bool = False) -> Terms:
    return (Term(shape.name, shape, is_spare=is_spare) for shape in shapes)


def paths(typed: str, suffixes: tuple[str, ...]) -> Terms:
    """List what is in the folder that has been typed so far."""
    folder = typed[: max(typed.rfind("/"), typed.rfind(os.sep)) + 1]
    found = []
    with suppress(OSError, ValueError), os.scandir(os.path.expanduser(folder) or ".") as entries:
        for entry in entries:
            if entry.name[0] != "." and (entry.is_dir() or entry.name.lower().endswith(suffixes)):
                found.append(f"{folder}{entry.name}{'/' if entry.is_dir() else ''}")
    return words(*sorted(found))


def autosaves(own: Path | None) -> Terms:
    """List the games that the prompt has kept. Their names are dates, so the newest come first."""
    saves = sorted(autosave.folder().glob(f"*{savefile.SUFFIX}"), reverse=True)
    others = [save for save in saves if save != own]
    for place, save in enumerate(others):
        about = "autosave"
        with suppress(Error, OSError):
            about = _summary(save, save.stat().st_mtime) if place < _MOST_DESCRIBED else about
        yield Term(short_path(save), about, is_name=False)


@lru_cache(maxsize=64)
def _summary(save: Path, modified: float) -> str:
    return summary(save)


@attrs.frozen
class Vocabulary:
    table: Table

    @property
    def rules(self) -> Ruleset:
        return self.table.game.ruleset

    @property
    def active(self) -> Thing | None:
        return turns.active(self.table.game)

    def explain(self, about: str | Thing | Shape) -> str:
        """A thing is described only once it is known to be on the menu."""
        if isinstance(about, str):
            return about
        if isinstance(about, Shape):
            return description(about) or self.rules.shapes[about.kind].name
        with self.table.play.aside():
            standing = sheets.standing(self.table.game, about)
        return ", ".join(filter(None, [standing.side, standing.figures]))

    def of_sort(self, sort: str) -> Terms:
        """Return the names of one of the sorts that the list of commands speaks of."""
        game, rules = self.table.game, self.rules
        groups: dict[str, Callable[[], Terms]] = {
            "command": lambda: commands(COMMANDS.values()),
            "creature": self.creatures,
            "value": self.values,
            "model": lambda: named(
                s for s in rules.shapes.values() if s.is_creature and not s.is_retired
            ),
            "thing": self.things,
            "action": lambda: self.events(actions=True),
            "event": lambda: self.events(actions=False),
            "choice": lambda: [term._replace(ending="") for term in self.choices(self.active)],
            "option": lambda: [self._typed(o.name, o.type, " = ") for o in rules.options.values()],
            "pack": lambda: words(*pack_names(), about="pack"),
            "timer": lambda: [
                Term(str(timer.number), timing.subject(timer), is_name=False)
                for _, timer in timers.pending(game)
            ],
        }
        if sort in groups:
            return groups[sort]()
        return [Term(name, sort) for name in self.table.names().get(sort, ())]

    def openers(self) -> Terms:
        """Return what a command can begin with."""
        yield from self.events(actions=True)
        yield from commands(COMMANDS.values())
        yield from words(*LEAVING, about="Leave; the game is saved")
        for shape in self.rules.shapes.values():
            if shape.is_kind:
                yield Term(shape.name, f"Declare a new {shape.name}")
        yield from self.events(actions=False)

    def creatures(self) -> Iterator[Term]:
        return (Term(one.name, one) for one in self.table.game.present.values())

    def things(self) -> Terms:
        return named(shape for shape in self.rules.catalog(THING_KIND) if not shape.is_creature)

    def values(self) -> Terms:
        yield from self.creatures()
        yield from (self._typed(each.name, each.type) for each in self.rules.defines.values())
        yield from (self._typed(each.name, each.type) for each in self.rules.options.values())
        yield from self.things()

    def events(self, actions: bool) -> Terms:
        events = (e for e in self.rules.events.values() if e.is_action == actions)
        return (Term(e.name, e.usage()) for e in events if e.key not in BUILT_IN_EVENTS)

    def fields(self, shape: Shape, given: Iterable[str] = ()) -> Terms:
        left = fields_left(shape, map(name_key, given))
        return [self._typed(field.name, field.type, ": ") for field in left if not field.is_state]

    def members(self, owner: Shape | EventDef) -> Terms:
        stored = owner.slots if isinstance(owner, EventDef) else owner.fields
        for group in (stored, owner.defines):
            yield from (self._typed(each.name, each.type) for each in group.values())

    def of_type(self, want: Type, holder: Thing | None = None) -> Terms:
        """Return the values of a type. If a `holder` has such things, the others are spares."""
        want = want.element
        if want.tag == "enum":
            return [Term(self.rules.enum_values.get(key, key), want.name) for key in want.values]
        if want.tag == "yes/no":
            return words("yes", "no")
        if want.tag == "side":
            return self.of_sort("side")
        if want.tag != "thing":
            return []
        if CREATURE_KIND in self.rules.shapes[want.name].ancestry:
            return self.creatures()
        held = [each.shape for each in holder.family() if each is not holder] if holder else []
        own = [shape for shape in held if want.name in shape.ancestry]
        return [*named(own), *named(self.rules.catalog(want.name), is_spare=bool(own))]

    def choices(self, chooser: Thing | None = None) -> Terms:
        """Return every choice, first those that the `chooser`'s own things put to them."""
        own = {id for each in chooser.family() for id in each.shape.ancestry} if chooser else ()
        shapes = self.rules.shapes
        choices = [choice for each in self.rules.choices.values() for choice in each]
        for choice in sorted(choices, key=lambda choice: choice.owner not in own):
            owner = shapes.get(choice.owner or "")
            about = f"{choice.form}, of {owner.name}" if owner else choice.form
            yield Term(choice.name, about, ": " if choice.form not in ("may", "offer") else "")

    def _typed(self, name: str, of: Type, ending: str = "") -> Term:
        return Term(name, "" if of.tag == "unknown" else spell_out(self.rules, of), ending, False)
