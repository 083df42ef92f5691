"""What a table can stop to ask for, and how the answers are read.

An answer is kept as text, because the command is then run again from its start, and the things that
it creates are new objects each time.
"""

from __future__ import annotations

import contextlib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import attrs

from ccdsl import dice
from ccdsl.dice import Which
from ccdsl.engine.actions.answering import accepted
from ccdsl.engine.chance import Question
from ccdsl.engine.values.collections import position
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Refusal, printable, refusal
from ccdsl.model.ruleset import SEVERAL
from ccdsl.names import counted, listing, name_key, suggest
from ccdsl.table.plain_data import answer_text, plain

_WHOLE = r"[-+]?\d{1,100}"
_TOTAL = re.compile(rf"(?:total|=)\s*({_WHOLE})")
_SHARE = re.compile(rf"(.+?)[\s:=]+({_WHOLE})")
_PLACE = re.compile(r"#?(\d{1,9})")
_PLACES = re.compile(r"[\d#\s]+")
_WORDS = re.compile(r"\w+(?: \w+)*")
_NOTHING = ("none", "nobody", "nothing")
_YES_NO = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}


@attrs.frozen
class ChoiceRequest:
    """A rule's question. Its `form` is `may`, `choose`, `choose many`, `choose up to` or `allot`.

    Answer with `yes` or `no`; an option's name or number; several of those with commas; or
    shares, as in `north 2, south 1`. An empty answer takes the default. For
    `choose up to`, `none` or an empty list picks nothing. `details` has the figures of each
    option, in the same order, and is empty if none has any.
    """

    question: Question = attrs.field(repr=False)
    details: list[str] = attrs.field(factory=list, eq=False, repr=False)
    kind = "choice"

    @property
    def who(self) -> str | None:
        return self.question.chooser.name if self.question.chooser else None

    @property
    def name(self) -> str:
        return self.question.name

    @property
    def form(self) -> str:
        return self.question.form

    @property
    def options(self) -> list[str]:
        options = (True, False) if self.form == "may" else self.question.options
        return [printable(wording(option)) for option in options]

    @property
    def default(self) -> str:
        return printable(answer_text(self.form, self.question.default))

    @property
    def prompt(self) -> str:
        """The question and who decides it, without its options."""
        count = self.question.count
        task = {"choose many": f" (pick {count})", "allot": f" (share out {count})"}
        task["choose up to"] = f" (pick up to {count})"
        text = self.question.text or f"Choose {self.name.replace('_', ' ')}"
        return printable(f"{f'{self.who}: ' if self.who else ''}{text}{task.get(self.form, '')}")

    def to_json(self) -> dict[str, object]:
        names = ("kind", "who", "name", "form", "prompt", "options")
        facts = {name: getattr(self, name) for name in names}
        facts |= {"details": self.details} if self.details else {}
        return facts | {"count": self.question.count, "default": plain(self.question.default)}

    def recorded(self, answer: object) -> str:
        """Check an answer, and return it as text that `read` cannot mistake."""
        value = self.read(answer)
        if self.form == "may":
            return wording(value)
        if self.form == "allot" and isinstance(value, dict):
            return ", ".join(f"{self._label(option)} {share}" for option, share in value.items())
        picked = value if self.form in SEVERAL and isinstance(value, tuple) else [value]
        return ", ".join(map(self._label, picked)) or "none"

    def read(self, answer: object) -> object:
        if answer is None or (isinstance(answer, str) and not answer.strip()):
            return self.question.default
        if self.form == "may":
            if (value := _YES_NO.get(name_key(str(answer)))) is None:
                raise refusal(f"`{answer}` does not answer this.", "Type `yes` or `no`.")
            return value
        if self.form == "choose":
            return self._option(answer)
        if self.form == "choose up to" and name_key(str(answer).strip()) in _NOTHING:
            return ()
        parts = answer.split(",") if isinstance(answer, str) else answer
        if self.form in SEVERAL and _PLACES.fullmatch(str(answer)):
            parts = str(answer).split()
        if isinstance(parts, Mapping):
            parts = [f"{option} {share}" for option, share in parts.items()]
        parts = parts if isinstance(parts, list | tuple) else [parts]
        if self.form in SEVERAL:
            return accepted(self.question, tuple(map(self._option, parts)))
        shares: dict[object, int] = {}
        for part in parts:
            if not (found := _SHARE.fullmatch(str(part).strip())):
                hint = f"Write each with its share, as in `{self.options[0]} 1`, between commas."
                raise refusal(f"`{str(part).strip()}` is not a share.", hint)
            option = self._option(found[1])
            shares[option] = shares.get(option, 0) + int(found[2])
        return accepted(self.question, shares)

    def _option(self, typed: object) -> object:
        text, options = wording(typed).strip().strip('"“”'), self.question.options
        key, keys = name_key(text), [name_key(option) for option in self.options]
        if key in keys:
            return options[keys.index(key)]
        # Among numbers, a bare `2` that is not one of them must not become the second.
        by_place = text.startswith("#") or not any(known.lstrip("-").isdigit() for known in keys)
        if by_place and (place := _PLACE.fullmatch(text)) and 0 < int(place[1]) <= len(options):
            return options[int(place[1]) - 1]
        begun = {known for known in keys if key and known.startswith(key)}
        if by_place and len(begun) == 1:
            return options[keys.index(begun.pop())]
        hint = suggest(text, self.options, f"Pick from {listing(self.options)}.")
        raise refusal(f"`{text}` is not among the options.", hint)

    def _label(self, option: object) -> str:
        text = wording(option)
        if (
            _WORDS.fullmatch(text)
            and name_key(text) not in _NOTHING
            and self._option(text) is option
        ):
            return text
        return f"#{(position(self.question.options, option) or 0) + 1}"


class Short(Exception):
    """A throw needs `count` more faces."""

    def __init__(self, count: int, sides: int | None) -> None:
        self.count, self.sides = count, sides


class TypedFaces:
    """A source of faces that someone has typed. It raises `Short` when they run out."""

    def __init__(
        self, faces: Sequence[int], read: Callable[[int, int | None], int] = dice.check_face
    ) -> None:
        self.left, self._read = list(faces), read

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        faces, self.left = self.left[:count], self.left[count:]
        faces = [self._read(face, sides) for face in faces]
        if len(faces) < count:
            raise Short(count - len(faces), sides)
        return faces


@attrs.frozen
class DiceRequest:
    """A roll that someone is to make with real dice: `count` dice of so many `sides`.

    Answer with the faces, or if `takes_total` with `total 12`; one number for several dice is a
    total too. A d10's 10 may be `0`, and a d100 may be its two dice, as in `70 3`.
    `earlier` has the faces already typed for this roll. Fudge dice have no `sides`.
    An empty answer has the table roll. A `reroll` is of `all` the dice, or of the `lowest` or
    `highest` one, which showed `old_face`.
    """

    who: str | None
    formula: dice.Formula
    count: int
    sides: int | None
    takes_total: bool
    earlier: tuple[int, ...]
    throw: Callable[[dice.Faces], dice.Roll] = attrs.field(repr=False, eq=False)
    event: str | None = None
    reroll: Which | None = None
    old_face: int | None = None
    kind = "dice"

    @property
    def prompt(self) -> str:
        """Who rolls what, and what to type."""
        verb, what = "reroll" if self.reroll else "roll", str(self.formula)
        if self.old_face is not None:
            what = f"the {self.reroll} die (the {self.old_face}) of {what}"
        roll = f"{self.who} {verb}s {what}" if self.who else f"{verb.capitalize()} {what}"
        roll += f" for {self.event}" if self.event else ""
        die = f"d{self.sides or 'F'}"
        if self.earlier:
            return printable(f"{roll}: type {self.count} more {die}")
        wanted = f"the {die}'s face" if self.count == 1 else f"{self.count} faces of {die}"
        if self.takes_total and self.count > 1:
            wanted += f", or {self._total}"
        return printable(f"{roll}: type {wanted}")

    @property
    def _total(self) -> str:
        """Players call out totals with their bonuses in, which a rule would then add again."""
        if self.formula.plain and (added := self.formula.plain[3]):
            return f"their total with the {added:+}"
        return "their total with no bonus" if self.formula.plain else "its total"

    def to_json(self) -> dict[str, object]:
        names = ("kind", "who", "count", "sides", "takes_total", "event", "reroll", "prompt")
        return {name: getattr(self, name) for name in names} | {"dice": str(self.formula)}

    def recorded(self, answer: object) -> str:
        """Check an answer, and return all that has been typed for this roll."""
        words = " ".join(map(str, answer)) if isinstance(answer, list | tuple) else str(answer)
        if answer is None or words.strip().lower() in ("", AUTO):
            return " ".join([*map(str, self.earlier), AUTO])
        total, faces = read_dice(words)
        if len(faces) == 1 < self.count and self.takes_total:
            total = faces[0]
        if total is not None:
            if not self.takes_total:
                raise refusal("A total will not do here.", "Type the faces one by one.")
            dice.stated(self.formula, total)
            return f"total {total}"
        if len(faces) < self.count:
            raise refusal(f"That takes {counted(self.count, 'face')}, not {len(faces)}.")
        typed, faces = faces, self.faces_meant(faces, self.earlier)
        if typed == faces and faces[0] % 10 == 0 and (joined := self._as_percentiles(faces)):
            message = f"`{words.strip()}` could be {joined[0]}, or faces of two different dice."
            raise refusal(message, "Type just the d100, as one number. The rest is asked for next.")
        if spare := self._spare((*self.earlier, *faces)):
            raise refusal(f"That takes {counted(len(faces) - spare, 'face')}, not {len(faces)}.")
        return " ".join(map(str, (*self.earlier, *faces)))

    def faces_meant(self, faces: list[int], earlier: Sequence[int] = ()) -> list[int]:
        """Join percentile dice such as `70 3` into one face, unless they fit the roll as typed."""
        if not (joined := self._as_percentiles(faces)):
            return faces
        with contextlib.suppress(Refusal):
            if not self._spare((*earlier, *faces)):
                return faces
        return joined

    def _as_percentiles(self, faces: list[int]) -> list[int] | None:
        if self.sides != 100 or len(faces) < 2 * self.count:
            return None
        joined = []
        for place in range(0, 2 * self.count, 2):
            tens, units = faces[place : place + 2]
            if tens < 10 <= units and units != 10:  # The tens die was read out second.
                tens, units = units, tens
            tens *= 10 if tens < 10 else 1  # Two plain d10s do as well.
            if tens not in range(0, 100, 10) or units not in range(10):
                return None
            joined.append(tens + units or 100)
        return joined + faces[2 * self.count :]

    def _spare(self, faces: Sequence[int]) -> int:
        """Count the faces that the roll would leave unused."""
        typed = TypedFaces(faces)
        with contextlib.suppress(Short):  # The rest are asked for next.
            self.throw(typed)
        return len(typed.left)


AUTO = "auto"  # Ends an answer whose other dice the table is to roll.
Pending = ChoiceRequest | DiceRequest


def is_back(request: Pending, answer: object) -> bool:
    """Tell whether an answer is the word `back`, and not an option of that name."""
    options = request.options if isinstance(request, ChoiceRequest) else []
    is_word = isinstance(answer, str) and name_key(answer.strip()) == "back"
    return is_word and "back" not in map(name_key, options)


def read_dice(text: str) -> tuple[int | None, list[int]]:
    """Return the total or the faces that were typed."""
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-").replace("–", "-")
    if total := _TOTAL.fullmatch(text):
        return int(total[1]), []
    words = re.sub(r"[,;+]", " ", text).split()
    if not all(re.fullmatch(_WHOLE, word) for word in words):
        hint = "Type the faces with spaces between them, or a total as `total 12`."
        raise refusal(f"`{text}` is not a throw of the dice.", hint)
    return None, [int(word) for word in words]
