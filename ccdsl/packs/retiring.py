"""Keeping a removed thing for the packs that name it and know nothing of its removal."""

from __future__ import annotations

from collections.abc import Iterator

from ccdsl.errors import Span
from ccdsl.names import words_in
from ccdsl.packs.conflicts import Ledger
from ccdsl.packs.declarations import Declared, Key, Removal
from ccdsl.syntax import nodes


def retire(
    declared: dict[Key, Declared], removed: dict[Key, Declared], ledger: Ledger
) -> dict[Key, tuple[Declared, frozenset[str]]]:
    """Return each removed thing that is still needed, with the files that may go on naming it.

    Banning a thing must not break a ready-made creature that has it.
    """
    gone = [key for key in removed if key[0].startswith("thing ") and key not in declared]
    by_name: dict[str, list[tuple[Key, set[str]]]] = {}
    for key in gone:
        by_name.setdefault(key[1], []).append((key, ledger.unaware_of_removal(key)))
    users: dict[Key, set[str]] = {}
    needed = list(declared.values()) if gone else []
    while needed:
        for span in _parts(needed.pop()):
            named = (each for word in words_in(span.text) for each in by_name.get(word, ()))
            for key in (key for key, unaware in named if span.source.name in unaware):
                if key not in users:
                    needed.append(removed[key])
                users.setdefault(key, set()).add(span.source.name)
    return {key: (removed[key], frozenset(users[key])) for key in gone if key in users}


def _parts(declared: Declared) -> Iterator[Span]:
    """Yield a declaration's own text, and whatever other packs have added to it."""
    node = declared.node
    added = node.members if isinstance(node, nodes.Rule | nodes.Event) else declared.edits
    yield node.span
    yield from (part.span for part in added if not isinstance(part, Removal))
