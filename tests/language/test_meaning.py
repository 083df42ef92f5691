"""The language, tested in the language, on a game that is none of the bundled ones."""

import re
from pathlib import Path

import pytest

import ccdsl
from ccdsl.check.examining import examine
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

HERE = Path(__file__).parent


def examined(path):
    return examine(Sources().plus(Request.from_argument(path)))


EXAMPLES = [
    pytest.param(path, example, id=f"{path.stem}: {example.name.text}")
    for path in sorted(HERE.glob("meaning/*.ccd"))
    for file, example in examined(path).merged.examples
    if Path(file.id) == path.resolve()
]


@pytest.mark.parametrize(("path", "example"), EXAMPLES)
def test_example(path, example):
    assert "expect" in example.commands.text
    table = ccdsl.Table(path, seed=1)
    table.run_span(example.commands, path.parent)
    table.require_no_queued_faces(example.name.span)


@pytest.mark.parametrize("path", sorted(HERE.glob("mistakes/*.ccd")), ids=lambda path: path.stem)
def test_marked_mistakes(path):
    marked = [
        (number, found[1])
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if (found := re.search("# ((error|warning): .*)", line))
    ]
    checked = examined(path)
    found = checked.diagnostics + checked.warnings
    assert [(d.span.line, f"{d.severity}: {d.message} {d.hint}") for d in found] == marked
