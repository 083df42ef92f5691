"""Keeping a removed thing for the packs that name it and know nothing of its removal."""

from __future__ import annotations

from collections.abc import Iterator

from ccdsl.check.conflicts import Ledger
from ccdsl.check.declarations import Declared, Key, Removal
from ccdsl.errors import Span
from ccdsl.names import words_in
from ccdsl.syntax import nodes


def retire(
    declared: dict[Key, Declared], removed: dict[Key, Declared], ledger: Ledger
) -> dict[Key, tuple[Declared, list[Span]]]:
    """Return each removed thing that is still needed, with the places that may go on naming it.

    Banning a thing must not break a ready-made creature that has it.
    """
    things = {key: ledger.unaware_of_removal(key) for key in removed if key[0].startswith("thing ")}
    users: dict[Key, list[Span]] = {}
    needed = list(declared.values()) if things else []
    while needed:
        for span in _parts(needed.pop()):
            words = words_in(span.text)
            for key, unaware in things.items():
                if key[1] in words and span.source.name in unaware and key not in declared:
                    if key not in users:
                        needed.append(removed[key])
                    users.setdefault(key, []).append(span)
    return {key: (removed[key], users[key]) for key in things if key in users}


def _parts(declared: Declared) -> Iterator[Span]:
    """Yield a declaration's own text, and whatever other packs have added to it."""
    node = declared.node
    added = node.members if isinstance(node, nodes.Rule | nodes.Event) else declared.edits
    yield node.span
    yield from (part.span for part in added if not isinstance(part, Removal))
