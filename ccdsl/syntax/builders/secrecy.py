"""Builds what keeps things from the players."""

from ccdsl.errors import Span, mistake
from ccdsl.syntax import nodes as n


def pack_secrecy(span: Span, answer: n.Name) -> n.PackSecrecy:
    if answer.key not in ("yes", "no"):
        raise mistake("A pack is secret or it is not.", "Write `secret: yes`.", answer.span)
    return n.PackSecrecy(span, answer.key == "yes")


def say_secretly(span: Span, text: n.Expr) -> n.Say:
    return n.Say(span, text, is_secret=True)


def show_for_players(span: Span) -> n.Housekeeping:
    return n.Housekeeping(span, "show for players", None, for_players=True)


def export_for_players(span: Span, file: n.Name) -> n.Housekeeping:
    return n.Housekeeping(span, "export", file, for_players=True)
