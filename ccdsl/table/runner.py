"""Carrying out one command that may change the game, as often as its questions make that needed."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from ccdsl import dice
from ccdsl.check.model import RuleDef
from ccdsl.check.packs import Request, Sources
from ccdsl.engine.trace import Step
from ccdsl.errors import Diagnostic, Error, Refusal, Source, Span, mistake
from ccdsl.headroom import building_up
from ccdsl.names import listing
from ccdsl.syntax import nodes
from ccdsl.syntax.layout import indentation
from ccdsl.syntax.paths import as_on_disk, typed_path
from ccdsl.syntax.scanner import scan
from ccdsl.table.chance import DRAWS, SEED, Paused, Tape
from ccdsl.table.outcome import Line, Outcome
from ccdsl.table.play import Play
from ccdsl.table.telling.explanation import Explanation, explain
from ccdsl.table.telling.narration import Told, narrate
from ccdsl.table.telling.tracing import TableTrace

_WORTH_KEEPING = ("note", "say", "roll", "event")


def command_text(span: Span) -> str:
    return textwrap.dedent(indentation(span.source.text, span.start) + span.text).strip()


@attrs.define
class Attempt:
    """A command, the answers that it has been given, and how much of it has been told.

    `so_far` gives the game as it stood at the latest question, if the command had changed it.
    """

    node: nodes.Node
    span: Span
    base: Path
    tape: Tape
    told: Told = attrs.Factory(set)
    paused: Paused | None = None
    so_far: Callable[[], Play] | None = None


@attrs.define
class Runner:
    """Holds what lasts from one command to the next, but is no part of the game.

    That is the `answers` given beforehand, the `spare` dice typed for a command that was refused,
    the explanation of the last command if it left no history, and the rules that it `fired`.
    `looks` counts each `print` and `expect`, so that one which is repeated rolls afresh.
    """

    answers: list[str] = attrs.Factory(list)
    spare: list[tuple[str, str]] = attrs.Factory(list)
    unrecorded: Explanation | None = None
    fired: set[RuleDef] = attrs.Factory(set)
    looks: Counter[tuple[str, int]] = attrs.Factory(Counter)

    def attempt(self, node: nodes.Node, span: Span, base: Path, asks: bool) -> Attempt:
        answers, self.answers = self.answers, []
        return Attempt(node, span, base, Tape(asks, answers, list(self.spare), span=span))

    def run(self, play: Play, attempt: Attempt, ask_table: Any) -> Outcome:
        """Run a command from its start. If it has to ask, it changes nothing and is `paused`."""
        before, tape, text = play.session, attempt.tape, command_text(attempt.span)
        trace = TableTrace(play.game)
        self.fired, attempt.paused = trace.fired, None
        play.chance.tape, tape.used, tape.draws, tape.rolls = tape, 0, 0, {}
        look = (text, play.game.world.data.get(DRAWS, 0))
        tape.stream = f" {text} {self.looks[look]}" if _is_look(attempt.node) else ""
        try:
            try:
                play.game.trace, play.game.ask_table = trace, ask_table
                self._carry_out(play, attempt, trace)
            except dice.FacesNeeded as problem:
                raise tape.ask_for_faces(problem) or problem from None
            if tape.stream and tape.draws:
                self.looks[look] += 1
                if play.has_only_rolled():
                    play.game.rollback(0)
            return self._conclude(play, attempt, text, trace.root)
        except BaseException as failure:
            play.take_back(before)
            if isinstance(failure, Paused):
                return self._pause(attempt, failure, trace.root)
            if isinstance(failure, Refusal):
                self._refused(tape, explain(text, trace.root, failure.diagnostics[0].message))
            raise
        finally:
            play.chance.tape = Tape()

    def _carry_out(self, play: Play, attempt: Attempt, trace: TableTrace) -> None:
        node, sources = attempt.node, play.sources
        match node:
            case nodes.Housekeeping(word="reload"):
                _reload(play, node.argument, attempt.base, trace)
            case nodes.Housekeeping(argument=nodes.Name(text=seed)):
                play.game.write(play.game.world, SEED, int(seed))
            case nodes.Use(name=name):
                request = Request(name.text, node.is_path, str(attempt.base), name.span)
                _change_rules(play, sources.plus(request), trace, f"{name.text} is already in use")
            case nodes.Statement() | nodes.Option():
                function = play.session.command(node)
                with play.session.transaction(), building_up():
                    try:
                        function()
                    except Paused:
                        attempt.so_far = play.frozen() if play.game.journal else None
                        raise
            case _:
                number = sum(file.typed for file in sources.files) + 1
                typed = Source(f"(typed {number})", command_text(attempt.span) + "\n")
                _change_rules(play, sources.plus(typed), trace, "")
        if left := attempt.tape.answers[attempt.tape.used :]:
            if not attempt.tape.asks:
                message = f"This command did not ask for {listing(map(repr, left), 'and')}."
                raise mistake(message, "Remove that `answer`.", attempt.span)
            del attempt.tape.answers[attempt.tape.used :]

    def _pause(self, attempt: Attempt, paused: Paused, root: Step) -> Outcome:
        if not attempt.tape.asks:
            message = f"An `answer` is too short. {paused.request.prompt}."
            raise mistake(message, None, attempt.span) from None
        attempt.paused = paused
        self.unrecorded = explain(command_text(attempt.span), root)
        return narrate(root, attempt.told, _is_setting(attempt.node))

    def _refused(self, tape: Tape, explanation: Explanation) -> None:
        self.unrecorded = explanation
        if tape.asks:
            self.spare = [*tape.typed_dice(), *tape.spare]

    def _conclude(self, play: Play, attempt: Attempt, text: str, root: Step) -> Outcome:
        is_setting, tape = _is_setting(attempt.node), attempt.tape
        kinds = {step.kind for step in root.walk()}
        outcome = whole = narrate(root, None, is_setting)
        if attempt.told:
            outcome = narrate(root, attempt.told, is_setting)
        matters = not _is_look(attempt.node) and not kinds.isdisjoint(_WORTH_KEEPING)
        if play.commit(text, tape.answers, whole.lines, explain(text, root), matters):
            self.unrecorded = None
        if tape.rolls or "turn" in kinds:
            self.spare = []
        return outcome


def _is_look(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Print | nodes.Expect)


def _is_setting(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Assign | nodes.ForEach | nodes.If | nodes.Repeat | nodes.While)


def _reload(play: Play, folder: nodes.Name | None, base: Path, trace: TableTrace) -> None:
    try:
        if folder:
            sources = play.sources.reread_from(as_on_disk(typed_path(base, folder.text)))
        else:
            sources = play.sources.reread(play.store.path and play.store.path.absolute().parent)
        _change_rules(play, sources, trace, "The packs have not changed")
    except Error as error:
        note = Diagnostic(
            None, "Nothing was reloaded. The old rules still run.", severity="warning"
        )
        raise type(error)(*error.diagnostics, note) from None


def _change_rules(play: Play, sources: Sources, trace: TableTrace, if_same: str) -> None:
    old = play.sources
    if sources.has_text_of(old):
        lines = [Line(if_same, "quiet")]
    else:
        lines = news_of_rules(old, sources, play.migrate(sources, trace))
    trace.add("told", outcome=Outcome(lines))


def _heading(typed: Source) -> str:
    """Return as much of a declaration as names it."""
    line = typed.text.partition("\n")[0]
    ends = (
        token.start
        for token in scan(Span(typed, 0, len(line)), is_command=False)
        if token.text in ":=("
    )
    return line[: next(ends, None)].strip()


def news_of_rules(before: Sources, after: Sources, parked: list[str]) -> list[Line]:
    old, new = before.texts, after.texts
    fresh = [file for file in after.files if old.get(file.id) != new[file.id]]
    packs = dict.fromkeys(Path(file.folder or file.id).stem for file in fresh if not file.typed)
    verb = "Using" if old.items() <= new.items() else "Reloaded"
    news = f"{verb} {listing(packs, 'and')}"
    if not packs:
        headings = [_heading(file.source) for file in fresh]
        news = f"Into the rules: {listing(headings, 'and')}" if headings else "Reloaded the packs"
    lines = [Line(news, "note")]
    if parked:
        lines.append(Line("Parked, until the rules have a place for them again:", "warning"))
        lines += [Line(f"  {each}", "warning") for each in parked]
    return lines
