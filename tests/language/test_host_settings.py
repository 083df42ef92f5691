"""The library leaves Python's settings alone, and its limits hold within the default ones."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import gc, sys
def refuse(*_): raise AssertionError("The host's settings were changed.")
sys.setrecursionlimit = gc.disable = gc.freeze = gc.set_threshold = refuse
import ccdsl
table = ccdsl.Table(seed=1)
"""


def python(code):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("first", "link"),
    [
        ("define n99 = 1", "define n{0} = n{1} + 1"),
        ("kind box:\n  size: number = 1\nbox n99:\n  size: 2", "box n{0} like n{1}"),
    ],
)
def test_declarations_may_build_on_each_other_up_to_the_limit(tmp_path, first, link):
    pack = tmp_path / "chain.ccd"
    pack.write_text("\n".join([*(link.format(n, n + 1) for n in range(99)), first]))
    assert python(f"ccdsl.Table({str(pack)!r}); print('loaded')") == "loaded"


def test_nesting_works_up_to_the_limit_and_is_refused_clearly_when_the_stack_runs_out():
    printed = python(r"""
        print(table.run("print " + "(1 + " * 97 + "1" + ")" * 97).printed)
        table.run("event dive(depth: number):\n  if depth > 1: dive depth - 1")
        table.run("dive 100")

        def from_deep_in_the_host(frames):
            return from_deep_in_the_host(frames - 1) if frames else table.run("dive 100")

        try:
            from_deep_in_the_host(sys.getrecursionlimit() - 90)
        except ccdsl.Refusal as refusal:
            print(refusal)
    """)
    assert printed.startswith("[98]")
    assert "Events can be nested at most 100 deep." in printed
