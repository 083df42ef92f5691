"""Places as an editor counts them: in lines, and in the code units that it asked for."""

from __future__ import annotations

from lsprotocol import types
from pygls.workspace import PositionCodec

from ccdsl.errors import Source, Span

# The language also ends a line at U+2028, a form feed and the like, and editors do not. So these
# functions take a text as it is written, in which each character has the same offset.


def offset_of(codec: PositionCodec, source: Source, position: types.Position) -> int:
    lines = source.text.split("\n")
    if position.line >= len(lines):
        return len(source.text)
    offset = sum(len(line) + 1 for line in lines[: position.line])
    units = position.character
    for letter in lines[position.line]:
        if units <= 0:
            break
        units -= codec.client_num_units(letter)
        offset += 1
    return offset


def range_of(codec: PositionCodec, span: Span) -> types.Range:
    def position(offset: int) -> types.Position:
        point = Span(span.source, offset, offset)
        before = span.source.text[offset - point.column + 1 : offset]
        return types.Position(point.line - 1, codec.client_num_units(before))

    return types.Range(position(span.start), position(span.end))
