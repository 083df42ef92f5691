"""The command line. Subcommand NAME is `command` in the module NAME, imported only when used."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from ccdsl.cli.output import report
from ccdsl.errors import Error
from ccdsl.names import closest

if sys.platform == "win32":
    import colorama

# Listed here so that `--help` need not import them all.
_SUBCOMMANDS = {
    "web": "Play in a browser.",
    "roll": "Roll dice.",
    "odds": "Work out the exact odds of dice.",
    "run": "Run a .play script.",
    "check": "Find the mistakes in packs.",
    "test": "Run the examples in packs.",
    "sim": "Simulate a fight many times.",
    "tune": "Find the figure that makes a fight or a thing fair.",
    "balance": "Compare the things of one kind.",
    "diff": "List what house rules change.",
    "book": "Write a players' handbook.",
    "fmt": "Lay out packs in the standard way.",
    "new": "Start a pack of your own.",
    "import": "Turn stat blocks or a spreadsheet into a pack.",
    "lsp": "Serve an editor with diagnostics and completion.",
}
_PROMPT = "play"
_INTERRUPTED = 130
_PIPE_CLOSED = 141


@contextmanager
def _ending_on_ctrl_c() -> Iterator[None]:
    """Click would say "Aborted!", and exit as if there had been a mistake."""
    try:
        yield
    except KeyboardInterrupt as interruption:
        click.echo(f"Interrupted. {interruption}".strip(), err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*_SUBCOMMANDS, _PROMPT):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUBCOMMANDS.items()))

    @_ending_on_ctrl_c()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*_SUBCOMMANDS, _PROMPT, "--version", *ctx.help_option_names):
            _refuse_a_typo(ctx, first)
            late = [word for word in args if word in _SUBCOMMANDS and not os.path.lexists(word)]
            if late and first.startswith("-"):
                ctx.fail(f"Options go after the command, as in `ccdsl {late[0]} {first}`.")
            args = [_PROMPT, *args]
        return super().parse_args(ctx, args)

    def main(self, *args: Any, **options: Any) -> Any:
        _prepare_streams()
        # Click would expand the `*` in a roll into file names on Windows.
        options.setdefault("windows_expand_args", sys.argv[1:2] not in (["roll"], ["odds"]))
        return super().main(*args, **options)

    @_ending_on_ctrl_c()
    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as failure:
            if _is_closed_pipe(failure):
                # Python flushes once more as it exits, and would complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(_PIPE_CLOSED)
            report(failure)
            ctx.exit(1)


def _prepare_streams() -> None:
    if sys.stdout is None:  # It was closed before we started.
        sys.stdout = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What goes to a file is UTF-8, like all our files: a Windows code page loses letters.
            has_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(
                encoding=None if has_encoding else "utf-8", errors="backslashreplace"
            )
    if sys.platform == "win32":
        colorama.just_fix_windows_console()  # Click leaves it to us to turn colours on.


def _is_closed_pipe(failure: Exception) -> bool:
    if sys.platform == "win32" and isinstance(failure, OSError) and not failure.filename:
        return failure.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(failure, BrokenPipeError)


def _refuse_a_typo(ctx: click.Context, word: str) -> None:
    """A word that is no pack or file, but is close to a subcommand, was meant to be that one."""
    if not word.isalpha() or os.path.lexists(word):
        return
    from ccdsl.packs.locating import Request, locate  # Slow to import, and unused by `roll`.

    try:
        locate(Request.from_argument(word))
    except Error:
        if meant := "--help" if word == "help" else closest(word, _SUBCOMMANDS):
            ctx.fail(f"There is no command or pack `{word}`. Did you mean `ccdsl {meant}`?")


@click.group(
    "ccdsl",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[PACK... | COMMAND ...]",
)
@click.version_option(package_name="ccdsl", message="ccdsl %(version)s")
def main() -> None:
    """A rules language, interpreter and prompt for tabletop game masters.

    With no command, this opens the prompt:

    \b
      ccdsl [PACK...] [SCRIPT.play] [--save FILE] [--seed N]
    """
