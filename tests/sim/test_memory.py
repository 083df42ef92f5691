"""What a fight makes is let go, however many fights follow."""

import gc

import ccdsl
from ccdsl.engine.things import Thing

SPARKS = """
kind creature:
  state hp = 10
  define out = hp <= 0
  tactics: fling Spark to enemies.first
kind missile:
  on fling this: target.hp -= 1
missile Spark
event fling(what: missile, to target: creature, by doer: creature)
"""


def test_things_made_in_earlier_fights_are_not_kept(tmp_path):
    (tmp_path / "sparks.ccd").write_text(SPARKS)
    script = tmp_path / "fight.play"
    script.write_text('use "sparks.ccd"\nadd A: creature(side: red)\nadd B: creature(side: blue)\n')
    alive = []

    def count(_):
        gc.collect()
        alive.append(sum(type(one) is Thing and one.name == "Spark" for one in gc.get_objects()))

    report = ccdsl.simulate(script, 200, seed=1, jobs=1, progress=count)
    assert report.wins["red"] == 200
    assert 0 < max(alive) < 600  # Each fight makes 19.
