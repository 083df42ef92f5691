"""Finding the figure that would bring a thing into line, by changing one and trying it again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ccdsl.balance.homebrew import Homebrew, place_of
from ccdsl.balance.measuring import Rating
from ccdsl.errors import Error, Span
from ccdsl.model.ruleset import Shape
from ccdsl.names import listing
from ccdsl.syntax import nodes
from ccdsl.syntax.trees import nodes_in

_MOST_TRIES = 6
_REACH = 4  # A figure is first tried at this many times its value, or this part of it.
_LIMITS = (5, 2, 1)  # Tried in turn on a state that only grows.


class Probe(NamedTuple):
    """Judges an edited thing. A search uses `excess`, and `holds` confirms what it finds."""

    excess: Callable[[Homebrew], int]  # Where it stood out: 1 too strong, 0 in line, -1 too weak.
    holds: Callable[[Homebrew], bool]  # Whether it is no outlier in the other fights either.

    def passes(self, edited: Homebrew) -> bool:
        return self.excess(edited) == 0 and self.holds(edited)


class Dial(NamedTuple):
    """A number in a thing's text, wherever it stands. Dice have their other half in `form`."""

    field: str | None
    value: int
    spans: tuple[Span, ...]
    form: str = "{}"
    is_price: bool = False  # Raising it weakens the thing, or sets it among stronger peers.


class Remedy(NamedTuple):
    field: str | None
    old: str
    new: str
    lines: tuple[int, ...]  # One for each place that is to change.

    def __str__(self) -> str:
        lines = [str(line) for line in sorted(set(self.lines))]
        numbered = f"line{'s' * (len(lines) > 1)} {listing(lines, 'and', most=len(lines))}"
        where = f"its `{self.field}`" if self.field else f"its rules ({numbered})"
        return f"change {'every ' * (len(self.lines) > 1)}{self.old} to {self.new} in {where}"

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "line": min(self.lines), "lines": sorted(set(self.lines))}


def find_remedy(
    homebrew: Homebrew, shape: Shape, prices: set[str], costs: set[str], excess: int, probe: Probe
) -> Remedy | None:
    """`excess` is what `probe.excess` gives now.

    `prices` are the fields that rate the thing, and `costs` those that have a `discount`.
    """
    tries = _MOST_TRIES

    def edited(dial: Dial, value: int) -> Homebrew:
        return homebrew.edited(dial.spans, dial.form.format(value))

    def outcome(dial: Dial, value: int, is_thorough: bool) -> int:
        nonlocal tries
        tries -= 1
        try:
            result = probe.excess(changed := edited(dial, value))
            return excess if is_thorough and not (result or probe.holds(changed)) else result
        except Error:
            return -excess  # The rules do not allow so great a change.

    def search(dial: Dial, near: int, far: int, is_thorough: bool) -> int | None:
        """Find a value that works, by halves. Unless thorough, try the other fights only last."""
        if (result := outcome(dial, far, is_thorough)) == excess:
            return None
        found = [] if result else [far]
        while tries and abs(far - near) > max(min(far, near) // _REACH if found else 0, 1):
            middle = (near + far) // 2
            result = outcome(dial, middle, is_thorough)
            near, far = (middle, far) if result == excess else (near, middle)
            found += [] if result else [middle]
        working = (it for it in reversed(found) if is_thorough or probe.holds(edited(dial, it)))
        return next(working, None)

    for dial in _dials(homebrew.writing_of(shape), prices, costs):
        if dial.is_price != (excess > 0):
            far, further = max(dial.value // _REACH, 1), 1
        else:
            far = dial.value * _REACH
            further = far * 2 if dial.field in prices | costs else far
        if far == dial.value or tries < 2:
            continue
        value = search(dial, dial.value, far, is_thorough=False)
        if value is None and further != far and tries:
            value = search(dial, far, further, is_thorough=True)
        if value is not None:
            old, new = map(dial.form.format, (dial.value, value))
            return Remedy(dial.field, old, new, tuple(span.line for span in dial.spans))
    return None


def rating_works(
    homebrew: Homebrew, shape: Shape, prices: set[str], rating: Rating, probe: Probe
) -> bool:
    """Tell whether a thing is in line at another rating, which may alter its other figures."""
    fields, writing = [it for it in shape.fields if it in prices], homebrew.writing_of(shape)
    if len(fields) != 1 or not writing:
        return False
    span, lead = place_of(writing[-1], fields[0])
    return _works(homebrew, span, f"{lead}{rating}", probe)


def find_limit(homebrew: Homebrew, shape: Shape, state: str, probe: Probe) -> str | None:
    """Say what to add to the line of a state that only grows."""
    for each in (member for node in homebrew.writing_of(shape) for member in node.members):
        if isinstance(each, nodes.State) and each.name.text == state and each.value:
            span = each.value.span
            for bound in (f", at most {limit}" for limit in _LIMITS):
                if _works(homebrew, span, span.text + bound, probe):
                    return f"add `{bound}` to line {span.line}"
    return None


def _works(homebrew: Homebrew, span: Span, text: str, probe: Probe) -> bool:
    try:
        return probe.passes(homebrew.edited([span], text))
    except Error:
        return False


def _dials(writing: list[nodes.Thing], prices: set[str], costs: set[str]) -> list[Dial]:
    """Put the likeliest first: the numbers in rules, dice, other fields, costs and the rating."""
    places: defaultdict[Dial, list[Span]] = defaultdict(list)
    for member in (member for node in writing for member in node.members):
        for value, form, span in _numbers(member):
            if isinstance(member, nodes.Field):
                # Where a figure is 1 and the thing is too strong, it can only be a cost.
                is_one = member.value is not None and member.value.span.text == "1"
                is_price = member.name.key in prices | costs or is_one
                places[Dial(member.name.text, value, (), form, is_price)].append(span)
            else:
                places[Dial(None, value, (), form)].append(span)
    dials = [dial._replace(spans=tuple(spans)) for dial, spans in places.items()]
    in_rules, in_fields = [it for it in dials if not it.field], [it for it in dials if it.field]
    in_rules.sort(key=lambda dial: (-len(dial.spans), -dial.value))
    in_fields.sort(
        key=lambda it: (
            it.form == "{}",
            it.is_price,
            it.field not in prices | costs,
            it.field in prices,
            it.value if it.is_price else -it.value,
        )
    )
    return [*in_rules, *in_fields]


def _numbers(member: nodes.Node) -> Iterator[tuple[int, str, Span]]:
    in_dice: list[Span] = []
    for node in nodes_in(member):
        match node:
            case nodes.Dice(count=nodes.Number(value=count), sides=nodes.Number(value=sides)):
                in_dice.append(node.span)
                value, form = (count, f"{{}}d{sides}") if count > 1 else (sides, "1d{}")
                if node.span.text == form.format(value):
                    yield value, form, node.span
            case nodes.Number(value=value) if value and node.span.text == str(value):
                if not any(map(node.span.starts_in, in_dice)):
                    yield value, "{}", node.span


def growing_state(homebrew: Homebrew, shape: Shape) -> str | None:
    """Name a state that the thing's rules only ever raise, and that nothing resets or caps."""
    raised: dict[str, bool] = {}
    for node in nodes_in(tuple(homebrew.writing_of(shape))):
        if isinstance(node, nodes.Assign):
            key = node.target.span.text.removeprefix("this.")
            raised[key] = raised.get(key, True) and node.operator in ("+=", "*=")
    states = (it for key, it in shape.fields.items() if raised.get(key) and it.is_state)
    return next((it.name for it in states if not (it.ceiling or it.resets or it.resets_on)), None)
