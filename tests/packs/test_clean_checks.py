import pytest

from ccdsl.compile.program import checked
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request, bundled_folder

GAMES = sorted({path.parent.name for path in bundled_folder().glob("*/*.ccd")})


@pytest.mark.parametrize("game", GAMES)
def test_a_bundled_game_has_no_warnings(game):
    warnings = checked(Sources().plus(Request.from_argument(game))).warnings
    assert list(map(str, warnings)) == []
