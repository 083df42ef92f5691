"""Rules and their statements as English steps, addressed to whoever holds the rule."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import assert_never

import attrs

from ccdsl.errors import Span
from ccdsl.model.ruleset import EventDef, RuleDef, Ruleset
from ccdsl.names import a_or_an
from ccdsl.prose.english import capitalised, clause, flag_clause, possessive, series, spaced
from ccdsl.prose.phrases import Phrases
from ccdsl.syntax import nodes
from ccdsl.syntax.trees import nodes_in

_ASSIGNMENTS = {
    "=": "set {0} to {1}",
    "+=": "add {1} to {0}",
    "-=": "subtract {1} from {0}",
    "*=": "multiply {0} by {1}",
    "/=": "divide {0} by {1}",
    "at least": "make {0} at least {1}",
    "at most": "make {0} at most {1}",
}
_SIGNALS = {
    "cancel": "it does not happen",
    "cancel action": "the action ends there",
    "stop": "stop",
    "skip": "the turn is skipped",
}
_ON_ME = ("modify", "me")
_POSITIONS = {"first": "before other rules", "last": "after other rules"}
_STAGES = {"forbid": "no", "modify": "for any", "on": "after any"}


@attrs.frozen
class Step:
    """A sentence, or the opening of one that the steps `under` it finish."""

    words: str
    under: tuple[Step, ...] = ()
    is_secret: bool = False

    def __str__(self) -> str:
        words = capitalised(self.words)
        if self.under:
            return f"{words}:"
        return words if words.rstrip("”").endswith((".", "?", "!")) else f"{words}."


def flattened(steps: Iterable[Step], depth: int = 0) -> Iterator[str]:
    for step in steps:
        yield "  " * depth + str(step)
        yield from flattened(step.under, depth + 1)


def _opening(words: str, under: tuple[Step, ...], joiner: str = ", ") -> Step:
    if any(step.is_secret for step in under):
        return Step(words, under)
    # Two conditions in one sentence would leave it unclear which an "otherwise" answers.
    if len(under) == 1 and not under[0].under and not under[0].words.startswith("if "):
        return Step(words + joiner + under[0].words)
    return Step(words, under)


@attrs.frozen
class Sentences:
    """`hooks` has each checked header, by its place and stage."""

    phrases: Phrases
    ruleset: Ruleset
    hooks: Mapping[tuple[Span, str], RuleDef]
    modifies_me: bool = False  # If so, a bare name that is set is the holder's.

    def handler(self, node: nodes.Handler) -> Step:
        field = node.trigger.field if isinstance(node.trigger, nodes.OnChange) else None
        field = field.operand if isinstance(field, nodes.Unmodified) else field
        watched = field if isinstance(field, nodes.Attr) else None
        if watched and self.phrases.value(watched.owner) == "anyone":
            span = watched.owner.span
            watched = attrs.evolve(watched, owner=nodes.Var(span, nodes.Name(span, "it")))
        return attrs.evolve(self, phrases=attrs.evolve(self.phrases, watched=watched))._rule(node)

    def _rule(self, node: nodes.Handler) -> Step:
        trigger = node.trigger
        if isinstance(trigger, nodes.OnEvent) and (trigger.stage, trigger.events[0].key) == _ON_ME:
            steps = attrs.evolve(self, modifies_me=True).body(node.body)
            condition = f"while {self.phrases.test(node.when)}" if node.when else "at all times"
            return steps[0] if len(steps) == 1 and not node.when else _opening(condition, steps)
        words = self._trigger(node)
        if node.when:
            words += f"{' ' if node.reason else ', '}if {self.phrases.test(node.when)}"
        notes = [
            f"once per {spaced(node.once_per.text)}" if node.once_per else "",
            _POSITIONS[node.position] if node.position else "",
            "even when it sets itself off" if node.repeatable else "",
            f"even when {node.even_when.key}" if node.even_when else "",
        ]
        if any(notes):
            words += f" ({', '.join(filter(None, notes))})"
        return Step(words) if node.reason else _opening(words, self.body(node.body), ": ")

    def body(self, body: nodes.Block, reports_itself: bool = False) -> tuple[Step, ...]:
        """Word a rule, leaving out the narration that only reports its other steps."""
        return self._block(body, _narration_in(body, reports_itself))

    def _block(self, body: nodes.Block, omitted: set[Span]) -> tuple[Step, ...]:
        steps: list[Step] = []
        kept = (node for node in body if node.span not in omitted)
        for are_needs, run in groupby(kept, lambda node: isinstance(node, nodes.Require)):
            found = tuple(
                attrs.evolve(step, is_secret=isinstance(node, nodes.Say) and node.is_secret)
                for node in run
                for step in self._steps(node, omitted)
            )
            steps += [_opening("this is allowed only if", found, " ")] if are_needs else found
        return tuple(steps)

    def bounds(self, node: nodes.Field | nodes.State) -> list[str]:
        return [f"{bound.operator} {self.phrases.words(bound.value)}" for bound in node.bounds]

    def state(self, node: nodes.State) -> str:
        notes = [
            f"starts as {self.phrases.value(node.value)}" if node.value else "",
            *(f"is {bound}" for bound in self.bounds(node)),
            "is shared by all copies" if node.shared else "",
            self._resets(node),
        ]
        return series(filter(None, notes))

    def _resets(self, node: nodes.State) -> str:
        match node.resets:
            case nodes.Name() as period:
                return f"resets each {period.text}"
            case nodes.Boundary() as moment:
                return f"resets at the {moment.edge} of your turn"
            case tuple() as events:
                return f"resets on {series((spaced(name.text) for name in events), 'or')}"
        return ""

    def _trigger(self, node: nodes.Handler) -> str:
        trigger = node.trigger
        if isinstance(trigger, nodes.OnChange):
            return f"when {self._change_of(trigger.field)}"
        if not isinstance(trigger, nodes.OnEvent):
            return self._moment(trigger, "each")
        whose = {"this": self.phrases.this, "anyone": "anyone"}
        if trigger.stage == "modify" and trigger.events[0].key in whose:
            return f"for {whose[trigger.events[0].key]}"
        filters = dict(map(self._filter, trigger.roles))
        stage, openings = _STAGES.get(trigger.stage, f"{trigger.stage} any"), []
        for name in trigger.events:
            # The checker has reported an unknown event, unless a pack that declares it is withheld.
            event = self.ruleset.events.get(name.key) or EventDef("", name.span, is_action=False)
            given = self._implied(node, name) | filters
            if words := self.phrases.patterned(f"{trigger.stage} {name.text}", event, given):
                openings.append((words.removesuffix(f" with {self.phrases.this}"), ""))
                continue
            lead, first = event.role(None), given.pop(None, "")
            roles = [f"{preposition} {words}" for preposition, words in given.items()]
            # "A swat of you" would not say who swats.
            if first == "you" and lead:
                roles.append(f"where you are the {spaced(lead.name)}")
            elif first:
                roles.insert(0, f"of {first}")
            rest = "".join(f" {role}" for role in roles) + " is allowed" * bool(node.reason)
            openings.append((f"{stage} {self.phrases.glossary.word(name.text)}", rest))
        if len({rest for _, rest in openings}) > 1:
            return series(map("".join, openings), "and" if node.reason else "or")
        later = (words.removeprefix(f"{stage} ") for words, _ in openings[1:])
        return series([openings[0][0], *later], "or") + openings[0][1]

    def _change_of(self, field: nodes.Expr) -> str:
        if isinstance(field, nodes.Attr) and "_" not in field.name.text:
            members = (shape.member(field.name.key) for shape in self.ruleset.shapes.values())
            if {member.type.tag for member in members if member} == {"yes/no"}:
                owner = self.phrases.operand(field.owner)
                verbs = "start or stop" if owner == "you" else "starts or stops"
                return f"{owner} {verbs} being {field.name.text}"
        return f"{self.phrases.value(field)} changes"

    def _filter(self, role: nodes.Role) -> tuple[str | None, str]:
        preposition, words = self.phrases.role_of(role)
        is_kind = isinstance(role.value, nodes.Var) and self.ruleset.kind(role.value.name.key)
        return preposition, a_or_an(spaced(role.value.span.text)) if is_kind else words

    def _implied(self, node: nodes.Handler, name: nodes.Name) -> dict[str | None, str]:
        """Say whose event a rule is about, which its header may leave to be understood."""
        assert isinstance(node.trigger, nodes.OnEvent)
        hook = self.hooks.get((node.span, f"{node.trigger.stage} {name.key}"))
        if not hook or not hook.anchor:
            return {}
        whose, index = hook.anchor
        role = next(role for role in self.ruleset.events[name.key].roles if role.index == index)
        return {role.preposition: "you" if whose == "me" else self.phrases.this}

    def _moment(self, node: nodes.Moment, which: str) -> str:
        if isinstance(node, nodes.Duration):
            return f"every {self.phrases.duration(node).removeprefix('1 ')}"
        return f"at {self._boundary(node, which)}"

    def _boundary(self, node: nodes.Boundary, which: str = "the") -> str:
        whose = possessive(self.phrases.value(node.whose)) if node.whose else which
        return f"the {node.edge} of {whose} {'next ' if node.next else ''}{node.period}"

    def _goods(self, node: nodes.Give | nodes.Take) -> str:
        return " ".join(self.phrases.value(each) for each in (node.count, node.thing) if each)

    def _lasting(self, endings: tuple[nodes.Ending, ...]) -> str:
        words = series(map(self._ending, endings), "or") if endings else ""
        return words and f" {words}{', whichever ends first' * (len(endings) > 1)}"

    def _ending(self, node: nodes.Ending) -> str:
        match node:
            case nodes.Boundary():
                return f"until {self._boundary(node)}"
            case nodes.Duration():
                return f"for {self.phrases.duration(node)}"
            case nodes.Until():
                return self.phrases.until(node)
        return f"for as long as {self.phrases.test(node)}"

    def _steps(self, node: nodes.Statement, omitted: set[Span]) -> list[Step]:
        assert isinstance(node, nodes.RuleStatement | nodes.Directed)  # A rule has no commands.
        value, test = self.phrases.value, self.phrases.test

        def opening(words: str, body: nodes.Block) -> Step:
            return _opening(words, self._block(body, omitted) or (Step("nothing happens"),))

        match node:
            case nodes.If():
                steps = [
                    opening(f"{'otherwise, ' if place else ''}if {test(condition)}", body)
                    for place, (condition, body) in enumerate(node.branches)
                ]
                has_otherwise = self._block(node.otherwise, omitted)
                return [*steps, opening("otherwise", node.otherwise)] if has_otherwise else steps
            case nodes.Directed():
                directions = node.span.source.text[node.command.span.end : node.span.end]
                words = f"{self._steps(node.command, omitted)[0].words}, {directions.strip()}"
            case nodes.ForEach():
                words = f"for each {spaced(node.name.text)} in {value(node.items)}"
            case nodes.Repeat():
                words = f"{value(node.times)} times over"
            case nodes.While():
                words = f"for as long as {test(node.condition)}"
            case nodes.At(moment=nodes.Duration() as delay):
                words = f"after {self.phrases.duration(delay)}"
            case nodes.At():
                words = self._moment(node.moment, "the")
            case nodes.May():
                words = f"{self._chooser(node)} may say yes to {value(node.question)}"
            case nodes.Offer():
                words = f"{self._chooser(node)} may declare “{spaced(node.name.text)}”"
            case nodes.Assign():
                words = self._assignment(node)
                if node.bonus:
                    words += f" (as {spaced(node.bonus.text)}, of which only the greatest counts)"
            case nodes.Let():
                words = f"let {spaced(node.name.text)} be {value(node.value)}"
            case nodes.Result():
                words = f"the result {spaced(node.name.text)} is {value(node.value)}"
                words += f", once in each {spaced(node.once_per.text)}" if node.once_per else ""
            case nodes.Fire():
                words = self.phrases.fired(node) + _called(node.alias)
            case nodes.Give():
                source = f" from {value(node.source)}" if node.source else ""
                given = clause(value(node.receiver), "gains", self._goods(node) + source)
                words = given + self._lasting(node.lasting)
            case nodes.Take():
                words = clause(value(node.holder), "loses", self._goods(node))
            case nodes.End():
                words = clause(value(node.thing), "is", "removed")
            case nodes.Summon():
                lasting = self._lasting(node.lasting)
                who = " ".join(value(each) for each in (node.count, node.creature) if each)
                words = f"summon {who}{lasting}{_called(node.alias)}"
            case nodes.Say():
                words = f"announce {value(node.text)}"
            case nodes.Signal():
                words = _SIGNALS[node.word]
            case nodes.Require():
                words = self.phrases.test(node.condition)
            case nodes.Reroll():
                which = "" if node.which == "all" else f"the {node.which} die of "
                words = f"reroll {which}{value(node.target)}"
            case nodes.Choose():
                count = f"{value(node.count)} " if node.count else ""
                where = "among" if node.verb == "allot" else "from"
                words = f"{node.verb} {count}{node.name.text} {where} {value(node.options)}"
                words = f"have {self._chooser(node)} {words}" if node.chooser else words
            case nodes.Reorder():
                place = f"just {'before' if node.before else 'after'} {value(node.other)}"
                words = f"put {value(node.creature)} {place} in the turn order"
            case nodes.Rerank():
                words = f"work out afresh the place of {value(node.creature)} in the turn order"
            case nodes.Wait():
                shared = ", once for all who act together" if node.manner else ""
                words = f"let {self.phrases.duration(node.duration)} pass{shared}"
            case _:
                assert_never(node)
        if not (body := getattr(node, "body", ())):
            return [Step(words)]
        if isinstance(node, nodes.May | nodes.Offer):
            words += "; if so" if node.chooser else "; if you do"
        return [opening(words, body)]

    def _chooser(self, node: nodes.May | nodes.Offer | nodes.Choose) -> str:
        if isinstance(node.chooser, nodes.Var) and node.chooser.name.key == "none":
            return "the GM"
        return self.phrases.value(node.chooser) if node.chooser else "you"

    def _assignment(self, node: nodes.Assign) -> str:
        target, value = node.target, self.phrases.value(node.value)
        if isinstance(node.value, nodes.Chain) and node.value.first.span == node.value.span:
            value = value.removeprefix("1 × ")  # The parser's way to hold `/= 2 rounded up`.
        words = self.phrases.value(target)
        if isinstance(target, nodes.Var) and self.modifies_me:
            words = f"your {self.phrases.glossary.word(target.name.text)}"
        if value in ("yes", "no") and words.startswith("your "):
            return flag_clause("you", words.removeprefix("your "), value == "yes")
        return _ASSIGNMENTS[node.operator].format(words, value)


def _called(alias: nodes.Name | None) -> str:
    return f" (call this {spaced(alias.text)})" if alias else ""


def _narration_in(body: nodes.Block, reports_itself: bool) -> set[Span]:
    """Return the places of the statements that only report the others.

    A branch that does nothing but narrate may be how a rule hands a result to the GM, so it stays,
    unless the body `reports_itself` throughout, as an event does.
    """
    everything = list(nodes_in(body))
    blocks = [body, *(block for node in everything for block in _blocks(node))]
    dropped = [
        node
        for block in blocks
        if not all(map(_only_narrates, block))
        or (reports_itself and not all(map(_only_narrates, body)))
        for node in block
        if _only_narrates(node) and (reports_itself or isinstance(node, nodes.Say))
    ]
    omitted = {id(part) for node in dropped for part in nodes_in(node)}
    needed = {n.name.key for n in everything if isinstance(n, nodes.Var) and id(n) not in omitted}
    for node in everything:
        if isinstance(node, nodes.Let) and node.name.key not in needed and _is_wording(node.value):
            dropped.append(node)
    return {node.span for node in dropped}


def _blocks(node: nodes.Node) -> list[nodes.Block]:
    if isinstance(node, nodes.If):
        return [*(body for _, body in node.branches), node.otherwise]
    return [getattr(node, "body", ())]


def _only_narrates(node: nodes.Node) -> bool:
    parts = (part for part in nodes_in(node) if not isinstance(part, nodes.Say | nodes.If))
    return not any(isinstance(part, nodes.Dice | nodes.RollOn | nodes.Statement) for part in parts)


def _is_wording(value: nodes.Expr) -> bool:
    text = value.chosen if isinstance(value, nodes.Conditional) else value
    return isinstance(text, nodes.Text) and _only_narrates(value)
