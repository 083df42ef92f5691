"""Short ways to parse, and to write down the tree that comes out."""

import attrs

from ccdsl.errors import Span
from ccdsl.names import name_key
from ccdsl.syntax import nodes as n
from ccdsl.syntax import parse_command, parse_expression, parse_pack, split_commands, text_source


def commands(text, names=()):
    source = text_source("test.play", text)
    keys = {name_key(name) for name in names} or ()
    return [parse_command(span, keys) for span in split_commands(Span(source, 0, len(source.text)))]


def command(text, names=()):
    (only,) = commands(text, names)
    return only


def expression(text):
    return parse_expression(text_source("test", text))


def pack(text):
    declarations, mistakes = parse_pack(text_source("test.ccd", text))
    assert not mistakes, "\n".join(map(str, mistakes))
    return declarations


def sketch(node):
    """Write a tree as `Class(parts)`, leaving out parts that are absent or the usual ones."""
    match node:
        case n.Name():
            return node.text
        case n.Var() | n.TypeName():
            return node.name.text
        case n.Number():
            return str(node.value)
        case n.Chain():
            return f"({sketch(node.first)} {' '.join(map(sketch, node.links))})"
        case n.Link():
            rounding = "" if node.rounding == "down" else f" {node.rounding}"
            return f"{node.operator} {sketch(node.operand)}{rounding}"
        case n.Role():
            return " ".join(sketch(part) for part in (node.preposition, node.value) if part)
        case n.Node():
            parts = [getattr(node, field.name) for field in attrs.fields(type(node)) if field.repr]
            shown = [sketch(part) for part in parts if part not in (None, ())]
            return f"{type(node).__name__}({', '.join(shown)})"
        case tuple():
            return f"[{', '.join(map(sketch, node))}]"
    return str(node)
