"""What must hold for any pack and any commands. A broken promise is any exception but `Error`."""

import json
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import ccdsl
from ccdsl import syntax
from ccdsl.check.packs import Request, Sources
from ccdsl.compile.program import Session, checked, compile_packs
from ccdsl.engine.conformance import conforms
from ccdsl.errors import printable
from ccdsl.syntax import nodes
from ccdsl.syntax.layout import whole
from ccdsl.table.chance import TableChance
from ccdsl.table.commands import command_for

STEPS = 5000  # Endless loops are common here, and need not run to the real limit.
EDIT = "#edit\n"  # A step that starts with this has the pack's new text, to be reloaded.
REOPEN = "#reopen"  # From this step on, a copy opened from a save has to play alike.


def write(path, text):
    path.write_bytes(text.encode(errors="surrogatepass"))


def shown(text):
    assert printable(text) == text, "control codes were printed"
    return text


def mistakes_in(path, text):
    """Check a pack, and return its error if it has one."""
    write(path, text)
    try:
        for warning in checked(Sources().plus(Request.from_argument(path))).warnings:
            shown(str(warning))
    except ccdsl.Error as error:
        shown(str(error))
        return error
    return None


def frozen(records):
    return json.dumps(records, sort_keys=True)


def thawed(text):
    return {int(id): record for id, record in json.loads(text).items()}


def differences(one, other):
    one, other = (
        {
            (id, key): value
            for id, record in thawed(text).items()
            for key, value in record["data"].items()
        }
        for text in (one, other)
    )
    keys = sorted(one.keys() | other.keys())
    return [(key, one.get(key), other.get(key)) for key in keys if one.get(key) != other.get(key)]


def assert_same(one, other, promise):
    assert one == other, f"{promise}\n{differences(one, other)[:5]}"


def attempt(table, command):
    """Return a command's narration and its error, one of which is empty."""
    try:
        return shown(str(table.run(command))), ""
    except ccdsl.Error as error:
        shown(str(error))
        return "", error.diagnostics[0].message


def statement_in(table, command):
    """Return a command's tree if it is one that the engine alone carries out."""
    with suppress(ccdsl.Error):
        node = syntax.parse_command(whole(syntax.text_source("<command>", command)), table.play)
        is_housekeeping = isinstance(node, nodes.Housekeeping) or command_for(node)
        if isinstance(node, nodes.Statement) and not (is_housekeeping or table.runner.answers):
            return node
    return None


def by_variant(sources, variant, before, node):
    """Run a command in a fresh session, and return the records and the error."""
    chance = TableChance()
    session = Session(compile_packs(sources, variant), chance, thawed(before))
    chance.game = session.game
    try:
        function = session.command(node)
        with session.transaction():
            function()
    except ccdsl.Error as error:
        return before, error.diagnostics[0].message
    session.codec.delta(session.game.journal).apply_to(session.codec.records)
    return frozen(session.codec.records), ""


def assert_well_typed(game):
    for thing in (thing for creature in game.creatures() for thing in creature.family()):
        for key, field in thing.shape.fields.items():
            value = thing.data[key]
            assert conforms(game.ruleset, value, field.type), (
                f"ill-typed field\n{thing}.{key} = {value!r}"
            )


def step(table, command):
    before, node = frozen(table.records), statement_in(table, command)
    outcome = _, error = attempt(table, command)
    after = frozen(table.records)
    if error and (node or command == "reload"):
        assert_same(before, after, "a refused command left a mark")
    assert_well_typed(table.game)
    for variant in ["silent", "plain"][
        : 0 if node is None else 1 if "overruling" in command else 2
    ]:
        theirs, their_error = by_variant(table.sources, variant, before, node)
        if "steps" not in error + their_error:  # Narration costs steps of its own.
            assert bool(error) == bool(their_error), (
                f"{variant} disagrees on a refusal\n{error!r} against {their_error!r}"
            )
            assert_same(after, theirs, f"{variant} ends in another state")
    return outcome


def play(pack, steps):
    """Hold a game to every promise, and return how many of its steps went through."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch("ccdsl.engine.game.MAX_STEPS", STEPS))
        stack.enter_context(mock.patch("ccdsl.cache.store"))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if mistakes_in(path := folder / "pack.ccd", pack):
            return 0
        table = stack.enter_context(ccdsl.Table(path, seed=1, files=False))
        start, twin, passed = frozen(table.records), None, 0
        for command in steps:
            if command == REOPEN:
                write(path, table.sources.files[-1].source.text)  # A reload may have been undone.
                table.save_as(folder / "game.ccsave")
                twin = stack.enter_context(ccdsl.Table.copy_of(folder / "game.ccsave"))
                twin.files = False
                assert_same(frozen(table.records), frozen(twin.records), "a save differs")
                continue
            if command.startswith(EDIT):
                write(path, command.removeprefix(EDIT))
                command = "reload"
            outcome = step(table, command)
            passed += not outcome[1]
            if twin:
                theirs = attempt(twin, command)
                is_excused = command.startswith("why") or "steps" in outcome[1] + theirs[1]
                assert outcome == theirs or is_excused, (
                    f"a reopened game tells another story\n{outcome} against {theirs}"
                )
                assert_same(frozen(table.records), frozen(twin.records), "a reopened game strays")
        with suppress(ccdsl.Error):
            json.dumps(table.state())
        if count := table.history_length:
            end = frozen(table.records)
            for command, records in ((f"undo {count}", start), (f"redo {count}", end)):
                _, error = attempt(table, command)
                assert not error, f"history is refused\n{error}"
                assert_same(records, frozen(table.records), f"{command[:4]} ends elsewhere")
        return passed
