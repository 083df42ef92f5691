"""A `while` or an `until` in plain words, with the names of those that it is about."""

from __future__ import annotations

from functools import lru_cache

from ccdsl.engine.bookkeeping import GIVER, Deferred
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Error, Source, Span
from ccdsl.names import name_key
from ccdsl.prose.english import possessive, spaced
from ccdsl.prose.phrases import Phrases
from ccdsl.syntax import nodes
from ccdsl.syntax.parser import parse_ending
from ccdsl.syntax.trees import nodes_in


@lru_cache(maxsize=256)
def _parsed(text: str, names: frozenset[str]) -> nodes.Until | nodes.Expr:
    return parse_ending(Span(Source("", text), 0, len(text)), names)


def ending_words(game: Game, deferred: Deferred) -> str:
    block, this, values = deferred
    captured = {key: value for (key, _), value in zip(block.captured, values, strict=True)}
    names = frozenset({*game.ruleset.things, *captured} if block.in_command else ())
    try:
        tree = _parsed(block.text, names)
    except Error:  # It names something that the rules have lost, and `show` lists it as parked.
        return "until it is ended"
    known = {
        node.span: words
        for node in nodes_in(tree)
        if (key := _key_of(node)) and (words := _meaning(game, key, captured, this))
    }
    phrases = Phrases({}, known=known)
    return phrases.until(tree) if isinstance(tree, nodes.Until) else f"while {phrases.test(tree)}"


def _key_of(node: nodes.Node) -> str | None:
    match node:
        case nodes.Var():
            return node.name.key
        case nodes.Text(parts=[str(words)]):
            return name_key(words)
    return None


def _meaning(game: Game, key: str, captured: dict[str, object], this: Thing | None) -> str | None:
    own = {"me": this.me, "this": this, "giver": GIVER.of(this)} if this else {}
    value = {**own, **captured}.get(key)
    if value is None and this and this.shape.member(key):
        value = this.data.get(key)
        if not things_in(value):
            return f"{possessive(this.held_name)} {spaced(key)}"
    if isinstance(value, Thing):
        return value.held_name
    if value is not None and not isinstance(value, list):  # A list here is an event.
        return wording(value)
    return next((shape.name for shape in game.ruleset.things.get(key, ())), None)
