"""Finding packs and putting their files in load order."""

from __future__ import annotations

import ntpath
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath

import attrs

from ccdsl import syntax
from ccdsl.cache import own_folder
from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.names import listing, name_key, suggest
from ccdsl.syntax import nodes
from ccdsl.syntax.paths import as_on_disk, is_respelling, names_in, typed_path
from ccdsl.syntax.sources import misnamed, require_no_save, without_added_ending

SUFFIX = ".ccd"
_SCRIPT = ".play"
_DEEPEST = 20
_MAY_USE = re.compile(r"^[^\w\n#]*use\b", re.IGNORECASE | re.MULTILINE)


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
class Request:
    """A pack's name or path, and the folder that it is relative to."""

    name: str
    is_path: bool
    base: str
    span: Span | None = attrs.field(default=None, eq=False)

    @classmethod
    def from_argument(cls, argument: str | os.PathLike[str]) -> Request:
        """Read a command-line argument, which may be a pack's name or a path."""
        text = os.fspath(argument)
        is_path = (
            text.lower().endswith((SUFFIX, _SCRIPT))
            or ntpath.basename(text) != text
            or not text.strip(".")
        )
        return cls(text, is_path and bool(text), str(Path.cwd()))

    def moved_to(self, folder: Path) -> Request | None:
        """Find this pack in a folder that it was copied to, by as much of its old path as fits."""
        old = PureWindowsPath(ntpath.normpath(ntpath.join(self.base, self.name)))
        parts = old.parts[bool(old.anchor) :][-_DEEPEST:]
        for start in range(len(parts)):
            if self.is_path:
                request = Request("/".join(parts[start:]), True, str(folder))
            else:
                request = Request(self.name, False, str(folder.joinpath(*parts[start:-1])))
            with suppress(Error):
                found = Path(os.path.normpath(locate(request)))
                if os.path.exists(found) and found.is_relative_to(os.path.normpath(folder)):
                    return request
        return None

    def beside(self, near: Path, home: str | None) -> Request:
        """Find this pack for a save that is in the folder `near`, and was last seen in `home`.

        Packs beside a save come first, unless it was already there when this one was chosen.
        """
        if home == str(near):
            return self if self.is_there() else self.moved_to(near) or self
        return (self._followed(home, near) if home else None) or self.moved_to(near) or self

    def _followed(self, old: str, new: Path) -> Request | None:
        """Find the pack that lies from the folder `new` as this one did from `old`."""
        with suppress(Error, ValueError):  # On Windows, two drives have no path between them.
            place = os.path.join(self.base, self.name) if self.is_path else self.base
            way = Path(os.path.relpath(place, old)).as_posix()
            request = Request(way, True, str(new))
            if not self.is_path:
                request = Request(self.name, False, os.path.normpath(new / way))
            found = locate(request)
            if os.path.exists(found) and found.is_relative_to(request.base):
                return request
        return None

    def is_there(self) -> bool:
        try:
            return os.path.exists(locate(self))
        except Error:
            return False


@attrs.frozen
class Sources:
    """All the text behind a ruleset, in load order, and what was asked for to get it."""

    requests: tuple[Request | Source, ...] = ()
    files: tuple[PackFile, ...] = ()

    def plus(self, *requests: Request | Source) -> Sources:
        """Add packs, or typed declarations. Files already here are not read again."""
        gatherer = _Gatherer({file.id: file for file in self.files})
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
    gatherer = _Gatherer({}, dict(unsaved))
    gatherer.load(path, None, None)
    return Sources((), tuple(gatherer.files.values()))


@lru_cache(maxsize=256)
def parsed(source: Source) -> tuple[tuple[nodes.Declaration, ...], list[Diagnostic]]:
    return syntax.parse_pack(source)


@cache
def bundled_folder() -> Path:
    """A wheel has the packs inside the package, and a checkout beside it.

    `importlib.resources` would need an `__init__.py` among them to find the second.
    """
    package = Path(__file__).resolve().parents[1]
    return package / "stdlib" if (package / "stdlib").is_dir() else package.parent / "stdlib"


def user_folder() -> Path:
    """Return where a user keeps packs that any table can `use` by name."""
    return Path(os.environ.get("CCDSL_PACKS") or own_folder("data") / "packs").resolve()


def pack_names(base: Path | None = None) -> list[str]:
    """Return the packs that `use` can find by name."""
    folders = [*library_folders(), *([base] if base else [])]
    return sorted({path.stem for folder in folders for path in _packs_in(folder)})


def bundled_names() -> list[str]:
    """Return each name that `use` has for a bundled pack, or for one file of it."""
    packs = _packs_in(bundled_folder())
    parts = (f"{pack.name}.{file.stem}" for pack in packs for file in _packs_in(pack))
    return [*(pack.stem for pack in packs), *parts]


def library_folders() -> list[Path]:
    return [bundled_folder(), user_folder()]


def files_in(folder: Path) -> list[Path]:
    """Return a folder's packs, in an order that is the same on every system."""
    names = (name for name in names_in(folder) if name.lower().endswith(SUFFIX))
    return [folder / name for name in sorted(names, key=name_key)]


def _packs_in(folder: Path) -> list[Path]:
    return [*files_in(folder), *filter(files_in, (folder / name for name in names_in(folder)))]


def _named(folder: Path, parts: list[str]) -> Path | None:
    for path in _packs_in(folder):
        if name_key(path.name if os.path.isdir(path) else path.stem) == name_key(parts[0]):
            found = _named(path, parts[1:]) if parts[1:] else path
            if found:
                return found
    return None


def locate(request: Request) -> Path:
    """Return the file or folder that a request names."""
    base, parts = Path(request.base), request.name.split(".")
    if request.is_path:
        path = typed_path(base, request.name)
        if request.span and share_of(request.name):
            hint = "Copy it to this computer, or name it by a relative path or a drive letter."
            raise mistake("`use` does not reach other computers.", hint, request.span)
        path = as_on_disk(path)
        if os.path.isdir(path) or path.suffix.lower() == SUFFIX:
            return path
        if os.path.isfile(file := as_on_disk(Path(f"{path}{SUFFIX}"))):
            return file
        if path.suffix:
            raise _no_such_pack(request)
    elif parts[1:] and name_key(parts[-1]) == SUFFIX[1:]:
        return locate(attrs.evolve(request, is_path=True))
    found = _named(bundled_folder(), parts) or _named(base, parts) or _named(user_folder(), parts)
    if found := found or _named(base, [request.name]):  # A file's own name may have a dot in it.
        return found
    raise _no_such_pack(request)


def share_of(path: str) -> str | None:
    """Return the network share that a path is on. Windows signs in to any that it is given."""
    drive = ntpath.splitdrive(path)[0]
    return ntpath.normcase(drive) if len(drive) > len("C:") else None


def _no_such_pack(request: Request) -> Error:
    base, parts = Path(request.base), request.name.split(".")
    stem = without_added_ending(request.name).removesuffix(SUFFIX)
    if not share_of(stem):
        require_no_save(as_on_disk(typed_path(base, request.name)), request.name, request.span)
    if not share_of(stem) and (error := misnamed(typed_path(base, stem + SUFFIX), request.span)):
        return error
    if request.is_path and Path(request.name).suffix:
        hint = f"A pack is a file whose name ends in `{SUFFIX}`, or a folder of them."
        if request.name.lower().endswith(_SCRIPT):
            hint = "It is a script, which `ccdsl run` carries out."
        return mistake(f"`{request.name}` is not a pack.", hint, request.span)
    known = pack_names(base)
    folder = _named(bundled_folder(), parts[:1]) or _named(base, parts[:1])
    if parts[1:] and (folder := folder or _named(user_folder(), parts[:1])) and files_in(folder):
        known = [f"{parts[0]}.{path.stem}" for path in files_in(folder)]
    nearest = suggest(request.name, known, f"The packs here are {listing(known, 'and')}.")
    return mistake(f"There is no pack called `{request.name}`.", nearest, request.span)


def is_bundled(file: PackFile) -> bool:
    return not file.typed and not os.path.isabs(file.id)


def _identify(path: Path) -> str:
    """Name a bundled file the same on every machine, so that saves travel."""
    bundled = path.is_relative_to(bundled_folder())
    return path.relative_to(bundled_folder()).as_posix() if bundled else str(path)


@attrs.define
class _Gatherer:
    files: dict[str, PackFile]
    unsaved: dict[Path, Source] = attrs.Factory(dict)
    loading: dict[str, Span | None] = attrs.Factory(dict)

    def add(self, request: Request | Source) -> None:
        if isinstance(request, Source):
            id = f"typed {sum(file.typed for file in self.files.values()) + 1}"
            self.files[id] = PackFile(id, request, typed=True)
        else:
            self.load(locate(request), request.span, None)

    def load(self, path: Path, asked_at: Span | None, asking_folder: str | None) -> list[str]:
        real = self.as_first_spelled(Path(os.path.realpath(path)))
        if not os.path.isdir(real):
            in_pack = real.parent.parent == bundled_folder()
            sibling = asking_folder == _identify(real.parent)
            folder = _identify(real.parent) if in_pack or sibling else None
            return [self.load_file(real, folder, asked_at)]
        if _identify(real) == asking_folder:
            return []
        for name in map(without_added_ending, names_in(real)):  # Or its rules would go unheeded.
            if name.lower().endswith(SUFFIX) and (error := misnamed(real / name, asked_at)):
                raise error
        if not (files := files_in(real)):
            hint = f"A pack's files have names that end in `{SUFFIX}`."
            raise mistake(f"The folder `{path.name}` has no pack in it.", hint, asked_at)
        spelled = map(self.as_first_spelled, files)
        return [self.load_file(file, _identify(real), asked_at) for file in spelled]

    def as_first_spelled(self, path: Path) -> Path:
        """On a disk that ignores capitals, one file or folder has many paths, but loads once."""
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
            uses = [
                used
                for request in _requests_in(source, path.parent)
                for used in self.load(locate(request), request.span, folder)
            ]
            del self.loading[id]
            self.files[id] = PackFile(id, source, tuple(uses), folder)
        return id

    def read(self, path: Path, id: str, asked_at: Span | None) -> Source:
        if path in self.unsaved:
            return self.unsaved[path]
        here = Path.cwd().resolve()
        shown = str(path.relative_to(here)) if id == str(path) and path.is_relative_to(here) else id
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
    if not _MAY_USE.search(source.text):
        return
    from ccdsl.syntax.parser import declaration_parser
    from ccdsl.syntax.splitting import whole

    for span in syntax.split_commands(whole(source)):
        use = declaration_parser(span).node if _MAY_USE.match(span.text) else None
        if isinstance(use, nodes.Use):
            yield Request(use.name.text, use.is_path, str(base), use.name.span)
