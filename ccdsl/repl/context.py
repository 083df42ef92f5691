"""What fits after the words that have been typed, going by the commands' and actions' own usage."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

import attrs

from ccdsl import syntax
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import BUILT_IN_EVENTS, MINUTES, EventDef, Shape
from ccdsl.model.types import CREATURE_KIND
from ccdsl.repl.vocabulary import Term, Terms, Vocabulary, commands, words
from ccdsl.syntax.words import HANDLER_WORDS, PREPOSITIONS
from ccdsl.table.commands import COMMANDS, DIRECTIONS, Command
from ccdsl.table.vocabulary import BLOCK_WORDS, unclosed

LONGEST_NAME = 6  # In words.
_OPENS_BLOCK = frozenset([*BLOCK_WORDS, *HANDLER_WORDS])
_Found = TypeVar("_Found")


def _ending(keys: list[str], find: Callable[[str], _Found | None]) -> _Found | None:
    """Look up the name that these words end with, which may be several of them."""
    found = (find("_".join(keys[-length:])) for length in range(LONGEST_NAME, 0, -1))
    return next(filter(None, found), None)


def _innermost(keys: list[str]) -> list[str]:
    """Drop whatever leads up to the command that is being typed."""
    for at, key in enumerate(keys):
        opens = key == ":" and keys[0] in _OPENS_BLOCK and not unclosed(keys[:at])
        if opens or key == ";" or (keys[0], key) in (("odds", "after"), ("expect", "refused")):
            return _innermost(keys[at + 1 :])
    return keys


@attrs.define
class Context:
    """`keys` are the words before the cursor, and `above` those of each line that encloses them."""

    known: Vocabulary
    keys: list[str] = attrs.field(converter=_innermost)
    above: list[list[str]]

    def terms(self) -> Terms:
        keys, rules = self.keys, self.known.rules
        if not keys:
            return self._opening()
        if keys[-1] == ".":
            owner = self._owner(keys[:-1])
            return self.known.members(owner) if owner else []
        if (inside := self._in_brackets()) is not None:
            return inside
        if (directed := self._in_direction()) is not None:
            return directed
        if len(self.above) == 1 and keys[1:2] == [":"] and (shape := self._declared()):
            return self._value_of(shape, keys[0])
        if keys[0] in HANDLER_WORDS and keys[1:] in ([], ["of"]) and keys[0] != "at":
            return chain(self.known.events(actions=False), self.known.events(actions=True))
        command = COMMANDS.get(" ".join(keys[:2])) or COMMANDS.get(keys[0])
        if keys[0] in rules.events and keys[0] not in BUILT_IN_EVENTS:
            return self._in_event(rules.events[keys[0]])
        if command and not (self.above and command.word in ("give", "take") and keys[1:]):
            return self._in_command(command)
        return self._anything() if self.above or keys[0] in _OPENS_BLOCK else []

    def _opening(self) -> Terms:
        if len(self.above) == 1 and (shape := self._declared()):
            return chain(self.known.fields(shape), words(*sorted(HANDLER_WORDS), "rule", "define"))
        return chain(self.known.openers(), self._anything() if self.above else ())

    def _anything(self) -> Iterator[Term]:
        for line in self.above:
            if line[0] in HANDLER_WORDS and (event := _ending(line[:2], self._event)):
                yield from self.known.members(event)
        yield from self.known.values()
        yield from words(*sorted(syntax.KEYWORDS))

    def _event(self, key: str) -> EventDef | None:
        return self.known.rules.events.get(key)

    def _declared(self) -> Shape | None:
        """Return the kind of the thing whose block this is."""
        first, *rest = self.above[0]
        return self.known.rules.kind(rest[0] if first in ("change", "replace") and rest else first)

    def _shape(self, key: str) -> Shape | None:
        rules, creature = self.known.rules, self.known.table.game.present.get(key)
        named = next(iter(rules.things.get(key, ())), None)
        return creature.shape if creature else named or rules.kind(key)

    def _owner(self, keys: list[str]) -> Shape | EventDef | None:
        """Work out what stands before a dot."""
        rules = self.known.rules
        if keys[-2:-1] == ["."]:
            outer = self._owner(keys[:-2])
            members = outer.slots if isinstance(outer, EventDef) else outer.fields if outer else {}
            if member := members.get(keys[-1]):
                return rules.shapes.get(member.type.element.name)
            return outer if keys[-1] in ("first", "last") else None
        if keys[-1:] == ["this"] and self.above:
            return self._declared()
        if "overruling" in keys and (event := self._event(keys[-1])):
            return event
        found = _ending(keys, self._shape) or _ending(keys, self._event)
        is_local = self.above or keys[-1:] in (["active"], ["it"])
        return found or (rules.shapes[CREATURE_KIND] if is_local else None)

    def _value_of(self, shape: Shape, key: str) -> Terms:
        field = shape.fields.get(key)
        wanted = field and self.keys[-1] in (":", "[", ",", "=", "==", "!=")
        return self.known.of_type(field.type) if field and wanted else []

    def _in_brackets(self) -> Terms | None:
        """Complete the fields of `Thing(field: value)`, and their values."""
        keys, opened = self.keys, unclosed(self.keys)
        at = next((at for at in reversed(opened) if keys[at] == "("), 0)
        if not at or not (shape := _ending(keys[:at], self._shape)):
            return None
        given = [key for key, colon in pairwise(keys[at:]) if colon == ":"]
        if keys[-1] in "(," and at == opened[-1]:
            return self.known.fields(shape, given)
        return self._value_of(shape, given[-1]) if given else []

    def _in_direction(self) -> Terms | None:
        keys, known = self.keys, self.known
        word = next((key for key in reversed(keys[1:]) if key in DIRECTIONS), None)
        if word is None:
            return None
        if keys[-1] in (word, ",", "not") and not unclosed(keys):
            sorts = DIRECTIONS[word].completes[""]
            return known.choices(self._actor()) if "choice" in sorts else self._of_sorts(sorts)
        if word == "choosing" and keys[-1] in ":[,":
            asked = next((key for colon, key in pairwise(keys[::-1]) if colon == ":"), "")
            choices = known.rules.choices.get(asked, ())
            return chain.from_iterable(known.of_type(choice.type) for choice in choices)
        return self._directions()

    def _directions(self) -> Terms:
        return commands(each for word, each in DIRECTIONS.items() if word not in self.keys)

    def _of_sorts(self, sorts: tuple[str, ...]) -> Terms:
        return chain.from_iterable(map(self.known.of_sort, sorts))

    def _actor(self) -> Thing | None:
        keys, present = self.keys, self.known.table.game.present
        if "by" not in keys:
            return self.known.active
        after = keys[keys.index("by") + 1 :]
        names = ("_".join(after[:length]) for length in range(LONGEST_NAME, 0, -1))
        return next((present[name] for name in names if name in present), None)

    def _in_event(self, event: EventDef) -> Iterator[Term]:
        keys, known = self.keys, self.known
        if keys[-1] == "all":
            yield from known.of_sort("side")
            return
        due = keys[: opened[0]] if (opened := unclosed(keys)) and keys[-1] in "[," else keys
        is_due = len(due) == 1 or due[-1] in PREPOSITIONS
        role = event.role(due[-1] if due[1:] else None) if is_due else None
        if role:
            yield from known.of_type(role.type, self._actor())
            if role.preposition in ("by", "to"):
                yield from words("all", about="A whole side")
            yield from self._anything() if self.above else ()
        if role and (role.preposition or not (role.has_default or role.type.tag == "optional")):
            return
        for lacking in event.roles:
            if lacking.preposition and lacking.preposition not in keys:
                yield from words(lacking.preposition, about=lacking.name.upper())
        yield from self._directions()

    def _in_command(self, command: Command) -> Terms:
        known, rest = self.known, self.keys[len(command.word.split()) :]
        last = rest[-1] if rest else ""
        if last in ("=", "==", "!="):
            if command.word == "option" and (option := known.rules.options.get(rest[0])):
                return known.of_type(option.type)
            owner = self._owner(rest[:-3]) if rest[-3:-2] == ["."] else None
            if isinstance(owner, Shape):
                return self._value_of(owner, rest[-2])
        if last.isdigit() and (command.word == "wait" or rest[-2:-1] == ["for"]):
            units = [*MINUTES] if command.word == "wait" else ["round", "turn", *MINUTES]
            return words(*(unit if last == "1" else f"{unit}s" for unit in units))
        if last == "all":
            return known.of_sort("side")
        if last == ",":
            last = next((key for key in reversed(rest) if key in command.completes), last)
        if command.word == "add" and (last == ":" or last.isdigit()):
            last = ""
        if last in command.completes and (found := command.completes[last]):
            return self._of_sorts(found)
        is_sum = "value" in command.completes[""] or "=" in rest
        if is_sum and not last[-1:].isalnum() and last not in ")]":
            return known.values()
        joining = [word for word in command.completes if word and word not in rest]
        if command.word == "odds":
            joining = ["after"]
        elif command.word == "real dice" and not rest:
            joining += ["on", "off"]
        return words(*joining, about=command.usage)
