import pytest

from ccdsl.check.examining import examine
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

GAME = """\
kind lamp:
  glow: number = 1
kind creature:
  lamps: list of lamp
lamp "Old Lamp"
creature Moth:
"""


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ('lamps: ["Old Lamp"]', True),
        ("lamps: [Old_Lamp]", True),
        ('lamps: [] # It once had an "Old Lamp".\n  state age = 1', False),
        ('at start of my turn: say "No Old_Lamp here"', False),
    ],
)
def test_a_removed_thing_is_kept_only_where_code_names_it(tmp_path, line, is_kept):
    (tmp_path / "game.ccd").write_text(f"{GAME}  {line}\n")
    (tmp_path / "ban.ccd").write_text('use game\nremove lamp "Old Lamp"\n')
    checked = examine(Sources().plus(Request.from_argument(tmp_path / "ban.ccd")))
    assert not checked.diagnostics
    assert bool(checked.merged.retired) == is_kept
