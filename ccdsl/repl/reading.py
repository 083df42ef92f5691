"""Where commands and answers come from when there is no line editor: a pipe or a bare terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Protocol

from ccdsl import syntax
from ccdsl.errors import Source, Span
from ccdsl.repl.screen import TYPED
from ccdsl.syntax.sources import not_utf8, require_plain_text, with_plain_breaks
from ccdsl.syntax.splitting import whole
from ccdsl.table.table import Table

PROMPT, CARRY_ON = "> ", ". "
_PIPED = "<stdin>"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # As `surrogateescape` decodes one.


class Reader(Protocol):
    """Each method raises `EOFError` at the end of input, and `KeyboardInterrupt` on Ctrl-C."""

    def commands(self, table: Table, is_unsaved: bool) -> list[Span]: ...

    def answer(self, label: str, options: list[str]) -> str: ...


def commands_in(text: str, name: str = TYPED) -> list[Span]:
    return syntax.split_commands(whole(syntax.text_source(name, text)))


def can_run(text: str) -> bool:
    """Tell whether the last of the commands in a text is finished."""
    commands = commands_in(text)
    return not commands or syntax.is_complete(commands[-1].source.text[commands[-1].start :])


class BareTerminal:
    """Reads from a terminal that has no cursor control."""

    def commands(self, table: Table, is_unsaved: bool) -> list[Span]:
        text = self.answer(PROMPT, [])
        while not can_run(text):
            text += "\n" + self.answer(CARRY_ON, [])
        return commands_in(text)

    def answer(self, label: str, options: list[str]) -> str:
        try:
            print(label, end="", file=sys.stderr, flush=True)
            return input()
        except (EOFError, KeyboardInterrupt):
            print(file=sys.stderr)
            raise


def _piped_lines() -> Iterator[str]:
    """Read standard input with the same checks and line breaks as a script file."""
    for number, line in enumerate(sys.stdin):
        if number == 0:
            require_plain_text(line.encode(errors="surrogateescape"), _PIPED)
        yield from re.findall(".*\n|.+", with_plain_breaks(Source(_PIPED, line)).text)


class Pipe:
    """Reads piped input, returning each command as soon as no more of it can follow."""

    def __init__(self) -> None:
        self._commands = self._read()

    def commands(self, table: Table, is_unsaved: bool) -> list[Span]:
        if (command := next(self._commands, None)) is None:
            raise EOFError
        if stray := _STRAY_BYTE.search(command.source.text, command.start, command.end):
            raise not_utf8(_PIPED, Span(command.source, *stray.span()).line)
        return [command]

    def answer(self, label: str, options: list[str]) -> str:
        raise EOFError

    def _read(self) -> Iterator[Span]:
        held: list[str] = []
        done = 0

        def placed(lines: list[str]) -> list[Span]:
            # Blank lines stand in for what has run, so that a mistake has its true line number.
            source = syntax.text_source(_PIPED, "\n" * done + "".join(lines))
            return syntax.split_commands(Span(source, done, len(source.text)))

        for line in _piped_lines():
            if held and not line[0].isspace() and len(placed([*held, line])) > len(placed(held)):
                yield from placed(held)
                done, held = done + len(held), []
            held.append(line)
            may_go_on = line.lstrip().lower().startswith("if ") or syntax.opens_block(line)
            if len(held) == 1 and not may_go_on and syntax.is_complete(line.rstrip()):
                yield from placed(held)
                done, held = done + 1, []
        yield from placed(held)
