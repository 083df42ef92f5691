"""What the subcommands share: their usual options, and how they print."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from ccdsl.errors import Diagnostic, Error, mistake

Command = TypeVar("Command", bound=Callable[..., None])


class _Input(click.Path):
    """A file to read. One that is missing or unreadable is a mistake, and not wrong usage."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from ccdsl.syntax.paths import as_on_disk, typed_path

        return as_on_disk(typed_path(Path(), os.fspath(value)))


class _NewFile(_Input):
    """A file that is made if it is not there."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from ccdsl.syntax.file_names import require_portable

        require_portable(path := super().convert(value, param, ctx))
        return path


INPUT, NEW_FILE = _Input(), _NewFile()
_JSON_OWED = "ccdsl.json_owed"


def _owe_json(ctx: click.Context, _: click.Parameter, wanted: bool) -> bool:
    ctx.meta[_JSON_OWED] = wanted
    return wanted


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_owe_json, help="Print one JSON object."
)
seed_option = click.option("--seed", type=int, help="Make the dice repeatable.")


def _only_pack(_: click.Context, __: click.Parameter, packs: tuple[str, ...]) -> str | None:
    if len(packs) > 1:
        raise click.BadParameter("it takes one pack. For several, write one that uses them all.")
    return packs[0] if packs else None


def against_option(help: str) -> Callable[[Command], Command]:
    """Click would keep the last of several, and say nothing of the others."""
    return click.option("--against", metavar="PACK", multiple=True, callback=_only_pack, help=help)


_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "roll": {"fg": "cyan"},
    "note": {"fg": "green"},
    "quiet": {"dim": True},
    "warning": {"fg": "yellow"},
}


def print_json(value: Any) -> None:
    import json

    click.get_current_context().meta[_JSON_OWED] = False
    click.echo(json.dumps(value))


def print_lines(lines: Iterable[str], err: bool = False) -> None:
    """Print lines, in their styles if they have any and this is a terminal."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    for line in lines:
        style = None if is_plain else _STYLES.get(getattr(line, "style", ""))
        click.echo(click.style(line, **style) if style else line, err=err)


def diagnostic_json(diagnostic: Diagnostic) -> dict[str, Any]:
    span = diagnostic.span
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "file": span and span.source.name,
        "line": span and span.line,
        "column": span and span.column,
    }


def report(failure: Exception) -> None:
    """Put any failure on standard error in words, and into the JSON if none is printed yet."""
    if isinstance(failure, OSError):
        name = f"`{failure.filename}`: " if failure.filename else ""
        failure = mistake(f"{name}{failure.strerror or failure}.")
    elif not isinstance(failure, Error):
        if os.environ.get("CCDSL_DEBUG"):
            raise failure
        hint = "This is a fault in ccdsl. Set CCDSL_DEBUG=1 to see where, and please report it."
        failure = mistake(f"{type(failure).__name__}: {failure}", hint)
    click.echo(str(failure), err=True)
    if click.get_current_context().meta.get(_JSON_OWED) and isinstance(failure, Error):
        print_json({"errors": list(map(diagnostic_json, failure.diagnostics))})
