"""What must hold for any pack and any commands. A broken promise is any exception but `Error`."""

import json
import re
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import ccdsl
from ccdsl import syntax
from ccdsl.compile.program import Session, checked, compile_packs
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import printable
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.syntax import nodes
from ccdsl.syntax.splitting import whole
from ccdsl.table.commands import command_for
from ccdsl.table.running.table_chance import TableChance

STEPS, CREATURES = 5000, 60  # Runaway rules are common here, and need not run to the real limits.
AT_A_LIMIT = re.compile("steps|digits")  # Narration takes steps, and works out numbers, of its own.
EDIT = "#edit\n"  # A step that starts with this has the pack's new text, to be reloaded.
FIGHT = "#fight\n"  # The rest of the step is the set-up for a simulation.
FORESEE = "#foresee\n"  # A value and a command follow, a line each.
MOST_QUESTIONS = 10  # Each answer runs the command again from its start.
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
    for variant in ["silent", "plain", "sampled"][
        : 0 if node is None else 1 if "overruling" in command else 3
    ]:
        theirs, their_error = by_variant(table.sources, variant, before, node)
        if not AT_A_LIMIT.search(error + their_error):
            assert bool(error) == bool(their_error), (
                f"{variant} disagrees on a refusal\n{error!r} against {their_error!r}"
            )
            assert_same(after, theirs, f"{variant} ends in another state")
    return outcome


def reopened(table, save):
    """Return a copy of the game from a save. It asks, where the first takes defaults."""
    table.save_as(save)
    twin = ccdsl.Table.copy_of(save)
    twin.files, twin.asks = False, True
    assert_same(frozen(table.records), frozen(twin.records), "a save differs")
    return twin


def follow(twin, table, command, outcome):
    theirs = attempt(twin, command)
    is_comparable = not (twin.pending or command.startswith("why"))
    try:
        for _ in range(MOST_QUESTIONS):
            if twin.pending:
                shown(twin.pending.prompt)
                shown(str(twin.answer("")))
    except ccdsl.Error as error:
        theirs = "", shown(str(error))
    if twin.pending:
        twin.cancel()
        twin.asks = False
        theirs = attempt(twin, command)
    if not AT_A_LIMIT.search(outcome[1] + theirs[1]):
        assert outcome == theirs or not is_comparable, (
            f"a reopened game tells another story\n{outcome} against {theirs}"
        )
        assert_same(frozen(table.records), frozen(twin.records), "a reopened game strays")


def foresee(table, value, command):
    """What then happens must be among the exact odds."""
    before = frozen(table.records)
    try:
        (odds,) = table.run(f"odds {value} after {command}").printed
    except ccdsl.Error:
        odds = None
    assert_same(before, frozen(table.records), "odds left a mark")
    if not attempt(table, command)[1] and odds and odds["exact"] and odds["unresolved"] == "0":
        with suppress(ccdsl.Error):
            seen = table.value(value)
            assert str(seen) in odds["distribution"], (
                f"the odds left out what happened\n{seen} against {odds}"
            )


def fight(script, setup):
    write(script, f'use "pack.ccd"\n{setup}')
    with suppress(ccdsl.Error):
        for line in ccdsl.simulate(script, 2, seed=1, jobs=1).lines():
            shown(line)


def rewind(table, start):
    end = frozen(table.records)
    count = table.history_length
    for word, records in (("undo", start), ("redo", end)) if count else ():
        _, error = attempt(table, f"{word} {count}")
        assert not error, f"history is refused\n{error}"
        assert_same(records, frozen(table.records), f"{word} ends elsewhere")


def play(pack, steps):
    """Hold a game to every promise, and return how many of its commands went through."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch("ccdsl.engine.game.MAX_STEPS", STEPS))
        stack.enter_context(mock.patch("ccdsl.engine.actions.roster.MAX_CREATURES", CREATURES))
        stack.enter_context(mock.patch("ccdsl.cache.store"))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if mistakes_in(path := folder / "pack.ccd", pack):
            return 0
        table = stack.enter_context(ccdsl.Table(path, seed=1, files=False))
        start, twin, passed = frozen(table.records), None, 0
        for command in steps:
            if command == REOPEN:
                write(path, table.sources.files[0].source.text)  # A reload may have been undone.
                twin = stack.enter_context(reopened(table, folder / "game.ccsave"))
            elif command.startswith(FIGHT):
                fight(folder / "fight.play", command)
            elif command.startswith(FORESEE):
                foresee(table, *command.split("\n")[1:])
            else:
                if command.startswith(EDIT):
                    write(path, command.removeprefix(EDIT))
                    command = "reload"
                outcome = step(table, command)
                passed += not outcome[1]
                if twin:
                    follow(twin, table, command, outcome)
        with suppress(ccdsl.Error):
            json.dumps(table.state())
        rewind(table, start)
        return passed
