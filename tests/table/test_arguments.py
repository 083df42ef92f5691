"""A program that passes the wrong type is told which argument, and what it takes."""

import pytest
from table.tables import orchard

import ccdsl


@pytest.mark.parametrize("wrong", [1.5, b"x", ["x"], object()])
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("pack", ccdsl.Table),
        ("seed", lambda x: ccdsl.Table(seed=x)),
        ("save", lambda x: ccdsl.Table(save=x)),
        ("asks", lambda x: ccdsl.Table(asks=x)),
        ("files", lambda x: ccdsl.Table(files=x)),
        ("save", ccdsl.Table.copy_of),
        ("text", lambda x: orchard().run(x)),
        ("path", lambda x: orchard().run_file(x)),
        ("path", lambda x: orchard().save_as(x)),
        ("path", lambda x: orchard().load(x)),
        ("expression", lambda x: orchard().value(x)),
        ("name", lambda x: orchard().sheet(x)),
        ("text", ccdsl.roll),
        ("text", ccdsl.odds),
        ("script", ccdsl.simulate),
        *(
            (name, lambda x, name=name: ccdsl.simulate("a.play", **{name: x}))
            for name in ("runs", "seed", "jobs", "executor", "against", "progress")
        ),
        ("seed", lambda x: ccdsl.roll("1d6", x)),
    ],
)
def test_a_wrong_type_is_an_error_that_names_the_argument(name, call, wrong):
    with pytest.raises(ccdsl.Error, match=f"`{name}` must be .*, not {type(wrong).__name__}"):
        call(wrong)


@pytest.mark.parametrize(
    ("method", "wrong"), [("at_least", "x"), ("at_most", None), ("chance", [1])]
)
def test_odds_are_asked_about_outcomes(method, wrong):
    with pytest.raises(ccdsl.Error, match=f"must be a number.*not {type(wrong).__name__}"):
        getattr(ccdsl.odds("1d6"), method)(wrong)


def test_one_name_is_not_taken_for_a_list_of_packs():
    with pytest.raises(ccdsl.Error, match="`packs` must be a list"):
        ccdsl.simulate("a.play", packs="caves")


def test_a_path_with_a_null_character_is_an_error():
    with pytest.raises(ccdsl.Error, match="null character"):
        ccdsl.Table(save="a\0b")


def test_save_as_within_all_or_nothing_is_refused(tmp_path):
    table = orchard()
    with pytest.raises(ccdsl.Error, match="cannot be used within"), table.all_or_nothing():
        table.run("start")
        table.save_as(tmp_path / "a.ccsave")
