import tempfile
from copy import deepcopy
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from table.tables import ORCHARD, THREE

import ccdsl
from ccdsl.saves import savefile

WHO = st.sampled_from(["A", "B", "C", "Gnome", "Gnome1"])
COMMANDS = st.sampled_from(
    [
        *("start", "next", "next", "finish", "wait 1 hour", "add Gnome", "remove {one}"),
        *("swat {one} by {other}", "share by {one}", "set {one}.breath = 0", "roll 3d6!"),
        "give Dizzy to {one} for 2 rounds",
        "give Napping to {one} until end of {other}'s next turn",
        "give Lucky Feather to {one} while {other}.vim > 15",
        "give Second Thoughts to {one} for 1 hour",
        "at start of {one}'s next turn: bump 1d4 to {other}",
        "summon Gnome for 1 round",
        *("take Pillow from {one}", "dice 2 6", "let pal = {one}", "option soft_grass = no"),
        *("reorder {one} before {other}", "end timer 1", "real dice for {one}", "always spare"),
        "change kind creature:\n  luck: number = 1d6",
        'remove charm "Lucky Feather"',
        *("undo", "undo 2", "redo"),
    ]
)


class Evening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.save = Path(self.folder.name, "night.ccsave")
        self.table = ccdsl.Table(ORCHARD, seed=1, save=self.save, asks=True)
        self.start = self.everything()
        self.table.run(THREE)

    def everything(self):
        return deepcopy(self.table.records), self.table.state(), self.table.sources.texts

    @rule(commands=st.lists(COMMANDS, min_size=1, max_size=4), one=WHO, other=WHO)
    def a_refused_or_waiting_command_changes_nothing(self, commands, one, other):
        for command in commands:
            before = self.everything()
            try:
                self.table.run(command.format(one=one, other=other))
                while self.table.pending:
                    assert self.everything() == before
                    self.table.answer("")
            except ccdsl.Error as error:
                assert "damaged" not in str(error)
                assert self.everything() == before

    @rule()
    def reopening_gives_an_equal_table(self):
        before = self.everything()
        self.table.close()
        self.table = ccdsl.Table(save=self.save, asks=True)
        assert self.everything() == before

    @rule()
    def undoing_all_restores_the_start(self):
        before, count = self.everything(), self.table.history_length
        if count:
            self.table.run(f"undo {count}")
            assert self.everything() == self.start
            self.table.run(f"redo {count}")
            assert self.everything() == before

    @invariant()
    def the_file_has_what_memory_has(self):
        store = self.table.play.store
        assert store.load() == self.table.records
        assert savefile.have_same_rows(savefile.opened(self.save, hold=False), store.database)

    def teardown(self):
        try:
            script = self.save.with_suffix(".play").as_posix()
            assert len(self.table.run(f'export "{script}"').lines) == 1
        finally:
            self.table.close()
            self.folder.cleanup()


TestEvening = Evening.TestCase
TestEvening.settings = settings(
    max_examples=12,
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # Shrinking a failure here takes minutes.
    database=None,
    suppress_health_check=list(HealthCheck),
)
