"""The keys that make a block easy to type: Enter, Space and Backspace."""

from __future__ import annotations

import re

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from ccdsl import syntax
from ccdsl.repl.reading import can_run
from ccdsl.syntax.splitting import indentation

_STEP = "  "
_BRANCH = re.compile(r"\s*(?:else\s+)?if\b")


def _next_margin(line: str) -> str:
    code = [line[p.start : p.end] for p in syntax.tokens(line) if p.kind != "comment"]
    opens = code[-1:] in ([":"], ["("], ["["])
    return indentation(line, 0) + _STEP if opens else indentation(line, 0)


def _align_else(buffer: Buffer) -> None:
    """Move an `else` that was typed at the depth of a block back under its `if`."""
    *earlier, line = buffer.document.text_before_cursor.split("\n")
    if not re.match(r"\s+else\b", line):
        return
    depth = len(indentation(line, 0)) + 1
    for above in reversed(earlier):
        if above.strip() and len(indentation(above, 0)) < depth:
            depth = len(indentation(above, 0))
            if _BRANCH.match(above):
                buffer.delete_before_cursor(len(line))
                buffer.insert_text(indentation(above, 0) + line.lstrip(), fire_event=False)
                return


@Condition
def _in_margin() -> bool:
    document = get_app().current_buffer.document
    return document.current_line_before_cursor.isspace()


def bindings() -> KeyBindings:
    keys, typing = KeyBindings(), has_focus(DEFAULT_BUFFER)
    just_indented: Document | None = None

    @keys.add("enter", filter=typing)
    def _(event: KeyPressEvent) -> None:
        nonlocal just_indented
        buffer, document = event.current_buffer, event.current_buffer.document
        # Keys that are already waiting are a paste, which has its own indentation and blank lines.
        waiting = [each.data for each in event.key_processor.input_queue]
        is_last = document.on_last_line or not document.text_after_cursor.strip()
        stays_open = "\n" in buffer.text and waiting[:1] in ([" "], ["\t"])
        if is_last and not stays_open and can_run(buffer.text):
            buffer.text = buffer.text.rstrip()
            buffer.validate_and_handle()
            return
        if document.line_count == 1:
            buffer.cursor_position = len(buffer.text)
        _align_else(buffer)
        line = buffer.document.current_line_before_cursor
        is_pasted = len(waiting) > 1 and event.key_processor.input_queue[0].key != Keys.CPRResponse
        buffer.insert_text("\n" + ("" if is_pasted else _next_margin(line)), fire_event=False)
        just_indented = buffer.document

    @keys.add(" ", filter=typing & _in_margin)
    def _(event: KeyPressEvent) -> None:
        """A space typed just after automatic indentation replaces it, to avoid doubling it."""
        nonlocal just_indented
        buffer = event.current_buffer
        if buffer.document == just_indented:
            buffer.delete_before_cursor(buffer.document.cursor_position_col)
        just_indented = None
        buffer.insert_text(" ")

    @keys.add("backspace", filter=typing & _in_margin)
    def _(event: KeyPressEvent) -> None:
        nonlocal just_indented
        just_indented = None
        column = event.current_buffer.document.cursor_position_col
        event.current_buffer.delete_before_cursor((column - 1) % len(_STEP) + 1)

    @keys.add("escape", "enter", filter=typing)
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.validate_and_handle()

    return keys
