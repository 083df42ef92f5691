"""Answering a rule's questions: from the command, a standing answer, or whoever is there."""

from __future__ import annotations

import itertools
import operator

import attrs

from ccdsl.engine.bookkeeping import ABSENT, ALWAYS, STANDING
from ccdsl.engine.chance import Question
from ccdsl.engine.game import Direction, Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.things import Thing
from ccdsl.engine.values.collections import position
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Refusal, refusal
from ccdsl.model.ruleset import SEVERAL
from ccdsl.names import counted, listing, suggest


def direction(game: Game) -> Direction:
    if game.direction is None:
        game.direction = Direction()
    return game.direction


def copied(told: Direction) -> Direction:
    """Return a copy that a trial run can use up."""
    return attrs.evolve(
        told,
        answers={name: each[:] for name, each in told.answers.items()},
        overrules={name: each[:] for name, each in told.overrules.items()},
        answered=set(told.answered),
        chosen=set(told.chosen),
        overruled=set(told.overruled),
        waived=set(told.waived),
    )


def in_play(game: Game, name: str, named: tuple[str, ...]) -> bool:
    owners = {choice.owner for choice in game.ruleset.choices.get(name, ())}
    if None in owners or not owners:
        return bool(owners)
    holders = (*game.creatures(), *game.scenery())
    held = (thing.shape for holder in holders for thing in holder.family())
    shapes = itertools.chain((game.ruleset.shapes[each] for each in named), held)
    return any(not owners.isdisjoint(shape.ancestry) for shape in shapes)


def expect_answers(
    game: Game, answers: tuple[tuple[str, object], ...], named: tuple[str, ...]
) -> None:
    for name, value in answers:
        if not in_play(game, name, named):
            here = [key for key in game.ruleset.choices if in_play(game, key, named)]
            known = f"The choices here are {listing(here, 'and')}." if here else None
            raise refusal(
                f"Nothing in play offers the choice `{name}`.", suggest(name, here, known)
            )
        direction(game).answers.setdefault(name, []).append(value)


@operation(Effect.READS)
def is_directed(game: Game) -> bool:
    """Tell whether any offer can have been taken, by the command or by a standing answer."""
    return game.direction is not None or STANDING.key in game.world.data


@operation(Effect.READS)
def chose(game: Game, name: str) -> bool:
    return game.direction is not None and name in game.direction.chosen


def _standing(game: Game, name: str, chooser: Thing | None) -> object:
    for holder in (chooser, game.world):
        if holder and name in ALWAYS.of(holder):
            return ALWAYS.of(holder)[name]
    return ABSENT


def _given_answer(game: Game, name: str) -> tuple[object, bool]:
    """Return the command's next answer, and whether it is unused. The last one repeats."""
    told = game.direction
    if told is None or name not in told.answers:
        return ABSENT, False
    answers = told.answers[name]
    fresh = name not in told.answered
    if not fresh and len(answers) > 1:
        del answers[0]
        fresh = True
    told.answered.add(name)
    return answers[0], fresh


def _answer(game: Game, question: Question) -> object:
    told, fresh = _given_answer(game, question.name)
    if fresh:
        return accepted(question, told)
    for earlier in (told, _standing(game, question.name, question.chooser)):
        if earlier is not ABSENT:
            try:
                return accepted(question, earlier)
            except Refusal:
                pass  # It answered an earlier question, but is not an option in this one.
    if question.form != "may" and _is_forced(question):
        return question.default
    game.may_differ = True
    return accepted(question, game.chance.decide(question))


def _is_forced(question: Question) -> bool:
    if question.form == "choose up to":
        return question.count == 0
    spare = len(question.options) - (question.count if question.form == "choose many" else 1)
    return spare <= 0 or question.count == 0


def _settled(game: Game, question: Question, answer: object) -> object:
    if answer is not False and answer is not None and answer != ():
        direction(game).chosen.add(question.name)
    if game.trace:
        game.trace.add("choice", question=question, answer=answer)
    return answer


@operation(Effect.ASKS)
def may(game: Game, name: str, text: str, default: bool, chooser: Thing | None) -> object:
    question = Question("may", name, text, chooser, default)
    return _settled(game, question, _answer(game, question))


@operation(Effect.ASKS)
def offer(game: Game, name: str, chooser: Thing | None) -> bool:
    told, _ = _given_answer(game, name)
    if (_standing(game, name, chooser) if told is ABSENT else told) is not True:
        return False
    return bool(_settled(game, Question("offer", name, "", chooser, False), True))


@operation(Effect.ASKS)
def choose(
    game: Game,
    form: str,
    name: str,
    text: str,
    options: tuple[object, ...],
    count: int,
    chooser: Thing | None,
) -> object:
    game.spend_steps(len(options))
    count = 1 if count is None else max(operator.index(count), 0)
    default: object = options[0] if options else None
    if form in SEVERAL:
        count = min(count, len(options))
        default = options[:count]
    elif form == "allot":
        default = dict.fromkeys(options, 0) | dict.fromkeys(options[:1], count)
    question = Question(form, name, text, chooser, default, options, count)
    return _settled(game, question, _answer(game, question))


def accepted(question: Question, answer: object) -> object:
    """Return an answer in terms of the question's own options, or refuse it."""
    name, count, left = question.name, question.count, list(question.options)

    def option(wanted: object) -> object:
        place = position(left, wanted)
        if place is None:
            again = position(question.options, wanted) is not None
            problem = "can be picked only once" if again else "is not among the options"
            hint = f"Pick from {listing(map(wording, question.options))}." if left else None
            raise refusal(f"{wording(wanted)} {problem} for `{name}`.", hint)
        return left.pop(place)

    if answer is question.default:
        return answer
    if question.form == "may" and isinstance(answer, bool):
        return answer
    if question.form == "choose" and not isinstance(answer, dict):
        return option(answer)
    if question.form in SEVERAL and isinstance(answer, tuple):
        if question.form == "choose up to" and len(answer) > count:
            message = f"`{name}` takes at most {counted(count, 'pick')}, not {len(answer)}."
            raise refusal(message, f"Pick {count} or fewer.")
        if question.form == "choose many" and len(answer) != count:
            raise refusal(f"`{name}` takes {count} picks, not {len(answer)}.", f"Pick {count}.")
        return tuple(map(option, answer))
    if question.form == "allot" and isinstance(answer, dict):
        if any(share < 0 for share in answer.values()):
            raise refusal(f"No share of `{name}` can be negative.", "Give each 0 or more.")
        if (total := sum(answer.values())) != count:
            raise refusal(
                f"`{name}` has {count} to share out, not {total}.", f"Make them add up to {count}."
            )
        shares = {option(wanted): share for wanted, share in answer.items()}
        return dict.fromkeys(question.options, 0) | shares
    raise refusal(f"{wording(answer)} is no answer to `{name}`.")


@operation(Effect.WRITES | Effect.NARRATES)
def always(game: Game, answers: tuple[tuple[str, object], ...], creature: Thing | None) -> None:
    holder = creature or game.world
    game.put(game.world, STANDING, True)
    game.put(holder, ALWAYS, {**ALWAYS.of(holder), **dict(answers)})
    game.record("always", answers=answers, creature=creature)


@operation(Effect.ALL)
def ask_again(game: Game, names: tuple[str, ...], creature: Thing | None) -> None:
    everyone = (game.world, *game.creatures())
    # A standing answer outlives its choice, and can still be cleared.
    known = [
        *game.ruleset.choices,
        *(name for one in everyone for name in ALWAYS.of(one)),
    ]
    for name in names:
        if name not in known:
            hint = suggest(name, known, "`show` lists the standing answers.")
            raise refusal(f"There is no choice called `{name}`.", hint)
    for holder in (creature,) if creature else everyone:
        standing = ALWAYS.of(holder)
        if not standing.keys().isdisjoint(names):
            game.put(holder, ALWAYS, {n: a for n, a in standing.items() if n not in names})
    game.record("ask again", names=names, creature=creature)
