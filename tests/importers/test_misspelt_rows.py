"""A row whose name is nearly one of the game's is a slip, unless it is marked as new."""

import pytest

import ccdsl
from ccdsl.errors import Source
from ccdsl.importers.importing import import_rows


@pytest.fixture
def imported(tmp_path):
    def pack_text(sheet):
        sources = [Source("fix.csv", sheet)]
        return import_rows(sources, "castles", "use castles", "weapon", tmp_path / "mine.ccd").text

    return pack_text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Spaer", "Spear"),
        ("Dager", "Dagger"),
        ("Clud", "Club"),
        ("Staves", "Staff"),
        ("Long Sword", "Longsword"),
        ("Longswrod+1", "Longsword +1"),
        ("Bow, Long", "Long Bow"),
    ],
)
def test_a_near_miss_is_refused_with_a_name_that_works(imported, typed, meant):
    with pytest.raises(ccdsl.Error) as caught:
        imported(f'name,damage\n"{typed}",3d7\n')
    (error,) = caught.value.diagnostics
    assert error.message.startswith("fix.csv:2:") and f"`{meant}`" in error.hint
    assert "change weapon" in imported(f"name,damage\n{meant},3d7\n")


def test_a_marked_row_is_held_to_a_looser_likeness(imported):
    with pytest.raises(ccdsl.Error, match="`Dagger`"):
        imported("name,figures,damage\nDaggre x,unconfirmed,3d7\n")


def test_new_things_can_still_be_added(imported):
    text = imported("name,damage,New\nSpeal,1d6,yes\nMeteor Hammer,1d8,\nSpear +4,1d6,-\n")
    assert text.count("\nweapon ") == 3 and "New" not in text


def test_a_row_marked_as_new_never_changes_a_thing_of_the_games(imported):
    with pytest.raises(ccdsl.Error, match="has `Spear` already"):
        imported("name,damage,new\nSpear,1d6,yes\n")
