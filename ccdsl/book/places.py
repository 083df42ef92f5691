"""Where in the handbook a kind's things go, which its pack says with `define in_handbook`."""

from __future__ import annotations

from typing import NamedTuple

from ccdsl.book.entries import Entries, Entry
from ccdsl.errors import mistake
from ccdsl.model.types import CONDITION_KIND, SCENERY_KIND
from ccdsl.names import listing
from ccdsl.syntax import nodes

DEFINE = "in handbook"
CHARACTER, EQUIPMENT, CARDS, GM = PLACES = ("character", "equipment", "cards", "gm")


class Place(NamedTuple):
    """One of `PLACES` or else empty, and the kind whose chapter the thing is in."""

    name: str
    kind: str


def places_of(entries: Entries) -> dict[str, Place]:
    """Return each kind's place. One that names none shares a chapter with the kind it is made from,
    if that names one or is `condition` or `scenery`.
    """
    kinds = {entry.name: entry for entry in entries.values() if entry.form == "kind"}
    places = {}
    for name in kinds:
        kind: Entry | None = kinds[name]
        while kind and not _declared(kind) and kind.shape not in (CONDITION_KIND, SCENERY_KIND):
            kind = kinds.get(kind.kind)
        places[name] = Place(_declared(kind), kind.name) if kind else Place("", name)
    return places


def _declared(kind: Entry) -> str:
    for part in kind.parts.values():
        if part.name == DEFINE and isinstance(part.written, nodes.Define):
            if (place := part.value.strip('"')) not in PLACES:
                hint = "Write " + listing((f'`"{each}"`' for each in PLACES), "or") + "."
                raise mistake("The handbook has no such part.", hint, part.written.value.span)
            return place
    return ""
