"""Finding the names that part of a name could mean."""

import re
from collections.abc import Iterable

from ccdsl.names import name_key

_WORD = re.compile(r"\d+|[^\W\d_]+")
_SHORTEST_FRAGMENT = 3
_PLURAL_ENDINGS = (("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men"))


def fitting(part: str, names: Iterable[str], whole_words: bool = False) -> list[str]:
    """Return the names that have these whole words, or else words that start with or hold them.

    A number is never cut, so `Owl1` cannot mean `Owl10` once `Owl1` has left.

    >>> fitting("owl 1", ["Barn Owl1", "Barn Owl10"]), fitting("owl", ["Owl2", "Owlet"])
    (['Barn Owl1'], ['Owl2'])
    """
    typed = _WORD.findall(name_key(part))
    spelt = {name: f" {' '.join(_WORD.findall(name_key(name)))} " for name in names}
    if all(word.isdigit() for word in typed):
        return []
    forms = [" {} ", r" {}\w* "][: 1 if whole_words else 2]
    if not whole_words and len(part) >= _SHORTEST_FRAGMENT:
        forms.append(r" \w*{}\w* ")
    for form in forms:
        pieces = (f" {word} " if word.isdigit() else form.format(word) for word in typed)
        pattern = r"(?: \w+)*".join(piece.rstrip() for piece in pieces) + " "
        if found := [name for name, words in spelt.items() if re.search(pattern, words)]:
            return found
    return reworded(part, spelt)


def reworded(name: str, names: Iterable[str]) -> list[str]:
    """Return the names that have just these words, in any order, but for `of` and `the`.

    >>> reworded("Brass Lamp", ["Lamp of Brass", "Lamp of Old Brass"])
    ['Lamp of Brass']
    """

    def words(text: str) -> list[str]:
        return sorted(word for word in _WORD.findall(name_key(text)) if word not in ("of", "the"))

    typed = words(name)
    return [each for each in names if typed and words(each) == typed]


def with_plurals(name: str) -> list[str]:
    """Return a name and each way in which its plural might be spelt."""
    endings = ((one, many) for one, many in _PLURAL_ENDINGS if name.endswith(one))
    return [name, *(name.removesuffix(one) + many for one, many in endings)]


def split_number(name: str) -> tuple[str, int | None]:
    """Split `Owl12` into its stem and its number."""
    stem = name.rstrip("0123456789")
    return stem.rstrip(), int(name[len(stem) :][-18:]) if stem != name else None
