"""The table: one game, the rules that it is played by, and the commands that change either."""

from __future__ import annotations

import os
import random
from pathlib import Path
from typing import Any

import attrs

from ccdsl import syntax
from ccdsl.check.packs import Request, Sources
from ccdsl.compile.program import Session, compile_packs
from ccdsl.engine.migration import Migration
from ccdsl.engine.records import Delta
from ccdsl.engine.things import Thing
from ccdsl.engine.trace import Trace
from ccdsl.errors import Source, Span, mistake
from ccdsl.syntax import nodes
from ccdsl.table.chance import QUEUE, SEED, TableChance
from ccdsl.table.narration import narrate


@attrs.frozen
class _Entry:
    delta: Delta
    before: Sources
    after: Sources


class _Names:
    def __init__(self, session: Session) -> None:
        self.game = session.game

    def __contains__(self, key: object) -> bool:
        return key in self.game.present or key in self.game.ruleset.things


class Table:
    def __init__(self, *packs: str | os.PathLike[str], seed: int | None = None) -> None:
        self.session = self._open(Sources().plus(*map(Request.from_argument, packs)), {})
        game = self.session.game
        game.write(game.world, SEED, random.getrandbits(62) if seed is None else seed)
        self._commit(self.sources)
        self._done: list[_Entry] = []
        self._undone: list[_Entry] = []

    @property
    def sources(self) -> Sources:
        return self.session.program.sources

    def _open(self, sources: Sources, records: dict[int, Any]) -> Session:
        chance = TableChance()
        session = Session(compile_packs(sources), chance, records)
        chance.game = session.game
        return session

    def run(self, text: str) -> list[str]:
        source = syntax.text_source("<command>", text)
        return self.run_span(Span(source, 0, len(source.text)), Path.cwd())

    def run_span(self, span: Span, base: Path) -> list[str]:
        return [line for each in syntax.split_commands(span) for line in self._run(each, base)]

    def value(self, text: str) -> Any:
        node = syntax.parse_expression(syntax.text_source("<value>", text), _Names(self.session))  # type: ignore[arg-type]
        with self.session.transaction():
            value = self.session.expression(node)()
        self.session.game.rollback(0)
        return _plain(value)

    def require_no_queued_faces(self, span: Span) -> None:
        if left := self.session.game.world.data.get(QUEUE):
            raise mistake(f"Dice were left over: {' '.join(map(str, left))}.", None, span)

    def _run(self, span: Span, base: Path) -> list[str]:
        node = syntax.parse_command(span, _Names(self.session))  # type: ignore[arg-type]
        before, game = self.sources, self.session.game
        trace = game.trace = Trace()
        match node:
            case nodes.Housekeeping(word="undo"):
                self._undone.append(entry := self._done.pop())
                self.session.codec.replay(entry.delta, forward=False)
                return []
            case nodes.Use():
                request = Request(node.name.text, node.is_path, str(base), node.name.span)
                self._change_rules(before.plus(request))
            case nodes.Statement() | nodes.Option():
                with self.session.transaction():
                    self.session.command(node)()
            case _:
                self._change_rules(before.plus(Source("<typed>", span.text)))
        self._done.append(self._commit(before))
        return narrate(trace.root)

    def _change_rules(self, sources: Sources) -> None:
        session = self._open(sources, self.session.codec.records)
        with session.transaction():
            Migration(session.codec, self.session.codec).run()
        self.session = session

    def _commit(self, before: Sources) -> _Entry:
        codec, journal = self.session.codec, self.session.game.journal
        delta = codec.delta(journal)
        delta.apply_to(codec.records)
        journal.clear()
        return _Entry(delta, before, self.sources)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.name if isinstance(value, Thing) else value
