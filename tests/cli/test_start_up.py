import subprocess
import sys

import pytest

INTERRUPTED_IMPORT = """
import sys

class Impatient:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            sys.meta_path.remove(self)
            raise KeyboardInterrupt

sys.meta_path.insert(0, Impatient())
from ccdsl.__main__ import main
main()
"""


@pytest.mark.parametrize("module", ["click", "ccdsl.cli", "attrs", "ccdsl.repl.opening"])
def test_ctrl_c_during_start_up_is_no_traceback(module):
    program = INTERRUPTED_IMPORT.replace("sys.argv[1]", repr(module))
    command = [sys.executable, "-c", program, "caves"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
