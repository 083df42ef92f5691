import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")

TORCH = "use harbour\nlamp Torch:\n  colour: red\n"


def bounds(diagnostic):
    start, end = diagnostic.range.start, diagnostic.range.end
    return start.line, start.character, end.character


async def test_a_mistake_comes_and_goes_while_typing(editor):
    [found] = await editor.diagnostics(TORCH + "  glwo: 2\n")
    assert bounds(found) == (3, 2, 6)
    assert found.message == "A lamp has no `glwo`.\nDid you mean `glow`?"
    assert found.severity == types.DiagnosticSeverity.Error
    assert await editor.diagnostics(TORCH + "  glow: 2\n") == []


async def test_a_warning_is_marked_as_one(editor):
    [found] = await editor.diagnostics(TORCH + "  state soot = 0\n")
    assert found.severity == types.DiagnosticSeverity.Warning
    assert "soot" in found.message


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
async def test_columns_count_utf16_units_whatever_the_line_ending(editor, ending):
    text = TORCH + '  # \u2028\n  on wave: say "🎲🎲 {nobody}"\n'
    [found] = await editor.diagnostics(text.replace("\n", ending))
    assert bounds(found) == (4, 22, 28)


async def test_a_used_packs_mistakes_show_on_its_use_line(editor):
    editor.write("middle.ccd", "use faulty\n")
    editor.write("faulty.ccd", "use harbour\nlamp A:\n  colour: blue\nlamp B:\n  colour: pink\n")
    [found] = await editor.diagnostics("use harbour\nuse middle\n")
    assert bounds(found) == (1, 4, 10)
    assert found.message.startswith("In `faulty.ccd`, line 3 (and 1 more): `blue` is not")
    places = [(r.location.uri, r.location.range.start.line) for r in found.related_information]
    assert places == [(editor.uri("faulty.ccd"), 2), (editor.uri("faulty.ccd"), 4)]


async def test_a_missing_pack_is_shown_where_it_is_asked_for(editor):
    [found] = await editor.diagnostics("\nuse harbor\n")
    assert bounds(found) == (1, 4, 10)
    editor.write("middle.ccd", "use nowhere\n")
    [found] = await editor.diagnostics("use harbour\nuse middle\n")
    assert bounds(found) == (1, 4, 10)
    assert "There is no pack called `nowhere`" in found.message


async def test_unsaved_text_counts_in_the_files_that_use_it(editor):
    editor.write("base.ccd", "kind boat\n")
    assert await editor.diagnostics("use base\nboat Skiff\n") == []
    editor.type("kind ship\n", "base.ccd")
    [found] = await editor.shown_in("mine.ccd")
    assert "`boat`" in found.message
    editor.close("base.ccd")
    assert await editor.shown_in("mine.ccd") == []


async def test_a_file_of_a_folder_pack_is_checked_with_its_folder(editor):
    editor.write("fleet/a.ccd", "boat Skiff\n")
    editor.write("fleet/b.ccd", "pack fleet\nkind boat\n")
    assert await editor.diagnostics("boat Skiff\n", "fleet/a.ccd") == []


async def test_packs_that_only_share_a_folder_are_checked_apart(editor):
    editor.write("fleet/a.ccd", "pack other\nboat Skiff\n")
    editor.write("fleet/b.ccd", "pack fleet\nkind boat\n")
    [found] = await editor.diagnostics("pack other\nboat Skiff\n", "fleet/a.ccd")
    assert "`boat`" in found.message


async def test_a_file_that_was_never_saved_is_checked(editor):
    [found] = await editor.diagnostics("kind boat:\n  size: numbr\n", "untitled:Untitled-1")
    assert bounds(found) == (1, 8, 13)


async def test_a_script_shows_every_command_that_cannot_be_read(editor):
    script = (
        "use harbour\nadd Old Tom: Gull\nwave Old Tom by Old Tom with Old Lantern\n"
        "expect 1 = 1\nnext\nprint (2 +\n"
    )
    found = await editor.diagnostics(script, "night.play")
    assert [each.range.start.line for each in found] == [3, 5]


async def test_an_examples_commands_are_checked_but_not_its_expectations(editor):
    example = 'use harbour\nexample "x":\n  add Gull\n  expect 1 == 2\n  print Gull.sped\n'
    [found] = await editor.diagnostics(example)
    assert bounds(found) == (4, 13, 17)
