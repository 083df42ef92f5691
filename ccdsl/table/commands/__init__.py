"""The table's own commands. Dispatch, `help` and the prompt's completion all read this list.

Each handler is a function in a module beside this one. That module is imported when first used,
which keeps the odds explorer and the like out of start-up.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Protocol

import attrs

from ccdsl.engine.trace import Step
from ccdsl.errors import Source, Span, mistake
from ccdsl.model.ruleset import Ruleset
from ccdsl.model.types import Names
from ccdsl.syntax import nodes
from ccdsl.table.outcome import Outcome
from ccdsl.table.running.runner import Runner
from ccdsl.table.running.stored_game import Play
from ccdsl.table.running.table_tactics import ProgressBar
from ccdsl.text_layout import Line

TableCommand = nodes.Housekeeping | nodes.Odds | nodes.Why


class Host(Protocol):
    """What a handler may ask of the `Table` that runs it."""

    play: Play
    runner: Runner
    files: bool
    jobs: int | None
    progress_bar: ProgressBar

    def names(self) -> dict[str, list[str]]: ...
    def save_as(self, path: Path) -> None: ...
    def load(self, path: Path) -> list[Line]: ...
    def begin_script(self, path: Path, text: str) -> None: ...
    def played_anew(self, script: Span, base: Path) -> Host: ...
    def state(self) -> dict[str, object]: ...


@attrs.frozen
class Call:
    """One use of a command. Inside a block, `names` and `values` are that block's locals."""

    table: Host
    node: TableCommand
    base: Path
    names: Names = ()
    values: tuple[object, ...] = ()

    def run(self) -> Outcome:
        module, _, name = (COMMANDS[self.word].handler or "").rpartition(".")
        handler: Callable[[Call], Outcome] = getattr(import_module(f"{__name__}.{module}"), name)
        return handler(self)

    def evaluate(self, text: Source | nodes.Expr) -> tuple[object, Step]:
        return self.play.evaluate(text, False, self.names, self.values)

    @property
    def play(self) -> Play:
        return self.table.play

    @property
    def word(self) -> str:
        return _word(self.node)

    @property
    def argument(self) -> str:
        return name.text if (name := getattr(self.node, "argument", None)) else ""

    @property
    def span(self) -> Span:
        span: Span = (getattr(self.node, "argument", None) or self.node).span
        return span

    def count(self, default: int, of: str = "commands") -> int:
        text = self.argument or str(default)
        if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text)):
            hint = f"Give a number of {of}, as in `{self.word} 3`."
            raise mistake(f"`{text}` is not a count.", hint, self.span)
        return int(text)


@attrs.frozen
class Command:
    """`completes` maps the word before an argument ("" for the command's own) to what may follow.

    Those are keys of `Table.names()`, or `value` (any expression), `pack` or `path`. A command
    with no `handler` is compiled like a rule. One that `looks` is read-only.
    """

    word: str
    usage: str
    summary: str
    completes: dict[str, tuple[str, ...]]
    group: str
    handler: str | None = None
    looks: bool = False


COMMANDS: dict[str, Command] = {}
DIRECTIONS: dict[str, Command] = {}  # What may follow a command, on the same line.

_WHO, _VALUE, _PATH = ("creature",), ("value",), ("path",)
_TOPICS = ("command", "action", "event", "thing", "model", "kind", "rule", "option", "table")


def _group(
    title: str, into: dict[str, Command] = COMMANDS, looks: bool = False
) -> Callable[..., None]:
    def add(
        usage: str,
        summary: str,
        first: tuple[str, ...] = (),
        handler: str | None = None,
        **after: tuple[str, ...],
    ) -> None:
        word = " ".join(takewhile(lambda each: each[0].islower(), usage.split()))
        completes = {"": first} | {key.rstrip("_"): sorts for key, sorts in after.items()}
        into[word] = Command(word, usage, summary, completes, title, handler, looks)

    return add


_add = _group("Playing")
_add("add [COUNT] [NAME:] CREATURE", "Bring creatures to the table", ("model",))
_add("remove CREATURE", "Take a creature off the table", _WHO)
_add("start", "Begin an encounter")
_add("next", "Pass the turn")
_add("auto [GROUP]", "Play this turn by tactics, or a group's turns from now on", ("side", *_WHO))
_add("auto next", "Pass each turn as soon as there is nothing left to do in it")
_add("auto off [for GROUP]", "Go back to playing turns by hand", for_=("side", *_WHO))
_add("delay until after CREATURE", "Put off the present turn", _WHO)
_add("finish", "End the encounter")
_add("wait TIME", "Let game time pass, as in `wait 2 hours`")
_add("roll DICE", "Roll dice, or `roll on` a table", _VALUE, on=("table",))
_add("note TEXT", "Write in the log")

_add = _group("Looking", looks=True)
_add(
    "show [NAME [fully]]",
    "See the table, a creature, a side or a thing",
    (*_WHO, "side", "thing", "model"),
    "show.show",
)
_add("show for players", "See only what the players may", (), "show.show_for_players")
_add("print VALUE", "Show a value", _VALUE)
_add("odds VALUE [after COMMANDS]", "Work out exact odds", _VALUE, "odds_query.odds")
_add("sim [COUNT]", "See how the fight tends to go from here", (), "sim_query.sim")
_add("why [VALUE]", "Explain the last command, or a value", _VALUE, "why.why")
_add("why all", "List every step of the last command", (), "why.why")
_add("why not RULE", "Say why a rule did not fire", ("rule", "thing"), "why.why_not")
_add("log [COUNT]", "List the latest commands and what they did", (), "housekeeping.log")
_add("help [NAME]", "Explain a command, or anything in the rules", _TOPICS, "help.help_")
_add("clear", "Clear the screen", (), "housekeeping.clear")
_add("expect CONDITION", "Fail unless it is so; also `expect refused`", _VALUE)

_add = _group("The GM's hand")
_add("set FIELD = VALUE", "Change a field", _VALUE)
_add(
    "give [COUNT] THING [from A] to B",
    "Give a thing, a condition or money",
    ("thing",),
    to=_WHO,
    from_=_WHO,
)
_add("take [COUNT] THING from CREATURE", "Take it away", ("thing",), from_=_WHO)
_add("reorder A before B", "Move someone in the order; also `after`", _WHO, before=_WHO, after=_WHO)
_add("tactics for CREATURE: COMMANDS", "Give someone tactics of their own", _WHO)
_add("tactics off for CREATURE", "Go back to their usual tactics", _WHO)
_add("end timer NUMBER", "Drop a timer that `show` lists", ("timer",))
_add("let NAME = VALUE", "Keep a value under a name")
_add(
    "amend NUMBER: COMMAND", "Replace a command in the log, and replay the rest", (), "amend.amend"
)
_add("undo [COUNT]", "Take back commands", (), "housekeeping.undo_or_redo")
_add("redo [COUNT]", "Bring back what was undone", (), "housekeeping.undo_or_redo")

_add = _group("Between fights")
_add("bench CREATURE", "Keep someone in the game, but out of fights", _WHO)
_add("unbench CREATURE", "Bring them back", _WHO)
_add("rename CREATURE to NAME", "Give someone another name", _WHO)
_add('tag CREATURE "TEXT" [for TIME]', "Pin a reminder or a trinket on someone", _WHO)
_add('untag CREATURE "TEXT"', "Take a tag off", _WHO)
_add("run PATH", "Play a .play script here, as one step to undo", _PATH, "housekeeping.run")

_add = _group("Secrets")
_add("hide NAME", "Keep a creature or thing from the players", (*_WHO, "thing", "model"))
_add("reveal NAME", "Let the players see it", (*_WHO, "thing", "model"))
_add("secretly COMMAND", "Keep a command's dice and narration for the GM", ("command", "action"))

_add = _group("Dice and choices")
_add("dice FACES", "Queue faces for the coming rolls; `dice none` clears them")
_add("real dice [on|off] [for NAMES]", "Ask for the faces of real dice", for_=_WHO)
_add("always CHOICE [for NAME]", "Set a standing answer", ("choice",), for_=_WHO, not_=("choice",))
_add("always ask CHOICE [for NAME]", "Clear a standing answer", ("choice",), for_=_WHO)
_add('answer "TEXT"', "Answer the next command's question beforehand", (), "housekeeping.answer")
_add("seed NUMBER", "Make the table's own dice repeatable")

_add = _group("Rules and files")
_add("use PACK", "Load a pack, by name or as a quoted path", ("pack",))
_add("option NAME = VALUE", "Set a pack's option; `help options` lists them", ("option",))
_add('reload [from "FOLDER"]', "Read the packs again after editing or moving them")
_add("save as PATH", "Keep this game in a new file from now on", _PATH, "housekeeping.save_as")
_add("load PATH", "Go on with a saved game", _PATH, "housekeeping.load")
_add(
    "export PATH [for players]",
    "Write the log as .md or .play; `export NAME to PATH` writes a character as .ccd",
    _PATH,
    "export.export",
)

_add = _group("After a command", DIRECTIONS)
_add("choosing ANSWERS", "Answer its choices: `boldly, not retry, guest: Bo`", ("choice",))
_add("overruling EVENT.VALUE += 2", "Adjust or force a value in it, once", ("event", "action"))
_add("then next", "Pass the turn after it")
_add("then auto", "Play the rest of the turn by tactics, and pass it")
_add("anyway", "Ignore the rule that refuses it")


def _word(node: nodes.Node) -> str:
    words = {nodes.Odds: "odds", nodes.Why: "why", nodes.Print: "print", nodes.Expect: "expect"}
    return node.word if isinstance(node, nodes.Housekeeping) else words.get(type(node), "")


def as_table_command(node: nodes.Node, ruleset: Ruleset) -> nodes.Node:
    """`run` and `clear` parse as actions do, so that a pack's own of those names come first."""
    if isinstance(node, nodes.Secretly) and _word(as_table_command(node.command, ruleset)) == "run":
        hint = "Put `secretly` before each line of the script that the players must not be told."
        raise mistake("`secretly` does not cover a whole script.", hint, node.span)
    if not isinstance(node, nodes.Fire) or node.event.key not in ("run", "clear"):
        return node
    word, rest = node.event.key, Span(node.span.source, node.event.span.end, node.span.end)
    argument = rest.text.strip().strip('"“„”')
    if word in ruleset.events and not (word == "run" and argument.lower().endswith(".play")):
        return node
    return nodes.Housekeeping(
        node.span, word, nodes.Name(node.span, argument) if argument else None
    )


def command_for(node: nodes.Node) -> Command | None:
    """Return the entry for a command that the table carries out or that is read-only."""
    return COMMANDS.get(_word(node))
