"""Recognising an edit that touches at most one thing, and following the text that it moves."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping
from functools import lru_cache

import attrs

from ccdsl.errors import Source, Span
from ccdsl.moving import shifted
from ccdsl.packs.loading import PackFile
from ccdsl.syntax import nodes
from ccdsl.syntax.parser import declaration_parser
from ccdsl.syntax.splitting import split_commands, whole

Places = Mapping[Span, Span]  # From a declaration as it was checked, to where it stands now.


@attrs.frozen
class Edit:
    """In `file`, the declaration `new` takes the place of `old`. `kept` places all the others."""

    file: PackFile
    old: Span | None
    new: nodes.Thing | None
    kept: Places


@lru_cache(maxsize=8)
def _declarations(source: Source) -> list[Span]:
    return split_commands(whole(source))


def _as_written(span: Span) -> str:
    return span.source.text[span.start - span.column + 1 : span.end]


def find_edit(before: tuple[PackFile, ...], after: tuple[PackFile, ...]) -> Edit | None:
    """Return the edit, if it types, adds or changes one thing, or alters only comments and gaps."""
    if after[:-1] == before and after and after[-1].typed:
        return _edit_of(after[-1], [])
    changed = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
    if len(before) != len(after) or len(changed) != 1:
        return None
    old, new = changed[0]
    is_same_file = old.source.name == new.source.name and not new.typed
    if not is_same_file or attrs.evolve(old, source=new.source, saved=new.saved) != new:
        return None
    return _edit_of(new, _declarations(old.source))


def _edit_of(file: PackFile, old: list[Span]) -> Edit | None:
    new = list(_declarations(file.source))
    if len(new) - len(old) not in (0, 1):
        return None
    pairs = enumerate(zip(old, new, strict=False))
    at = next((at for at, (a, b) in pairs if _as_written(a) != _as_written(b)), len(old))
    old, node, replaced = list(old), None, None
    if at < len(new):
        replaced = old.pop(at) if len(old) == len(new) else None
        read = declaration_parser(new.pop(at)).node
        node = read if isinstance(read, nodes.Thing) else None
        is_alone = list(map(_as_written, old[at:])) == list(map(_as_written, new[at:]))
        if not (is_alone and node):
            return None
    return Edit(file, replaced, node, dict(zip(old, new, strict=True)))


class Drift:
    """Where the text that has been checked stands now, after a series of edits."""

    def __init__(self, places: Places | None = None) -> None:
        self.places = places or {}
        self._by_source: dict[Source, tuple[list[int], list[tuple[Span, Span]]]] = {}
        for old, new in sorted(self.places.items(), key=lambda pair: pair[0].start):
            starts, pairs = self._by_source.setdefault(old.source, ([], []))
            starts.append(old.start)
            pairs.append((old, new))

    @property
    def versions(self) -> int:
        return len(self._by_source)

    def after(self, edit: Edit) -> Drift:
        earlier = {old: edit.kept.get(now, now) for old, now in self.places.items()}
        earlier = {old: now for old, now in earlier.items() if now != edit.old}
        return Drift({**edit.kept, **earlier})

    def place(self, span: Span) -> Span:
        if found := self._by_source.get(span.source):
            return shifted(span, *found[1][bisect(found[0], span.start) - 1])
        return span
