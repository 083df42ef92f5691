"""Semantic tokens, which colour a file in editors that read no TextMate grammar."""

from __future__ import annotations

from lsprotocol import types
from pygls.workspace import PositionCodec

from ccdsl import syntax
from ccdsl.errors import Source

LEGEND = types.SemanticTokensLegend(["keyword", "number", "string", "comment"], [])
_TOKEN_TYPES = {"keyword": 0, "number": 1, "dice": 1, "text": 2, "comment": 3}


def colours(codec: PositionCodec, source: Source) -> types.SemanticTokens:
    """Give each token as the protocol's five numbers, placed relative to the token before."""
    data: list[int] = []
    last_row = last_column = 0
    for row, line in enumerate(source.text.split("\n")):
        column = end = 0
        for piece in syntax.tokens(line):
            if piece.kind in _TOKEN_TYPES:
                column += codec.client_num_units(line[end : piece.start])
                length = codec.client_num_units(line[piece.start : piece.end])
                step = column - last_column if row == last_row else column
                data += [row - last_row, step, length, _TOKEN_TYPES[piece.kind], 0]
                last_row, last_column = row, column
                column, end = column + length, piece.end
    return types.SemanticTokens(data)
