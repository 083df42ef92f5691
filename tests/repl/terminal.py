"""The real program in a pseudo-terminal, with an emulator to read its screen."""

import os
import signal
import sys

import pexpect
import pyte

ENTER, TAB, UP, RIGHT, CTRL_C, CTRL_D, CTRL_R = "\r", "\t", "\x1b[A", "\x1b[C", "\3", "\4", "\x12"
ROWS, COLUMNS = 60, 80
PROGRAM = [sys.executable, "-m", "ccdsl"]


class Terminal:
    def __init__(self, *arguments, program=PROGRAM, **variables):
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.screen, self.raw = pyte.Screen(COLUMNS, ROWS), ""
        self.stream = pyte.Stream(self.screen)
        self.child = pexpect.spawn(
            program[0],
            [*program[1:], *map(str, arguments)],
            env=inherited | {"TERM": "xterm"} | variables,
            dimensions=(ROWS, COLUMNS),
            encoding="utf-8",
            # Tests that are run in the background would otherwise pass on their deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.child.send

    @property
    def text(self):
        lines = (self._row(number).rstrip() for number in range(ROWS))
        return "\n".join(filter(None, lines))

    @property
    def cursor_line(self):
        return self._row(self.screen.cursor.y)[: self.screen.cursor.x]

    def _row(self, number):
        cells = self.screen.buffer[number]
        return "".join(cells[column].data for column in range(COLUMNS))

    def _read(self):
        data = self.child.read_nonblocking(65536, timeout=60)
        self.raw += data
        self.stream.feed(data)

    def until(self, is_so):
        try:
            while not is_so():
                self._read()
        except (pexpect.TIMEOUT, pexpect.EOF):
            raise AssertionError(f"The screen stopped at:\n{self.text}") from None
        return self

    def sees(self, text):
        return self.until(lambda: text in self.text)

    def at(self, line):
        """Wait until the cursor stands after exactly this."""
        return self.until(lambda: self.cursor_line == line)

    def press(self, keys):
        self.child.send(keys)
        return self

    def enter(self, line, then="> "):
        """Type a line, and wait for the prompt that follows it."""
        row = self.screen.cursor.y
        self.press(line + ENTER)
        return self.until(lambda: self.screen.cursor.y > row and self.cursor_line == then)

    def paste(self, text):
        return self.press(f"\x1b[200~{text}\x1b[201~")

    def ended(self):
        try:
            while True:
                self._read()
        except pexpect.EOF:
            self.child.close()
        return self.child.exitstatus
