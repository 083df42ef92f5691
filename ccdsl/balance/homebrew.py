"""Which of the things in some packs are on trial, and which are the game's own."""

from __future__ import annotations

import hashlib
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

import attrs

from ccdsl import cache
from ccdsl.balance.trials import Trial
from ccdsl.check.examining import Checked
from ccdsl.compile.program import checked
from ccdsl.errors import Source, Span, mistake
from ccdsl.model.graphs import reachable
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import THING_KIND
from ccdsl.names import name_key, suggest, words_in
from ccdsl.packs.declared import Key, Removal, key_of
from ccdsl.packs.loading import Sources, is_bundled, parsed
from ccdsl.syntax import nodes

Result = TypeVar("Result")


class Homebrew:
    """`texts` are the files that are being judged, among the `sources` that they load with."""

    def __init__(self, sources: Sources, texts: set[Source], digest: str | None = None) -> None:
        self.sources, self.texts, self.packs = sources, texts, checked(sources)
        self._declarations = [
            node
            for file in sources.files
            if file.source in texts
            for node in parsed(file.source)[0]
        ]
        self._nodes: dict[str, nodes.Thing] = {}
        self._edits: dict[str, list[nodes.Member | Removal]] = {}
        self._new: set[str] = set()
        rules = (it for it in self._declarations if isinstance(_without_change(it), nodes.Rule))
        self._named = {word for rule in rules for word in words_in(rule.span.text)}
        self._touched = self._find_touched()
        self._digest = digest or self._digest_of_texts()

    @classmethod
    def around(cls, sources: Sources, name: str) -> tuple[Homebrew, Shape]:
        """Find a thing, and take the files that declare or change it for the homebrew."""
        shape = things_called(name, checked(sources))[-1]
        files = (file.source for file in sources.files if not is_bundled(file))
        return cls(sources, {it for it in files if cls(sources, {it}).writing_of(shape)}), shape

    def edited(self, spans: Iterable[Span], text: str) -> Homebrew:
        """Put text in place of each span. All such edits share one set of cached results."""
        edits = {each: each for each in self.texts}
        for span in sorted(spans, key=lambda each: -each.start):
            old = edits[span.source].text
            new = old[: span.start] + text + old[span.end :]
            edits[span.source] = Source(span.source.name, new)
        files = (
            attrs.evolve(it, source=edits.get(it.source, it.source)) for it in self.sources.files
        )
        digest = f"{self._digest} edited" if self._has_rules() else self._digest
        return Homebrew(attrs.evolve(self.sources, files=tuple(files)), set(edits.values()), digest)

    def is_own(self, shape: Shape) -> bool:
        return _label(shape) not in self._new

    def is_touched(self, shape: Shape) -> bool:
        return _label(shape) in self._touched

    def is_copy(self, shape: Shape) -> bool:
        """Tell whether a thing is one of the game's own, with only a new name and text."""
        writing = self.writing_of(shape)
        if self.is_own(shape) or len(writing) != 1 or not (like := writing[0].like):
            return False
        members = writing[0].members
        is_bare = all(isinstance(it, nodes.Field) and it.name.key == "text" for it in members)
        model = self._label_of(writing[0], like)
        is_plain = model not in self._touched and shape.key not in self._named
        return is_bare and is_plain

    def node_of(self, shape: Shape) -> nodes.Thing | None:
        return self._nodes.get(_label(shape))

    def members_of(self, shape: Shape) -> list[nodes.Member]:
        """Return a thing's lines as all changes leave them, with those of what it is `like`."""
        members: dict[Key, nodes.Member] = {}
        for label in reversed(self._lineage(_label(shape))):
            for edit in self._edits[label]:
                if isinstance(edit, Removal):
                    members.pop(edit.key, None)
                else:
                    members[key_of(edit)] = edit
        return list(members.values())

    def model_of(self, shape: Shape) -> Shape | None:
        """Find the game's own, unchanged thing that this is `like`, directly or through others."""
        shapes = {_label(it): it for it in self.packs.ruleset.catalog(shape.kind)}
        models = map(shapes.get, self._lineage(_label(shape)))
        return next((it for it in models if it and not self.is_touched(it)), None)

    def game_alone(self) -> Homebrew:
        files = tuple(it for it in self.sources.files if it.source not in self.texts)
        return Homebrew(attrs.evolve(self.sources, files=files), set())

    def writing_of(self, shape: Shape) -> list[nodes.Thing]:
        """Return what these files say of a thing: its declaration, and their changes to it."""
        written = (_without_change(node) for node in self._declarations)
        things = (node for node in written if isinstance(node, nodes.Thing))
        return [node for node in things if self._label_of(node) == _label(shape)]

    def remembered(self, trial: Trial, shape: Shape, work_out: Callable[[], Result]) -> Result:
        """Cache a result for one of the game's own things, across edits to the new things."""
        if self.is_touched(shape):
            return work_out()
        key = repr((self._digest, trial.kind.id, trial.fight, shape.id))
        shelf = "fights" if trial.fight else "trials"
        stored = cache.cached(shelf, key, lambda: pickle.dumps(work_out()))
        result: Result = pickle.loads(stored)
        return result

    def _has_rules(self) -> bool:
        """Tell whether the files do more than declare things, and so may alter the game's own."""
        return not all(
            isinstance(node, nodes.Use | nodes.PackHeader | nodes.Example)
            or (isinstance(node, nodes.Thing) and self._label_of(node) in self._new)
            for node in map(_without_change, self._declarations)
        )

    def _digest_of_texts(self) -> str:
        """Identify all the text that the game's own things can depend on."""
        left_out = () if self._has_rules() else self.texts
        files = (file.source for file in self.sources.files if file.source not in left_out)
        texts = repr([(each.name, each.text) for each in files])
        return hashlib.blake2b(texts.encode(errors="surrogatepass")).hexdigest()

    def _lineage(self, label: str) -> list[str]:
        if not (node := self._nodes.get(label)):
            return []
        return [label, *(self._lineage(self._label_of(node, node.like)) if node.like else ())]

    def _label_of(self, node: nodes.Thing, name: nodes.Name | None = None) -> str:
        kind = self.packs.ruleset.kind(node.kind.key)
        return f"{kind and kind.id} {(name or node.name).key}"

    def _find_touched(self) -> set[str]:
        """Return all that the files declare or affect. A rule that names a thing changes it."""
        changed, heirs = set(), defaultdict(list)
        for declared in self.packs.merged.each("thing"):
            if isinstance(node := declared.node, nodes.Thing):
                edits = (it if isinstance(it, nodes.Node) else it.name for it in declared.edits)
                self._nodes[thing := self._label_of(node)] = node
                self._edits[thing] = declared.edits
                if node.span.source in self.texts:
                    self._new.add(thing)
                elif node.name.key in self._named or any(
                    it.span.source in self.texts for it in edits
                ):
                    changed.add(thing)
                elif node.like:
                    heirs[self._label_of(node, node.like)].append(thing)
        return reachable(self._new | changed, lambda model: heirs[model])


def things_called(name: str, packs: Checked) -> list[Shape]:
    things = packs.ruleset.catalog(THING_KIND)
    if found := [shape for shape in things if shape.key == name_key(name)]:
        return found
    raise mistake(f"There is nothing called `{name}`.", suggest(name, (it.name for it in things)))


def place_of(thing: nodes.Thing, figure: str) -> tuple[Span, str]:
    """Return where the pack's author would write a figure's value, and what would go before it."""
    for each in thing.members:
        if isinstance(each, nodes.Field) and each.name.key == name_key(figure) and each.value:
            return each.value.span, ""
    end = len(thing.span.source.text)
    heading = f"change {thing.kind.span.text} {thing.name.span.text}"
    return Span(thing.span.source, end, end), f"\n{heading}:\n  {figure}: "


def _label(shape: Shape) -> str:
    return f"{shape.kind} {shape.key}"


def _without_change(node: nodes.Declaration) -> nodes.Node:
    return node.declaration if isinstance(node, nodes.Change) else node
