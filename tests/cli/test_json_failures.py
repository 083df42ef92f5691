import json

import pytest
from click.testing import CliRunner

from ccdsl.cli import main


@pytest.mark.parametrize("line", ["roll 6d0", "odds 1d6/(1d2-1)", "sim no.play", "run no.play"])
def test_a_failure_is_still_one_object(line):
    done = CliRunner().invoke(main, [*line.split(), "--json"])
    [error] = json.loads(done.stdout)["errors"]
    assert done.exit_code == 1
    assert error["message"] in done.stderr
    assert (error["line"] == 1) == ("play" not in line)


def test_an_option_before_the_command_is_wrong_usage():
    assert CliRunner().invoke(main, ["--seed", "1", "roll", "1d6"]).exit_code == 2
