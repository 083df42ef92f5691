"""Memoising the defines that only read, in a game that is played many times over.

The compiler lists each one's inputs: the keys that it may read, and the shapes and stages whose
coming or going matters to it. Whatever changes an input forgets the results that depend on it.
Exact odds cannot use this, as their numbers belong to a path.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from ccdsl.dice import Roll
from ccdsl.engine.bookkeeping import ORDER, RANK, WATCHES
from ccdsl.engine.dependents import DEFAULT, STANDING, Dependencies, Dependents, Results
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing

_MOST_RESULTS = 2000

Function = Callable[..., object]


def memoise_defines(game: Game) -> None:
    if memos := game.memos:
        return
    wanted = dict(game.memo_inputs())
    tests = [name for block, name in game.ruleset.blocks.items() if block.is_test]
    for verdict, functions, keys in (
        (memos.standing, [STANDING], []),
        (memos.lasting, tests, [WATCHES.key]),
        (memos.unawaited, [], [WATCHES.key]),
        (memos.ranked, [game.ruleset.turn_order], [ORDER.key, RANK.key]),
    ):
        verdict.clear()
        verdict.followed = wanted.keys() & functions
        inputs = {each for name in verdict.followed for each in wanted.pop(name).inputs}
        memos.follow(verdict, (*inputs, *keys), by_creature=False)
    for name in [name for name in wanted if name.startswith(DEFAULT)]:
        memos.fixed_defaults.add(name.removeprefix(DEFAULT))
        del wanted[name]
    memos.follow(memos.fresh, (), by_creature=False)
    made = {name: _Memo(memos, game.functions[name], each) for name, each in wanted.items()}
    game.link({name: memo.lookup(game.unmodified) for name, memo in made.items()})


class _Memo(Results):
    """One define's results. It follows its inputs only once it is used, which most never are."""

    def __init__(self, memos: Dependents, function: Function, dependencies: Dependencies) -> None:
        self._memos, self._function, self._dependencies = memos, function, dependencies
        self._by_creature: bool | None = None

    def lookup(self, unmodified: Container[object]) -> Function:
        function, dependencies = self._function, self._dependencies
        unmodified = unmodified if dependencies.is_reentrant else ()

        def of_one(thing: object) -> object:
            return function(thing) if unmodified else self[thing]

        def of_several(*arguments: object) -> object:
            if unmodified or Roll in map(type, arguments):  # Equal rolls may differ in their faces.
                return function(*arguments)
            return self[arguments]

        if not dependencies.takes_one_thing:
            return of_several
        return of_one if dependencies.is_reentrant else self.__getitem__  # That runs no Python.

    def __missing__(self, key: Any) -> object:
        if self._by_creature and key and key.takes_turns:
            result = self._function(key)
        else:
            is_one = type(key) is not tuple
            result = self._function(key) if is_one else self._function(*key)
            if self._by_creature is None:
                inputs, is_local = self._dependencies.inputs, self._dependencies.is_local
                self._by_creature = is_one and is_local and key is not None and key.me is key
                self._memos.follow(self, inputs, self._by_creature)
            if self._by_creature or not all(map(_is_settled, (key,) if is_one else key)):
                return result
        if len(self) > _MOST_RESULTS:
            self.clear()
        self[key] = result
        return result


def _is_settled(value: object) -> bool:
    """A thing that is still being made reads differently once it is in play."""
    return type(value) is not Thing or value.takes_turns or not value.id or value.in_play
