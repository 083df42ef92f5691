"""Giving a game's state the names that its packs' `formerly` lines say it has now.

Every change is a journalled write, so it can be undone. The shape of a thing is not part of its
data, so `records` looks that up under its new name instead.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

import attrs

from ccdsl.engine.bookkeeping import (
    ABSENT,
    ALWAYS,
    RESETS,
    SEEN,
    SPENT,
    STATED,
    TIMERS,
    VARIABLES,
    WAITING,
    WATCHES,
    Key,
    Timer,
)
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.errors import Error
from ccdsl.model.former_names import keys_of
from ccdsl.model.ruleset import PERIODS, SEVERAL, BlockDef
from ccdsl.model.types import NUMBER, Type, list_of, map_of
from ccdsl.names import name_key
from ccdsl.saves.parking import PARKED, PARKED_ORDER, PARKED_VARIABLES, PARKED_WATCHES, STAND_IN

T = TypeVar("T")

_MOST_TRIES = 200  # For one timer. Each former name in it takes one, unless it is ambiguous.
_BESIDE_A_FIELD = [family.prefix for family in (PARKED, PARKED_ORDER, STAND_IN, SEEN)]
_RULE_LABEL = re.compile(r'rule "(.*)"')


class Renaming:
    def __init__(self, game: Game) -> None:
        self.game, self.rules, self.former = game, game.ruleset, game.ruleset.former
        self.rule_names = {name_key(rule.name): rule.name for rule in self.rules.all_rules()}

    def run(self, things: Iterable[Thing]) -> None:
        if not self.former.all:
            return
        world = self.game.world
        for thing in (world, *things):
            self._move_values(thing)
            self._update(thing, ALWAYS, self._answers)
            for key in (TIMERS, WATCHES, PARKED_WATCHES):
                self._update(thing, key, lambda kept: tuple(map(self._timer, kept)))
        for listed in RESETS.among(world):
            self._update(world, listed, lambda due: tuple((t, self.key(t, k)) for t, k in due))
        for lets in (VARIABLES, PARKED_VARIABLES):
            self._update(world, lets, lambda kept: {n: self._type(of) for n, of in kept.items()})
            for name, of in lets.of(world).items():
                self._rename_values(world, f"let {name}", of)

    def _update(self, thing: Thing, key: Key[T], renamed: Callable[[T], T]) -> None:
        if key.is_set(thing) and (new := renamed(key.of(thing))) != key.of(thing):
            self.game.put(thing, key, new)

    def _rename_values(self, thing: Thing, key: str, of: Type) -> None:
        for prefix in ("", *_BESIDE_A_FIELD):
            self._update(thing, Key(prefix + key, ABSENT), lambda value: self.value(value, of))

    def _move_values(self, thing: Thing) -> None:
        game, data = self.game, thing.data
        for old in dict.fromkeys(key.removeprefix(PARKED.prefix) for key in tuple(data)):
            if (new := self.key(thing, old)) == old:
                continue
            # If the `formerly` line came late, the new name has a value by now, which may be newer.
            is_late = new in data and not new.startswith(SPENT.prefix)
            moves = {each + old: each + new for each in _BESIDE_A_FIELD}
            for source, target in {**moves, old: PARKED[new].key if is_late else new}.items():
                if (value := data.get(source, ABSENT)) is not ABSENT:
                    game.write(thing, target, value)
                    game.erase(thing, source)
        for listed in (STATED, WAITING):
            self._update(thing, listed, lambda keys: tuple(self.key(thing, each) for each in keys))
        declared = self.rules.shared if thing is game.world else thing.shape.fields
        for key, each in declared.items():
            self._rename_values(thing, key, each.type)

    def key(self, thing: Thing, key: str) -> str:
        """Return the present form of a key in a thing's data."""
        if key.startswith(SPENT.prefix):
            return SPENT.prefix + self._use(key.removeprefix(SPENT.prefix), thing)
        if thing is not self.game.world:
            return self.former.now("field", key, thing.shape.fields, keys_of(thing.shape.ancestry))
        sort, _, rest = key.partition(" ")
        if key == RESETS[rest].key:
            return RESETS[self.former.now("event", rest, [*PERIODS, *self.rules.events])].key
        if sort == "option":
            return f"option {self.former.now('option', rest, self.rules.options)}"
        if sort != "state":
            return key
        owner, _, name = rest.rpartition(" ")
        rule = _RULE_LABEL.fullmatch(owner := self._label(owner))
        owner = owner if rule else self.rules.shape_id(owner)
        owners = [name_key(rule[1])] if rule else keys_of((owner,))
        prefix = f"state {owner} "
        known = {slot.removeprefix(prefix) for slot in self.rules.shared}
        name = self.former.now("field", name, known, owners)
        return prefix + name if name in known else key

    def _label(self, label: str) -> str:
        """Rename what a rule is known by: `rule "NAME"`, or else its thing's name."""
        if rule := _RULE_LABEL.fullmatch(label):
            key = self.former.now("rule", name_key(rule[1]), self.rule_names)
            return f'rule "{self.rule_names.get(key, rule[1])}"'
        names = {shape.key: shape.name for shape in self.rules.shapes.values()}
        keys = (self.former.now(sort, name_key(label), names) for sort in ("thing", "kind"))
        return next((names[key] for key in keys if key in names), label)

    def _use(self, use: str, thing: Thing) -> str:
        """Rename the wording by which a spent `once per` is remembered."""
        label, colon, trigger = use.rpartition(": ")
        wording, _, number = trigger.rpartition(" ")
        label = self._label(label) + colon
        options = [wording]
        for option in options:  # The list grows, since several names may have changed.
            if label + option in self.rules.uses:
                return f"{label}{option} {number}"
            options += [each for _, each in self._rewordings(option) if each not in options]
        return use

    def _rewordings(self, text: str) -> list[tuple[int, str]]:
        """Return the text with one former name replaced, in each possible way, and where."""
        found = []
        for old in dict.fromkeys(each.old for each in self.former.all):
            words = "[ _]+".join(map(re.escape, old.split("_")))
            for match in re.finditer(rf'"{words}"|(?<!\w){words}(?!\w)', text, re.IGNORECASE):
                for new in self.former.since(None, old):
                    name = new if new.isidentifier() else f'"{new}"'
                    found.append(
                        (match.start(), text[: match.start()] + name + text[match.end() :])
                    )
        return found

    def value(self, value: Any, of: Type) -> Any:
        match of.required.tag, value:
            case "enum", str():
                return self.former.now(
                    "value", value, of.required.values, [name_key(of.required.name)]
                )
            case "list", tuple():
                return tuple(self.value(item, of.required.inner) for item in value)
            case "map", dict():
                key, inner = of.required.key or of, of.required.inner
                return {self.value(k, key): self.value(v, inner) for k, v in value.items()}
        return value

    def _type(self, of: Type) -> Type:
        if of.tag == "enum":
            return self.rules.enums.get(
                self.former.now("enum", name_key(of.name), self.rules.enums), of
            )
        if of.tag == "thing":
            return attrs.evolve(of, name=self.rules.shape_id(of.name))
        if of.tag == "event":
            name = self.former.now("event", of.name, self.rules.events)
            slots: Collection[str] = (
                self.rules.events[name].slots if name in self.rules.events else ()
            )
            layout = tuple(self.former.now("field", slot, slots, [name]) for slot in of.values)
            return attrs.evolve(of, name=name, values=layout)
        item, key = (part and self._type(part) for part in (of.item, of.key))
        return attrs.evolve(of, item=item, key=key)

    def _answers(self, answers: Mapping[str, object]) -> dict[str, object]:
        renamed = {}
        for old, answer in answers.items():
            name = self.former.now("choice", old, self.rules.choices)
            for choice in self.rules.choices.get(name, ()):
                of = list_of(choice.type) if choice.form in SEVERAL else choice.type
                answer = self.value(answer, map_of(NUMBER, of) if choice.form == "allot" else of)
            if name == old or name not in answers:
                renamed[name] = answer
        return renamed

    def _timer(self, timer: Timer) -> Timer:
        if not timer.deferred:
            return timer
        block, this, values = timer.deferred
        block = attrs.evolve(
            block,
            owner=block.owner and self.rules.shape_id(block.owner),
            rule=self._label(block.rule),
            captured=tuple((name, self._type(of)) for name, of in block.captured),
        )
        values = tuple(self.value(v, of) for v, (_, of) in zip(values, block.captured, strict=True))
        return attrs.evolve(timer, deferred=(self._reworded(block), this, values))

    def _reworded(self, block: BlockDef) -> BlockDef:
        """Replace former names in a timer's steps, but only those that the checker objects to.

        The same word may also be a local name, some other thing's field, or part of what is said.
        """
        tried: set[str] = set()
        waiting = [block.text]
        while waiting and len(tried) < _MOST_TRIES:
            tried.add(text := waiting.pop())
            try:
                self.game.compile_block(attempt := attrs.evolve(block, text=text))
                return attempt
            except Error as error:
                span = error.diagnostics[0].span
                line = text.count("\n", 0, span.start) if span else -1
                near = [
                    (abs(at - span.start), each)
                    for at, each in self._rewordings(text)
                    if span and text.count("\n", 0, at) == line and each not in tried
                ]
                waiting += [each for _, each in sorted(near, reverse=True)]
        return block
