"""Playing a turn by making the most worthwhile move, again and again, until none is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import attrs

from ccdsl.engine.actions import roster
from ccdsl.engine.actions.secrecy import is_secret, players_side
from ccdsl.engine.actions.tactics import has_tactics, is_automatic
from ccdsl.engine.bookkeeping import ACTIVE, ALWAYS, TACTICS
from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.model.types import CONDITION_KIND
from ccdsl.names import name_key, words_in
from ccdsl.tactics import moves
from ccdsl.tactics.appraisal import Appraisal, Standing, Targets
from ccdsl.tactics.footwork import Mover
from ccdsl.tactics.moves import Label
from ccdsl.tactics.plans import Plan, Step
from ccdsl.tactics.playbook import Playbook, Repertoire
from ccdsl.tactics.rig import Entrant, area_size, side_of
from ccdsl.tactics.survey import Option

_MOST_MOVES = 30
_ACTIVE = ACTIVE.key

View = tuple[Appraisal, Standing]  # A creature's side's appraisal, and its own part in that.
Holding = tuple[str, str]  # The names of a holder and a thing.
# What is not used as it measures: an opener is used at once, and anything else is held back.
Overrides = frozenset[Holding]


@attrs.define
class _Kit:
    """What a creature can use. Its `repertoire` is read again only when what it holds changes."""

    known: Repertoire
    things: dict[Label, Thing]
    usable: list[Thing]  # Those of them that it holds.
    name: str  # What its uses are counted under.
    holders: dict[Label | None, Thing]  # Of its supplies: itself, and all that it began with.
    barred: frozenset[Option]  # What it holds back.
    openers: list[Option]  # What it begins with.
    family: object = None  # All that it held when last looked at.


class Improviser:
    """Counts its uses of things in `held`, by holder and thing, and of areas by their size.

    At the table it `heeds_secrets`. In a simulation everyone fights, and so nobody stays hidden.
    """

    def __init__(
        self,
        game: Game,
        playbook: Playbook,
        held: Counter[Holding],
        areas: Counter[int],
        overrides: Overrides = frozenset(),
        heeds_secrets: bool = False,
    ) -> None:
        self.game, self._playbook, self._heeds_secrets = game, playbook, heeds_secrets
        self.held, self.areas, self._overrides = held, areas, overrides
        self.held_back = set[Holding]()
        self._kits: dict[Thing, _Kit] = {}
        # The values of its supplies with which each move has proved to be refused.
        self._shortages: dict[Repertoire, dict[Option, list[list[object]]]] = {}
        self._standings: dict[Thing, Standing] = {}
        self._views: dict[Thing, View] = {}
        self._sides: dict[Thing, str] = {}
        # The engine gives one list of someone's enemies until anyone comes, goes or changes sides.
        self._witness: Thing = game.world
        self._enemies: object = ()

    def __call__(self, doer: Thing, most: int | None) -> None:
        most = _MOST_MOVES if most is None or most > _MOST_MOVES else most
        kit = self._kits.get(doer) or self._kit(doer, None)
        if not kit.known.footwork.manoeuvres:
            self._fight(doer, kit, most)
            return
        active = ACTIVE.of(self.game.world)
        most = self._manoeuvre(doer, kit, most, is_first=True)
        most = most and self._fight(doer, kit, most)
        if most and ACTIVE.of(self.game.world) is active:
            self._manoeuvre(doer, kit, most, is_first=False)

    def _manoeuvre(self, doer: Thing, kit: _Kit, most: int, is_first: bool) -> int:
        """Get within reach before fighting, and keep away. Return how many moves are left."""
        game, footwork = self.game, kit.known.footwork
        self._take_sides(doer)
        while most and doer in self._views and not fields.is_out(game, doer):
            me, targets = Mover(game, doer, footwork), self._views[doer][0].targets()
            kits = (self._kits.get(it) or self._kit(it, None) for it in targets)
            foes = [Mover(game, it, k.known.footwork) for it, k in zip(targets, kits, strict=True)]
            coming = [it for it in foes if may_improvise(it.creature)]
            closing = is_first and me.closing(targets)
            if closing and me.is_awaiting(foes, coming, roster.allies(game, doer)):
                break
            chosen = closing or me.withdrawal(foes, is_first)
            before = [doer.data[key] for key in footwork.budget]
            if not chosen or moves.attempt(game, chosen[0], doer, None, chosen[1]) is not None:
                break
            if chosen[0].form.is_granted:
                self.held[kit.name, chosen[0].form.name] += 1
            is_free = before == [doer.data[key] for key in footwork.budget]
            most = 0 if is_free else most - 1
        return most

    def _fight(self, doer: Thing, kit: _Kit, most: int) -> int:
        """Make the best moves that are allowed. Return how many more the turn has room for."""
        game, world = self.game, self.game.world.data
        active, barred, made = world[_ACTIVE], kit.barred, 0
        refused: tuple[Step, ...] = ()
        for opener in kit.openers:
            if made < most and not opener.usual.on_doer <= doer.family().held.keys():
                made += self._make(doer, opener, kit, ()) is None
        if short := self._shortages.get(kit.known):
            barred = barred.union([it for it in short if self._stock(doer, kit, it) in short[it]])
        while made < most:
            if doer.known_family is not kit.family:
                kit = self._kit(doer, kit)
                barred |= kit.barred
            known = kit.known
            key = not made, barred, known.budget_in(doer.data)
            plan = known.plans.get(key) or self._playbook.plan(known, key)
            if made and (not plan.steps or fields.is_out(game, doer)):
                break
            if game.foes.get(self._witness) is not self._enemies:
                self._take_sides(doer)
            if not (view := self._views.get(doer)):
                break
            appraisal, me = view
            step, targets = appraisal.choose(plan, me)
            if not step:
                if made or not (step := self._last_resort(kit, appraisal, me, plan, refused)):
                    break
            elif not step.is_saving:
                reason = self._make(doer, step.option, kit, targets)
                if reason is not None and not self._retry(kit, view, step.option, targets, reason):
                    barred, refused = barred | {step.option}, (*refused, step)
                    self._note_shortage(doer, kit, step.option)
                    continue
            if step.ends_turn or world[_ACTIVE] is not active:
                return 0
            if step.is_final:
                barred |= {step.option}
            made += 1
        return most - made

    def _stock(self, doer: Thing, kit: _Kit, option: Option) -> list[object]:
        """Return the values of the supplies that a move draws on."""
        stock = []
        for label, key in self._playbook.supplies(kit.known, option):
            holder = kit.holders.get(label)
            stock.append(holder and holder.data.get(key))
        return stock

    def _note_shortage(self, doer: Thing, kit: _Kit, option: Option) -> None:
        """Remember a move that has run out, so that it is not tried in every turn."""
        stock = self._stock(doer, kit, option)
        is_plain = all(isinstance(each, int | dict) for each in stock)
        if stock and is_plain and self._playbook.is_short(kit.known, option, stock):
            self._shortages.setdefault(kit.known, {}).setdefault(option, []).append(stock)

    def _kit(self, doer: Thing, kit: _Kit | None) -> _Kit:
        game, playbook = self.game, self._playbook
        usable = [each for each in doer.family()[1:] if each.shape.id in playbook.usable]
        if not kit or kit.usable != usable:
            at_hand = (
                it for it in moves.at_hand(game, doer)[:0:-1] if it.shape.id in playbook.usable
            )
            things, model = {moves.label(it): it for it in at_hand}, playbook.model_of(doer)
            gained = tuple(sorted(things.keys() - (playbook.holdings[model] if model else set())))
            side, shed = side_of(game, doer), playbook.escaped(doer, model)
            known = playbook.weighed(Entrant(model, doer.shape.id, side, gained, shed))
            listed = (
                name for name in self._worth_listing(doer, known) if not is_mentioned(doer, name)
            )
            self.held.update({(holder_name(doer), name): 0 for name in listed})
            holders = {None: doer} | {moves.label(it): it for it in doer.family()}
            name, overridden = holder_name(doer), known.named(self._overridden(doer))
            openers = [it for it in known.openers if it in overridden]
            barred = overridden.difference(openers)
            self.held_back.update((name, thing) for it in barred for thing in it.names)
            kit = self._kits[doer] = _Kit(known, things, usable, name, holders, barred, openers)
        kit.family = doer.family()
        return kit

    def _overridden(self, holder: Thing) -> frozenset[str]:
        return frozenset(thing for name, thing in self._overrides if name == holder_name(holder))

    def _worth_listing(self, doer: Thing, known: Repertoire) -> Iterator[str]:
        """Name what the doer holds that can be aimed at someone, and the actions granted to it.

        What comes with another thing, and that the rules never let it use, is taken to be passive.
        What its own rules use is for `count_reactions`. An action that a condition grants, such as
        an escape, is left out.
        """
        lasting = (it for it in doer.family() if CONDITION_KIND not in it.shape.ancestry)
        granted = {key for each in lasting for key in each.shape.actions}
        active = (it for it in doer.family() if it.parent is doer or moves.label(it) in known.tools)
        self_using = self.game.ruleset.self_using
        tools = {it.shape: it.name for it in active if self_using.isdisjoint(it.shape.ancestry)}
        for form in self._playbook.forms:
            if form.is_granted:
                if form.key in granted:
                    yield form.name
            elif form.tool_kind and form.is_aimed:
                yield from (name for shape, name in tools.items() if moves.fits(form, shape))

    def count_reactions(self, answers: Counter[tuple[str, str]]) -> None:
        """Count the things that ask whether to use themselves, by how often anyone said yes."""
        ruleset, world = self.game.ruleset, self.game.world
        choices = chain.from_iterable(ruleset.choices.values())
        asked = [it for it in choices if it.form == "may" and it.owner in ruleset.self_using]
        for doer, kit in self._kits.items():
            for thing in kit.usable:
                names = {it.name for it in asked if it.owner in thing.shape.ancestry}
                if names and names.isdisjoint((*ALWAYS.of(doer), *ALWAYS.of(world))):
                    self.held[kit.name, thing.name] += sum(answers[it, "yes"] for it in names)

    def _take_sides(self, doer: Thing) -> None:
        """Give each side its appraisal. Where secrets count, that is done for every move."""
        game, earlier = self.game, self._standings
        sides = {one: side_of(game, one) for one in game.unbenched()}
        if not self._heeds_secrets:
            self._witness, self._enemies = doer, roster.enemies(game, doer)
            if sides == self._sides:
                return
        standings = self._standings = {
            one: earlier.get(one)
            or Standing(game, one, *self._playbook.sort_of(one, self._overridden(one)))
            for one in sides
        }
        self._kits = {one: kit for one, kit in self._kits.items() if one in sides}
        self._sides, self._views = sides, {}
        for side in set(sides.values()):
            friends = [standings[one] for one in sides if sides[one] == side]
            enemies = [standings[one] for one in sides if sides[one] != side]
            if self._heeds_secrets and side == players_side(game):
                able = [it for it in enemies if not it.is_out(it.creature)]
                enemies = [it for it in able if not is_secret(game, it.creature)]
                enemies = enemies or [it for it in able if is_automatic(game, it.creature)]
            appraisal = Appraisal(game, friends, enemies)
            self._views |= {it.creature: (appraisal, it) for it in friends}

    def _last_resort(
        self, kit: _Kit, appraisal: Appraisal, me: Standing, plan: Plan, refused: Sequence[Step]
    ) -> Step | None:
        """Try each refused move on any target at all, then any move that may free the doer."""
        for step in (*refused, *_escapes(kit.known, plan)):
            for targets in appraisal.aims_afresh(step.option, me):
                if self._make(me.creature, step.option, kit, targets) is None:
                    return step
        return None

    def _retry(
        self, kit: _Kit, view: View, option: Option, tried: Targets | None, reason: str
    ) -> bool:
        """Try the other targets in turn. A reason that comes twice is taken to hold for all."""
        (appraisal, me), reasons = view, {reason}
        for targets in appraisal.aims_afresh(option, me) if tried else ():
            if targets != tried:
                if (again := self._make(me.creature, option, kit, targets)) is None:
                    return True
                if again in reasons:
                    break
                reasons.add(again)
        return False

    def _make(self, doer: Thing, option: Option, kit: _Kit, targets: Targets | None) -> str | None:
        """Make a move and count it, or else return the reason why it cannot be made."""
        move, tool = option.move, None
        if targets is None or (move.tool and not (tool := kit.things.get(move.tool))):
            return "It has no target, or is not at hand."
        if (reason := moves.attempt(self.game, move, doer, tool, targets)) is None:
            for name in option.names:
                self.held[kit.name, name] += 1
            if option.spreads and move.aim == "foe":
                self.areas[area_size(self.game)] += 1
        return reason


def may_improvise(creature: Thing) -> bool:
    written = _written_tactics(creature)
    return "improvise" in words_in(written) if written else has_tactics(creature)


def is_mentioned(creature: Thing, name: str) -> bool:
    """Tell whether its written tactics name a thing."""
    return name_key(name) in words_in(_written_tactics(creature))


def _written_tactics(creature: Thing) -> str:
    own = TACTICS.of(creature)
    return own[0].text if own else creature.shape.tactics_text


def _escapes(known: Repertoire, plan: Plan) -> Iterator[Step]:
    """Yield the moves that may let someone strike, who has no way to at present."""
    if not known.routine.move:
        wanted = {step for each in known.options if each.harm for step in each.lead_up}
        for step in plan.steps:
            move = step.option.move
            is_granted = known.entrant.gained and move.form.is_granted and move.aim == "self"
            if step.option in wanted or is_granted:
                yield step


def holder_name(creature: Thing) -> str:
    """Copies of one declared creature are counted together."""
    return creature.name if creature.shape.is_kind else creature.shape.name
