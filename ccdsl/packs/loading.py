"""Reading packs, and putting their files in load order.

A depth-first search over `use` lines: a file comes after every file that it uses, and loads once.
"""

from __future__ import annotations

import os
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import cast

import attrs

from ccdsl import syntax
from ccdsl.cache import cached
from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.packs.locating import SUFFIX, Request, bundled_folder, files_in, locate
from ccdsl.syntax import nodes
from ccdsl.syntax.paths import is_respelling, names_in
from ccdsl.syntax.sources import misnamed, without_added_ending

_Parsed = tuple[tuple[nodes.Declaration, ...], list[Diagnostic]]
_MAY_USE = re.compile(r"^[^\w\n#]*use\b.*", re.IGNORECASE | re.MULTILINE)


@attrs.frozen
class PackFile:
    """One file's text. Files of one `folder` are one pack; `typed` ones came from a command."""

    id: str
    source: Source
    uses: tuple[str, ...] = ()
    folder: str | None = None
    typed: bool = False
    saved: bool = False  # This text was read from a save, where the GM cannot edit it.


@attrs.frozen
class Sources:
    """All the text behind a ruleset, in load order, and what was asked for to get it."""

    requests: tuple[Request | Source, ...] = ()
    files: tuple[PackFile, ...] = ()

    def plus(self, *requests: Request | Source, unsaved: Mapping[Path, Source] = {}) -> Sources:
        """Add packs, or typed declarations. Files already here are not read again."""
        gatherer = _Gatherer({file.id: file for file in self.files}, unsaved)
        for request in requests:
            gatherer.add(request)
        fresh = [r for r in requests if isinstance(r, Source) or r not in self.requests]
        return Sources((*self.requests, *fresh), tuple(gatherer.files.values()))

    @property
    def texts(self) -> dict[str, str]:
        return {file.id: file.source.text for file in self.files}

    def has_text_of(self, other: Sources) -> bool:
        return self.texts == other.texts

    def reread(self, near: Path | None = None, home: str | None = None) -> Sources:
        """Read every pack afresh, for a save whose folders are as in `Request.beside`."""
        return Sources().plus(
            *(
                each.beside(near, home) if near and isinstance(each, Request) else each
                for each in self.requests
            )
        )

    def as_edited(self, unsaved: Mapping[Path, Source]) -> Sources:
        """Read every pack afresh, taking an editor's text for the files that it has open."""
        return Sources().plus(*self.requests, unsaved=unsaved)

    def reread_from(self, folder: Path) -> Sources:
        """Read every pack afresh, and from this folder if it has a copy."""
        moved = [
            each.moved_to(folder) if isinstance(each, Request) else None for each in self.requests
        ]
        if not any(moved):
            raise mistake(f"None of the packs in use is in `{folder}`.")
        return Sources().plus(*(new or old for new, old in zip(moved, self.requests, strict=True)))


def gather(path: Path, unsaved: Mapping[Path, Source]) -> Sources:
    """Gather a file or folder, taking an editor's text for the files that it has open."""
    gatherer = _Gatherer({}, unsaved)
    gatherer.load(path, None, None)
    return Sources((), tuple(gatherer.files.values()))


@lru_cache(maxsize=256)
def parsed(source: Source) -> _Parsed:
    """A game is under every pack that is checked, so its files' trees are kept in the cache."""
    if os.path.isabs(source.name) or not os.path.isfile(bundled_folder() / source.name):
        return syntax.parse_pack(source, _last_parsed(source.name))
    key = f"{source.name}\n{source.text}"
    stored = cached("trees", key, lambda: pickle.dumps(syntax.parse_pack(source)))
    return cast(_Parsed, pickle.loads(stored))


def header_in(sources: Iterable[Source]) -> nodes.PackHeader | None:
    declarations = (node for source in sources for node in parsed(source)[0])
    return next((node for node in declarations if isinstance(node, nodes.PackHeader)), None)


@lru_cache(maxsize=256)
def _last_parsed(name: str) -> dict[tuple[str, str], tuple[Span, nodes.Declaration]]:
    """Return the declarations that a file had when last parsed. An edit leaves most unchanged."""
    return {}


def is_bundled(file: PackFile) -> bool:
    return not file.typed and not os.path.isabs(file.id)


def _identify(path: Path) -> str:
    """Give a bundled file the same id on every machine, so that saves are portable."""
    bundled = path.is_relative_to(bundled_folder())
    return path.relative_to(bundled_folder()).as_posix() if bundled else str(path)


@attrs.define
class _Gatherer:
    files: dict[str, PackFile]
    unsaved: Mapping[Path, Source]
    loading: dict[str, Span | None] = attrs.Factory(dict)
    # Most files of a game use the same few packs, which are looked for only once.
    found: dict[tuple[Request, str | None], list[str]] = attrs.Factory(dict)

    def add(self, request: Request | Source) -> None:
        if isinstance(request, Source):
            id = f"typed {sum(file.typed for file in self.files.values()) + 1}"
            self.files[id] = PackFile(id, request, typed=True)
        else:
            self.use(request, None)

    def use(self, request: Request, asking_folder: str | None) -> list[str]:
        key = (request, asking_folder)
        if key not in self.found:
            self.found[key] = self.load(locate(request), request.span, asking_folder)
        return self.found[key]

    def load(self, path: Path, asked_at: Span | None, asking_folder: str | None) -> list[str]:
        real = self.as_first_spelled(Path(os.path.realpath(path)))
        if not os.path.isdir(real):
            in_pack = real.parent.parent == bundled_folder()
            sibling = asking_folder == _identify(real.parent)
            folder = _identify(real.parent) if in_pack or sibling else None
            return [self.load_file(real, folder, asked_at)]
        if _identify(real) == asking_folder:
            return []
        for name in map(without_added_ending, names_in(real)):  # A misnamed file is an error.
            if name.lower().endswith(SUFFIX) and (error := misnamed(real / name, asked_at)):
                raise error
        if not (files := files_in(real)):
            hint = f"A pack's files have names that end in `{SUFFIX}`."
            raise mistake(f"The folder `{path.name}` has no pack in it.", hint, asked_at)
        spelled = map(self.as_first_spelled, files)
        return [self.load_file(file, _identify(real), asked_at) for file in spelled]

    def as_first_spelled(self, path: Path) -> Path:
        """On a case-insensitive disk, return the spelling by which a path was first loaded."""
        ids = (id for id in (*self.loading, *self.files) if os.path.isabs(id))
        for known in (each for id in ids for each in (id, os.path.dirname(id))):
            if is_respelling(known, str(path)):
                return Path(known)
        return path

    def load_file(self, path: Path, folder: str | None, asked_at: Span | None) -> str:
        id = _identify(path)
        if id in self.loading:
            raise self.cycle(id, asked_at)
        if id not in self.files:
            source = self.read(path, id, asked_at)
            self.loading[id] = asked_at
            requests = _requests_in(source, path.parent)
            uses = [used for request in requests for used in self.use(request, folder)]
            del self.loading[id]
            self.files[id] = PackFile(id, source, tuple(uses), folder)
        return id

    def read(self, path: Path, id: str, asked_at: Span | None) -> Source:
        if path in self.unsaved:
            return self.unsaved[path]
        is_near = id == str(path) and path.is_relative_to(here := Path.cwd().resolve())
        shown = str(path.relative_to(here)) if is_near else id
        try:
            is_special = os.path.exists(path) and not os.path.isfile(path)
            if is_special or Path(os.path.realpath(path)).suffix.lower() != SUFFIX:
                raise mistake(f"`{shown}` leads to a file that is not a pack.")
            return syntax.read_source(path, shown)
        except Error as error:
            placed = (attrs.evolve(d, span=d.span or asked_at) for d in error.diagnostics)
            raise Error(*placed) from None

    def cycle(self, id: str, asked_at: Span | None) -> Error:
        circle = list(self.loading)[list(self.loading).index(id) :]
        path = " uses ".join(f"`{Path(file).stem}`" for file in [*circle, id])
        places = (self.loading[file] for file in circle[1:])
        related = tuple((span, "The circle passes through here.") for span in places if span)
        hint = "Move what they share into a third pack that each of them uses."
        return Error(Diagnostic(asked_at, f"Packs cannot use each other: {path}.", hint, related))


def _requests_in(source: Source, base: Path) -> Iterator[Request]:
    """Read just the `use` lines, so that a pack that is compiled already is never parsed."""
    if not (lines := list(_MAY_USE.finditer(source.text))):
        return
    # Imported late, because the parser is slow to load and a cached pack may not need it.
    from ccdsl.syntax.parser import declaration_parser

    for span in syntax.split_commands(Span(source, 0, lines[-1].end())):
        use = declaration_parser(span).node if _MAY_USE.match(span.text) else None
        if isinstance(use, nodes.Use):
            yield Request(use.name.text, use.is_path, str(base), use.name.span)
