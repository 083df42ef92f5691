"""Changing the rules of a game in progress, and saying what came of it."""

from __future__ import annotations

from pathlib import Path

import attrs

from ccdsl.errors import Diagnostic, Error, Source, Span
from ccdsl.names import listing
from ccdsl.packs.loading import Sources
from ccdsl.syntax import nodes
from ccdsl.syntax.paths import as_on_disk, typed_path
from ccdsl.syntax.scanner import scan
from ccdsl.syntax.splitting import command_text
from ccdsl.table.outcome import Outcome
from ccdsl.table.running.changed_figures import telling_changed_figures
from ccdsl.table.running.stored_game import Play
from ccdsl.table.telling.tracing import TableTrace
from ccdsl.text_layout import Line


def declare(play: Play, command: Span, trace: TableTrace) -> None:
    """Add a declaration to the rules. Its mistakes are shown in the script that it came from."""
    number = sum(file.typed for file in play.sources.files) + 1
    typed = Source(f"(typed {number})", command_text(command) + "\n")

    def offset(at: int) -> int:
        # The two texts differ only in their indentation, so their lines end alike.
        line = typed.text.count("\n", 0, at)
        own, whole = (
            len("\n".join(text.split("\n")[: line + 1]))
            for text in (typed.text, command.text.rstrip())
        )
        return command.start + whole - max(own - at, 0)

    def placed(span: Span) -> Span:
        is_typed = span.source == typed
        return Span(command.source, offset(span.start), offset(span.end)) if is_typed else span

    def moved(each: Diagnostic) -> Diagnostic:
        related = tuple((placed(span), label) for span, label in each.related)
        return attrs.evolve(each, span=each.span and placed(each.span), related=related)

    try:
        change_rules(play, play.sources.plus(typed), trace, "")
    except Error as error:
        raise type(error)(*map(moved, error.diagnostics)) from None


def reload(play: Play, folder: nodes.Name | None, base: Path, trace: TableTrace) -> None:
    try:
        if folder:
            sources = play.sources.reread_from(as_on_disk(typed_path(base, folder.text)))
        else:
            sources = play.sources.reread(play.store.folder, play.store.home)
        with telling_changed_figures(play) as changes:
            change_rules(play, sources, trace, "The packs have not changed")
        trace.add("told", outcome=Outcome(changes))
    except Error as error:
        note = Diagnostic(
            None, "Nothing was reloaded. The old rules still run.", severity="warning"
        )
        raise type(error)(*error.diagnostics, note) from None


def change_rules(play: Play, sources: Sources, trace: TableTrace, if_same: str) -> None:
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
