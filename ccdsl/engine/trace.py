"""The tree of what a command did, from which narration and `why` are both drawn."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import dropwhile, zip_longest
from typing import Any

import attrs

from ccdsl.engine.provenance import Provenance
from ccdsl.engine.things import Event, Thing
from ccdsl.errors import Span
from ccdsl.model.ruleset import EventDef, RuleDef


@attrs.define(eq=False)
class Step:
    kind: str
    facts: dict[str, Any] = attrs.Factory(dict)
    children: list[Step] = attrs.Factory(list)

    def walk(self) -> Iterator[Step]:
        """Yield this step and those within it, in the order in which they began."""
        waiting = [self]
        while waiting:
            yield (step := waiting.pop())
            waiting += reversed(step.children)


class Trace:
    def __init__(self) -> None:
        self.root = Step("command")
        self.current = self.root
        self.provenance = Provenance()
        self._quoted: list[int] = []
        self._provisional: dict[int, list[tuple[Step, Callable[[], str]]]] = {}  # By event.

    def add(self, kind: str, /, **facts: object) -> Step:
        step = Step(kind, facts)
        self.current.children.append(step)
        return step

    def enter(self, kind: str, /, **facts: object) -> Step:
        """Open a step for others to nest in. Return the outer step, to pass to `leave`."""
        outer, self.current = self.current, self.add(kind, **facts)
        return outer

    def leave(self, outer: Step) -> None:
        self.current = outer

    def enter_event(self, event: EventDef, values: Event) -> Step:
        self.provenance.begin(values, len(event.roles))
        return self.enter("event", event=event, values=values, happened=False)

    def happened(self) -> None:
        self.current.facts["happened"] = True

    def enter_rule(self, rule: RuleDef, this: Thing | None) -> Step:
        return self.enter("rule", rule=rule, this=this)

    def passed_over(self, rule: RuleDef, this: Thing | None, span: Span, reason: str) -> None:
        self.add("passed over", rule=rule, this=this, span=span, reason=reason)

    def modifier(self, change: tuple[int, int, str, object], name: str) -> None:
        self.add("modifier", name=name, position=change[1], operator=change[2], value=change[3])

    def modified(self, index: int, old: object, new: object) -> None:
        """Tell how modifiers changed a role, since the event's own rules see only the outcome."""
        event = self.current.facts["event"]
        role = next((role for role in event.roles if role.index == index), None)
        if role and old != new:
            rules = [
                step.facts
                for step in self.current.children
                if any(c.kind == "modifier" and c.facts["name"] == role.name for c in step.children)
            ]
            names = [facts["rule"].name or facts["this"].name for facts in rules]
            self.add("modified", event=event, name=role.name, old=old, new=new, by=names)

    def quote(self, roll: int) -> None:
        """Note that a rule is showing this roll's faces, so that they are not shown twice."""
        self._quoted.append(roll)

    def say(self, text: str) -> Step:
        quoted, self._quoted = self._quoted, []
        return self.add("say", text=text, quoted=quoted)

    def say_last(self, event: Event, wording: Callable[[], str]) -> None:
        """Say a line that `conclude` will word again, once all the event's rules have run."""
        self._provisional.setdefault(id(event), []).append((self.say(wording()), wording))

    def conclude(self, event: Event) -> None:
        """Update the `say_last` lines. If a choice was made since one, add a line instead."""
        for line, wording in self._provisional.pop(id(event), ()):
            steps = list(self.current.walk())
            if line not in steps:
                continue  # It was rolled back.
            text, since = wording(), steps[steps.index(line) + 1 :]
            quoted, self._quoted = self._quoted, []
            if text == line.facts["text"]:
                continue
            pairs = zip_longest(text.split(), line.facts["text"].split(), fillvalue="")
            news = " ".join(new for new, _ in dropwhile(lambda pair: pair[0] == pair[1], pairs))
            if not any(step.kind == "choice" for step in since):
                line.facts.update(text=text, quoted=quoted)
            elif not any(
                step.kind == "say" and news.strip() in step.facts["text"] for step in since
            ):
                self.add("say", text=text, quoted=quoted)
