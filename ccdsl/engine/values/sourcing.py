"""The operations that keep a trace's `Provenance`. Each returns the value that it is about."""

from __future__ import annotations

from typing import TypeVar

from ccdsl.engine.game import Game
from ccdsl.engine.provenance import Narration, Placeholder, Sources
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.things import Event, Thing
from ccdsl.engine.values.texts import text

T = TypeVar("T")


@operation(Effect.NARRATES)
def open_sources(game: Game, this: Thing | None) -> Sources:
    """Start with `this`, since a number written in a thing's rule is a figure of that thing."""
    frame: Sources = {this} if this else set()
    if game.trace:
        game.trace.provenance.frames.append(frame)
    return frame


@operation(Effect.NARRATES)
def close_sources(game: Game, frame: Sources, value: T, *_: object) -> T:
    if game.trace:
        game.trace.provenance.close(frame)
    return value


@operation(Effect.NARRATES)
def close_into_slot(game: Game, frame: Sources, value: T, event: Event | None, index: int) -> T:
    if game.trace and event is not None:
        game.trace.provenance.store(event, index, close_sources(game, frame, frame))
        return value
    return close_sources(game, frame, value)


@operation(Effect.NARRATES)
def from_thing(game: Game, thing: T) -> T:
    if game.trace and isinstance(thing, Thing):
        game.trace.provenance.frames[-1].add(thing)
    return thing


@operation(Effect.NARRATES)
def from_local(game: Game, value: T, sources: Sources | Thing | None) -> T:
    if game.trace:
        game.trace.provenance.frames[-1].update(sources if isinstance(sources, set) else (sources,))
    return value


@operation(Effect.NARRATES)
def from_slot(game: Game, event: Event | None, index: int) -> Event | None:
    if game.trace and event is not None:
        game.trace.provenance.read(event, index)
    return event


@operation(Effect.NARRATES)
def make_public(game: Game, event: Event, slots: tuple[int, ...]) -> None:
    if game.trace:
        game.trace.provenance.of(event).public = slots


@operation(Effect.NARRATES)
def placeholder(game: Game, frame: Sources, value: object) -> Placeholder:
    return Placeholder(close_sources(game, frame, value), frame)


@operation()
def narration(game: Game, *parts: str | Placeholder) -> Narration:
    line = Narration(text(game, *(p.value if isinstance(p, Placeholder) else p for p in parts)))
    line.parts = parts
    if game.trace:
        line.place = game.trace.root, game.trace.current
    return line
