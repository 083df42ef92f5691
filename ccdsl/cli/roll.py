"""`ccdsl roll`"""

from __future__ import annotations

import gc

import click

from ccdsl.cli.output import json_option, print_json, seed_option
from ccdsl.errors import printable


def joined(ctx: click.Context, _: click.Parameter, words: tuple[str, ...]) -> str:
    """Take an expression from several arguments, any of which may start with a minus."""
    for word in words:
        if word.startswith("--") and word[2:3].isalpha():
            known = [name for parameter in ctx.command.params for name in parameter.opts]
            raise click.NoSuchOption(word, possibilities=[n for n in known if n[:3] == word[:3]])
    return " ".join(words)


# `-h` would be found inside `-2d20kh1`.
EXPRESSION_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@click.command("roll", context_settings=EXPRESSION_SETTINGS)
@click.argument("expression", nargs=-1, required=True, callback=joined)
@seed_option
@json_option
def command(expression: str, seed: int | None, as_json: bool) -> None:
    """Roll dice, as in `ccdsl roll 4d6kh3 + 1`."""
    gc.disable()  # Starting up makes many objects and no garbage, and is all that a roll costs.
    try:
        from ccdsl.table.rolling import roll

        rolled = roll(expression, seed)
    finally:
        gc.freeze()
        gc.enable()
    notes = []
    if "<" in expression or ">" in expression:
        from ccdsl.syntax.face_notes import face_notes  # Plain rolls are spared the lexer.

        notes = face_notes(expression)
    if as_json:
        print_json(
            {"total": rolled.total, "text": rolled.text} | ({"notes": notes} if notes else {})
        )
    else:
        for note in notes:
            click.echo(note)
        total = rolled.total
        if isinstance(total, bool):
            total = "yes" if total else "no"
        click.echo(printable(f"{rolled.text} = {total}"))
