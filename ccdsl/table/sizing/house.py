"""Keeping a pack of house rules in force, whatever the script that it is tried against says."""

from __future__ import annotations

from collections.abc import Hashable

import attrs

from ccdsl.engine.game import Game
from ccdsl.errors import Span, mistake
from ccdsl.packs.declared import Declared, Removal, key_of, name_of
from ccdsl.packs.loading import Sources, parsed
from ccdsl.packs.merge import merge
from ccdsl.syntax import nodes


@attrs.frozen
class House:
    """The house rules being compared. `files` has the ids of the files that only they load."""

    files: frozenset[str] = frozenset()

    def settings(self, game: Game, sources: Sources) -> dict[nodes.Option, object]:
        """Return what commands have set each of the house's options to, if anything."""
        own = (file for file in sources.files if file.id in self.files)
        declared = (node for file in own for node in parsed(file.source)[0])
        options = {node.name.key: node for node in declared if isinstance(node, nodes.Option)}
        known = game.ruleset.options.items()
        return {options[key]: game.world.data.get(of.slot) for key, of in known if key in options}

    def require_in_force(self, sources: Sources, declaration: Span) -> None:
        """A typed declaration undoes a house rule if it matters which of the two comes last."""
        if not self.files:
            return
        typed_last = merge(sources.files)
        house_last = merge(tuple(sorted(sources.files, key=lambda file: file.id in self.files)))
        undone = [
            name_of(declared.node).text or key[0]
            for key, declared in (typed_last.declared | house_last.declared).items()
            if _parts(typed_last.declared.get(key)) != _parts(house_last.declared.get(key))
        ]
        if undone or house_last.diagnostics:
            about = f" about `{undone[0]}`" if undone else ""
            message = f"This overrides the house rule{about}, so the fights would not test it."
            hint = "Leave it out of the script, or move it to a pack that the house rules use."
            raise mistake(message, hint, declaration)


def _parts(declared: Declared | None) -> set[Hashable]:
    """Return what a declaration says, regardless of the order in which it was put together."""
    if declared is None:
        return set()
    match declared.node:
        case nodes.Kind() | nodes.Thing():
            edits = {e.key if isinstance(e, Removal) else key_of(e): e for e in declared.edits}
            return {declared.node, *edits.values()}
        case nodes.Enum(values=values):
            return set(values)
        case nodes.Rule(members=members, text=text):
            return {*members, text}
        case nodes.Event() as event:
            return {*event.members, *event.parameters, event.body, event.text}
        case node:
            return {node}
