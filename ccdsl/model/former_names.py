"""What things used to be called, so that a save made before a renaming keeps its meaning."""

from __future__ import annotations

from collections.abc import Collection, Container

import attrs

from ccdsl.names import name_key


@attrs.frozen
class FormerName:
    """`old` and `owners` are keys, and `new` is written as in its declaration.

    A thing's owner is its kind. With no `owners`, the renaming holds everywhere.
    """

    sort: str
    old: str
    new: str
    owners: frozenset[str]


@attrs.frozen
class FormerNames:
    all: tuple[FormerName, ...] = ()

    def since(self, sort: str | None, key: str, owners: Collection[str] | None = None) -> list[str]:
        """Return each name that `key` has had since, in order. None means any sort or owner."""
        names = [key]
        for name in names:  # The list grows as renamings are followed.
            for each in self.all:
                is_meant = sort in (None, each.sort) and each.old == name_key(name)
                is_owned = owners is None or not each.owners or not each.owners.isdisjoint(owners)
                if is_meant and is_owned and each.new not in names[1:]:
                    names.append(each.new)
        return names[1:]

    def now(
        self, sort: str, key: str, known: Container[str], owners: Collection[str] | None = None
    ) -> str:
        """Return what `key` is called among `known`. A name that is still in use stays as it is."""
        if key in known:
            return key
        return next(
            (new for new in map(name_key, self.since(sort, key, owners)) if new in known), key
        )


def keys_of(ids: tuple[str, ...]) -> list[str]:
    """Return the names in shapes' ids, which is how owners are matched."""
    return [id.partition(":")[2] for id in ids]
