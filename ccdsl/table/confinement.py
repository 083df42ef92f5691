"""Limits untrusted commands to the bundled packs and those that the program passed in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import attrs

from ccdsl.errors import mistake
from ccdsl.names import listing, name_key, suggest
from ccdsl.packs.locating import Request, bundled_names
from ccdsl.syntax import nodes


def confined(node: nodes.Node, base: Path, given: Sequence[Request]) -> tuple[nodes.Node, Path]:
    """Return a command and its folder such that it cannot look at the disk, or else refuse it."""
    if isinstance(node, nodes.Housekeeping) and node.word == "reload" and node.argument:
        message = "`reload from` is refused: this table may not touch files."
        raise mistake(message, "`reload` alone reads the packs in use again.", node.span)
    if not isinstance(node, nodes.Use):
        return node, base
    known = {name: Request(name, False, str(base)) for name in bundled_names()}
    for request in given:
        known[Path(request.name).stem if request.is_path else request.name] = request
    offered = [name for name in known if "." not in name]
    known |= {name: each for each in given for name in (each.name, Path(each.name).name)}
    typed = node.name.text
    for name, request in known.items():
        if name_key(name) == name_key(typed):
            own = attrs.evolve(node.name, text=request.name)
            return attrs.evolve(node, name=own, is_path=request.is_path), Path(request.base)
    hint = suggest(typed, known, f"The packs here are {listing(offered, 'and')}.")
    raise mistake(f"There is no pack called `{typed}` at this table.", hint, node.name.span)
