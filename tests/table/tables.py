"""Tables set up on a small made-up game."""

from pathlib import Path

import ccdsl

ORCHARD = Path(__file__).with_name("orchard.ccd")
THREE = """
add A: creature(speed: 3, toys: [Pillow])
add B: creature(speed: 2, toys: [Pillow])
add C: creature(speed: 1)
"""


def orchard(script=THREE, pack=ORCHARD, **options):
    table = ccdsl.Table(pack, **{"seed": 1} | options)
    table.run(script)
    return table


def copy_of_pack(folder):
    (path := folder / "orchard.ccd").write_text(ORCHARD.read_text())
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
