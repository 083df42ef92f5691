"""Finding the names that part of a name could mean."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from ccdsl.names import name_key

_WORD = re.compile(r"\d+|[^\W\d_]+")
_SHORTEST_FRAGMENT = 3
_PLURAL_ENDINGS = (
    *(("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("ff", "ves")),
    *(("man", "men"), ("ouse", "ice"), ("ooth", "eeth"), ("oot", "eet"), ("oose", "eese")),
    *(("ox", "oxen"), ("child", "children"), ("us", "i")),
)
_LONG_NAME = 9  # From this many letters, a name may have two slips in it and still be known.


def fitting(
    part: str, names: Iterable[str], whole_words: bool = False, plural: bool = False
) -> list[str]:
    """Return the names that have these whole words, or else words that start with or hold them.

    A number is never cut, so `Owl1` cannot mean `Owl10` once `Owl1` has left. With `plural`,
    a part that fits nothing is tried in the singular.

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
    ones = _singulars(part) if plural else ()
    in_singular = (each for one in ones for each in fitting(one, spelt, whole_words=True))
    return reworded(part, spelt) or list(dict.fromkeys(in_singular))


def reworded(name: str, names: Iterable[str]) -> list[str]:
    """Return the names that have just these words, in any order, but for `of` and `the`.

    >>> reworded("Brass Lamp", ["Lamp of Brass", "Lamp of Old Brass"])
    ['Lamp of Brass']
    """
    typed = _sorted_words(name)
    return [each for each in names if typed and _sorted_words(each) == typed]


@lru_cache(maxsize=4096)
def _sorted_words(name: str) -> list[str]:
    return sorted(word for word in _WORD.findall(name_key(name)) if word not in ("of", "the"))


def with_plurals(name: str) -> list[str]:
    """Return a name and each way in which its plural might be spelt."""
    endings = ((one, many) for one, many in _PLURAL_ENDINGS if name.endswith(one))
    return [name, *(name.removesuffix(one) + many for one, many in endings)]


def _singulars(name: str) -> list[str]:
    """Return the key of each name that this could be the plural of.

    >>> "jar_of_oil" in _singulars("Jars of Oil"), "bread_knife" in _singulars("bread knives")
    (True, True)
    """
    words = name_key(name).split("_")
    return [
        "_".join([*words[:place], word.removesuffix(many) + one, *words[place + 1 :]])
        for place, word in enumerate(words)
        for one, many in _PLURAL_ENDINGS
        if word.endswith(many) and len(word) > 2
    ]


def misspelt(name: str, names: Iterable[str]) -> list[str]:
    """Return the names that this is but for a slip or two, a plural, or the order of its words.

    >>> misspelt("Lmap", ["Lamp", "Lantern"]), misspelt("Lamp +2", ["Lamp", "Lamp +1"])
    (['Lamp'], [])
    """
    import difflib  # Only an import needs it, so it stays out of start-up.

    (letters, numbers), known = _spelling(name), list(names)
    allowed = 1 + (len(letters) >= _LONG_NAME)
    matcher = difflib.SequenceMatcher(b=letters, autojunk=False)

    def is_near(other: str) -> bool:
        its_letters, its_numbers = _spelling(other)
        if its_numbers != numbers or len(set(letters) ^ set(its_letters)) > 2 * allowed:
            return False
        matcher.set_seq1(its_letters)
        shared = sum(block.size for block in matcher.get_matching_blocks())
        return max(len(letters), len(its_letters)) - shared <= allowed

    return in_the_singular(name, known) or reworded(name, known) or list(filter(is_near, known))


@lru_cache(maxsize=4096)
def _spelling(name: str) -> tuple[str, list[str]]:
    """Return a name's letters and its numbers, without spaces or signs."""
    words = _WORD.findall(name_key(name)[:100])
    return "".join(filterfalse(str.isdigit, words)), list(filter(str.isdigit, words))


def in_the_singular(name: str, names: Iterable[str]) -> list[str]:
    """Return the names whose plural this is."""
    keys = _singulars(name)
    return [each for each in dict.fromkeys(names) if name_key(each) in keys]


def split_number(name: str) -> tuple[str, int | None]:
    """Split `Owl12` into its stem and its number."""
    stem = name.rstrip("0123456789")
    return stem.rstrip(), int(name[len(stem) :][-18:]) if stem != name else None
