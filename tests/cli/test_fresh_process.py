"""What depends on which modules a new process has imported."""

import os
import subprocess
import sys


def python(code, **variables):
    command, env = [sys.executable, "-c", code], os.environ | variables
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout


def test_a_repeated_roll_is_the_same_and_needs_no_parser(tmp_path):
    code = """
import sys
from ccdsl.cli import main
main(["roll", "4d6kh3[fire] - 2", "--seed", "1"], standalone_mode=False)
print("lark" in sys.modules)
"""
    first, second = (python(code, CCDSL_CACHE=str(tmp_path)).splitlines() for _ in range(2))
    assert first[0].startswith("4d6kh3 (")
    assert (first[1], second) == ("True", [first[0], "False"])


def test_every_operation_is_registered_without_a_table():
    code = """
import importlib, pkgutil
from ccdsl import engine
from ccdsl.engine.operations import OPERATIONS
before = set(OPERATIONS)
for module in pkgutil.walk_packages(engine.__path__, "ccdsl.engine."):
    importlib.import_module(module.name)
print(sorted(set(OPERATIONS) - before))
"""
    assert python(code) == "[]\n"
