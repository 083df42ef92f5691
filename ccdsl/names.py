"""How names match, and what to suggest when one does not."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_ALIKE = 0.7
# What a word processor or a web page puts into a name without anyone seeing it.
_LOOK_ALIKES = str.maketrans("’‘´ʼ‐‑–—−", "''''-----", "\u00ad\u200b\u200e\u200f\u2060\ufeff")


@lru_cache(maxsize=65_536)
def name_key(text: str) -> str:
    """Return the form in which two spellings of one name are equal."""
    folded = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).casefold()
    return "_".join(folded.split())


def in_quotes(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped.replace("{", "{{").replace("}", "}}")}"'


def words_in(text: str) -> set[str]:
    """Return the key of each word and each quoted phrase."""
    return set(map(name_key, re.findall(r"\w+", text) + re.findall(r'["“]([^"”\n]*)', text)))


def closest(text: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `text` is most likely a typo for."""
    import difflib  # Only a mistake needs it, so it stays out of start-up.

    by_key = {name_key(candidate): candidate for candidate in candidates}
    key = name_key(text)
    matcher = difflib.SequenceMatcher(b=key[:100])

    def likeness(known: str) -> float:
        # Shared letters count as well as their order, since most typos swap two letters.
        matcher.set_seq1(known[:100])
        letters = matcher.quick_ratio()
        return (letters + matcher.ratio()) / 2 if letters >= _ALIKE else 0

    best = max(by_key, key=likeness, default=None)
    if best is None or likeness(best) < _ALIKE:
        # `pot` is nothing like `iron_pot` letter by letter, yet it is what was meant.
        best = next((known for known in by_key if key in known.split("_")), None)
    return by_key[best] if best else None


def suggest(text: str, candidates: Iterable[str], otherwise: str | None = None) -> str | None:
    """Return a "Did you mean" hint, or `otherwise` if nothing is close."""
    known = list(dict.fromkeys(candidates))
    if not (match := closest(text, known)):
        return otherwise
    # One word of a name, such as `pot`, is as likely to mean any other that has it.
    key = name_key(text)
    alike = [each for each in known if key in name_key(each).split("_") and key != name_key(each)]
    matches = alike if match in alike else [match]
    return f"Did you mean {listing((f'`{each}`' for each in matches), most=6)}?"


def listing(words: Iterable[str], joiner: str = "or", most: int = 12) -> str:
    """Join words as a sentence would: "a, b or c"."""
    items = list(words)
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}"


def a_or_an(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
